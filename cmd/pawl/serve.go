package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/app"
)

func (c *cli) serveCommand() *cobra.Command {
	o := app.Options{Log: c.stderr}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run Pawl as a GitHub App. The first start prints a link that registers one",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.Run = c.options()
			return app.Serve(cmd.Context(), o)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Listen, "listen", "127.0.0.1:8080", "serve HTTP on `HOST:PORT`")
	flags.StringVar(&o.State, "state", "", "keep the App's key and the queue in `DIR` (default ~/.local/state/pawl)")
	flags.StringSliceVar(&o.Allow, "allow", nil, "serve these `ACCOUNTS`, or * for all (default the App's owner)")
	flags.IntVar(&o.Goals, "goals", 2, "work on at most `N` goals at once")
	flags.DurationVar(&o.SweepEvery, "sweep", 10*time.Minute, "look at every repository this often, in case an event was lost")
	flags.BoolVar(&o.Verbose, "verbose", false, "also log each errand, and where each goal stands")
	return cmd
}
