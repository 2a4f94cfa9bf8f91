package step

import (
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/workspace"
)

// stopFor pauses the goal if a role says that it needs what the checkout lacks, and returns words to end the step's message with.
// The step's work stands, so a person who knows better can just continue.
func (t *task) stopFor(needs []string, absent workspace.Absent) string {
	if len(needs) == 0 || !absent.Any() {
		return ""
	}
	t.goal.Stop(goal.Halt{
		Cause:  goal.NeedsPerson,
		Reason: "the work needs " + plain.Some(needs) + ", but in Pawl's checkouts " + absent.String(),
		Remedy: "Commit those as ordinary files, or list a host that serves them without credentials under hosts, so that setup can download them. Or continue without them.",
	})
	return "; paused: " + t.goal.Halt.Reason
}
