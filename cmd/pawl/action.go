package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/action"
)

func (c *cli) actionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "action",
		Short: "Run as a step of a GitHub Actions job. pawl init writes the workflow",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// A runner follows its interrupt with SIGTERM, which must not end the saving of the work. It kills soon enough.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
			return action.Run(cmd.Context(), c.options())
		},
	}
}
