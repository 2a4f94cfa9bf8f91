package main

import (
	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/run"
)

func (c *cli) runCommand() *cobra.Command {
	var (
		spec   string
		resume bool
	)
	cmd := &cobra.Command{
		Use:   "run --spec FILE",
		Short: "Work on a goal until it is done or needs you. The same command resumes it",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return run.Local(cmd.Context(), c.options(), c.dir, spec, resume)
		},
	}
	cmd.Flags().StringVar(&spec, "spec", "", "work on the goal in `FILE`, from the checked-out commit")
	cmd.Flags().BoolVar(&resume, "continue", false, "continue a paused local goal, with its limits granted afresh")
	return cmd
}
