package main

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/action"
)

func (c *cli) actionCommands() []*cobra.Command {
	return []*cobra.Command{c.initCommand(), c.doctorCommand(), {
		Use:   "action",
		Short: "Run as a step of a GitHub Actions job. pawl init writes the workflow",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// A runner follows its interrupt with SIGTERM, which must not end the saving of the work. It kills soon enough.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
			return action.Run(cmd.Context(), c.options())
		},
	}, {
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			build, _ := debug.ReadBuildInfo()
			fmt.Fprintf(c.stdout, "pawl %s %s/%s\n", build.Main.Version, runtime.GOOS, runtime.GOARCH)
		},
	}}
}
