package main

import (
	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/demo"
)

func (c *cli) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch the whole loop on a stand-in GitHub, with scripted agents. Needs no key and no network",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return demo.Run(cmd.Context(), c.env, c.sandbox == "none", c.stdout)
		},
	}
	cmd.AddCommand(&cobra.Command{
		Use:    "agent",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(*cobra.Command, []string) error { return demo.Agent(c.env, c.stdout) },
	})
	return cmd
}
