package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func (c *cli) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			build, _ := debug.ReadBuildInfo()
			fmt.Fprintf(c.stdout, "pawl %s %s/%s\n", build.Main.Version, runtime.GOOS, runtime.GOARCH)
		},
	}
}
