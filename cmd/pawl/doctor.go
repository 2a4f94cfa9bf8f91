package main

import (
	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/doctor"
)

func (c *cli) doctorCommand() *cobra.Command {
	var repo string
	cmd := &cobra.Command{
		Use:   "doctor [--repo OWNER/NAME]",
		Short: "Find what would stop a goal, and say how to mend it. Changes nothing and spends nothing",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return doctor.Run(cmd.Context(), c.options(), c.dir, repo) },
	}
	cmd.Flags().StringVar(&repo, "repo", "", "also check GITHUB_TOKEN and the rulesets of `OWNER/NAME`, and read its settings")
	return cmd
}
