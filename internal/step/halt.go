package step

import (
	"errors"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/harness"
	"github.com/pawl/pawl/internal/plain"
)

// HaltFor returns the pause that a failed step calls for.
func HaltFor(err error) goal.Halt {
	reason := plain.Clip(err.Error(), 1500)
	if failure := (*harness.Failure)(nil); errors.As(err, &failure) && failure.Class == harness.OutOfQuota {
		halt := goal.Halt{Cause: goal.QuotaSpent, Reason: reason, Until: failure.Until, Remedy: "Top up the model's account, then continue."}
		if !halt.Until.IsZero() {
			halt.Remedy = "Wait: the first run after " + halt.Until.UTC().Format("2006-01-02 15:04 MST") + " carries on."
		}
		return halt
	}
	if errors.Is(err, git.ErrPush) && strings.Contains(reason, "to create or update workflow") {
		return goal.Halt{Cause: goal.NeedsPerson, Reason: "the default branch has changed a workflow, and GitHub does not let Pawl's token push a branch that brings that in", Remedy: mergeByHand}
	}
	return goal.Halt{Cause: goal.StepFailed, Reason: reason, Remedy: "Put that right, then continue. No claim was charged with it."}
}
