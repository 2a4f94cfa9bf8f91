package main

import (
	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/run"
)

func (c *cli) verifyCommand() *cobra.Command {
	var v run.Verification
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Replay the verified claims that bind a commit. Needs no model and no key",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			v.Dir = c.dir
			return run.Verify(cmd.Context(), c.options(), v)
		},
	}
	cmd.Flags().StringVar(&v.Ref, "ref", "HEAD", "replay on the commit `REF`")
	cmd.Flags().StringVar(&v.Claim, "claim", "", "run only the probe of `GOAL/CLAIM`, or the one that reproduces its gap")
	cmd.Flags().BoolVar(&v.Fresh, "fresh", false, "also run the probes that have passed on the same files today")
	cmd.Flags().StringVar(&v.JUnit, "junit", "", "also write the results to `FILE` as JUnit XML")
	return cmd
}
