package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/eval"
	"github.com/pawl/pawl/internal/run"
)

func (c *cli) evalCommand() *cobra.Command {
	cmd, r := c.batchCommand("eval TASKS", "Run a folder of tasks under several arms, and score them by hidden tests. The same command resumes", 3, eval.Run)
	cmd.Flags().StringSliceVar(&r.Arms, "arms", strings.Split(eval.DefaultArms, ","), "compare these `ARMS`, which may also be presets or configuration files")
	cmd.Flags().IntVar(&r.Loops, "loops", 3, "give each run `N` loops at most")
	qa, _ := c.batchCommand("qa TASKS", "Run QA on candidates with known faults, and list where it differs from the known answers", 1, eval.QA)
	cmd.AddCommand(qa, &cobra.Command{
		Use:   "check TASKS",
		Short: "Run the hidden tests on each task's start, solution and faults. Needs no model and no key",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return eval.Check(cmd.Context(), c.options(), args[0]) },
	})
	return cmd
}

// batchCommand makes a command that pays for many runs. Unless told otherwise, they share the limits of one goal.
func (c *cli) batchCommand(use, short string, repeats int, do func(context.Context, run.Options, eval.Request) error) (*cobra.Command, *eval.Request) {
	var r eval.Request
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
		settings, err := c.options().OperatorConfig()
		if err != nil {
			return err
		}
		if r.Tasks = args[0]; !cmd.Flags().Changed("total-usd") {
			r.Total.USD = settings.Limits.USD
		}
		if !cmd.Flags().Changed("total-tokens") {
			r.Total.Tokens = settings.Limits.Tokens
		}
		if valid := r.Total.USD > 0 && r.Total.Tokens > 0; !valid {
			return run.Invalid("--total-usd and --total-tokens must be above zero")
		}
		return do(cmd.Context(), c.options(), r)
	}}
	flags := cmd.Flags()
	flags.StringVarP(&r.Output, "output", "o", "pawl-eval", "keep the runs and the results in `DIR`")
	flags.IntVar(&r.Repeats, "repeats", repeats, "make each run `N` times")
	flags.Float64Var(&r.Total.USD, "total-usd", 0, "stop when all the runs together have cost `DOLLARS` (default: limits.usd)")
	flags.Int64Var(&r.Total.Tokens, "total-tokens", 0, "stop when all the runs together have used `N` tokens (default: limits.tokens)")
	flags.BoolVar(&r.DryRun, "dry-run", false, "only say the most that it could spend")
	return cmd, &r
}
