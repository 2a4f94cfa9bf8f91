package main

import (
	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/export"
)

func (c *cli) exportCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "export [claude] [shell] [agents]",
		Short: "Write the roles for use without Pawl: as Claude Code subagents, for a shell loop, or into AGENTS.md",
		Long: `Write the roles for use without Pawl. With no form named, all three are written.

  claude   four subagents and a skill; in Claude Code, type /pawl-loop SPEC
  shell    four prompt files; run sh .pawl/loop.sh run SPEC AGENT...
  agents   a section of AGENTS.md, for one agent that plays every part

None of them has Pawl's sandbox or its limits on spending.`,
		ValidArgs: export.Forms,
		RunE: func(cmd *cobra.Command, forms []string) error {
			return export.Write(cmd.Context(), c.options(), c.dir, forms, force)
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "also replace exported text that has been edited")
	return cmd
}
