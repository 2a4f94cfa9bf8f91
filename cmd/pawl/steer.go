package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/run"
)

// steerCommands are the twins, for local goals, of the comments that steer a goal on GitHub.
func (c *cli) steerCommands() []*cobra.Command {
	twin := func(verb goal.Verb, rest, short string, args cobra.PositionalArgs) *cobra.Command {
		return &cobra.Command{
			Use: string(verb) + " GOAL" + rest, Short: short, Args: args,
			RunE: func(cmd *cobra.Command, args []string) error {
				command := goal.Command{Verb: verb, Claims: args[1:]}
				if verb == goal.Guide {
					command = goal.Command{Verb: verb, Text: strings.TrimSpace(strings.Join(args[1:], " "))}
				}
				return run.Steer(cmd.Context(), c.options(), c.dir, args[0], command)
			},
		}
	}
	return []*cobra.Command{
		twin(goal.Stop, "", "Pause a local goal, also while it is running", cobra.ExactArgs(1)),
		twin(goal.Continue, "", "Let a paused local goal go on, with its limits granted afresh", cobra.ExactArgs(1)),
		twin(goal.Accept, " [CLAIM...]", "Vouch for parked claims of a local goal", cobra.MinimumNArgs(1)),
		twin(goal.Retire, " [CLAIM...]", "Drop claims of a local goal for good", cobra.MinimumNArgs(1)),
		twin(goal.Guide, " TEXT", "Add guidance to a local goal's spec", cobra.MinimumNArgs(2)),
	}
}
