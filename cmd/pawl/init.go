package main

import (
	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/scaffold"
)

func (c *cli) initCommand() *cobra.Command {
	var choices scaffold.Choices
	cmd := &cobra.Command{
		Use:   "init --action OWNER/NAME@REF",
		Short: "Write the workflow that runs Pawl as a GitHub Action, and a first configuration",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return scaffold.Init(cmd.Context(), c.options(), c.dir, choices)
		},
	}
	cmd.Flags().StringVar(&choices.Action, "action", "", "your fork or copy of Pawl is `OWNER/NAME@REF`")
	cmd.Flags().StringVar(&choices.Branch, "branch", "", "the default branch is `NAME` (default: origin's, or the one checked out)")
	cmd.Flags().StringVar(&choices.Spec, "spec", "", "also keep working on the spec in `FILE`")
	return cmd
}
