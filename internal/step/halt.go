package step

import (
	"errors"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/harness"
	"github.com/pawl/pawl/internal/plain"
)

// HaltFor returns the pause that a failed step calls for.
func HaltFor(err error) goal.Halt {
	reason := plain.Head(plain.Line(err.Error()), 1500)
	if failure := (*harness.Failure)(nil); errors.As(err, &failure) && failure.Class == harness.OutOfQuota {
		halt := goal.Halt{Cause: goal.QuotaSpent, Reason: reason, Until: failure.Until, Remedy: "Top up the model's account, then continue."}
		if !halt.Until.IsZero() {
			halt.Remedy = "Wait: the first run after " + halt.Until.UTC().Format("2006-01-02 15:04 MST") + " carries on."
		}
		return halt
	}
	return goal.Halt{Cause: goal.StepFailed, Reason: reason, Remedy: "Put that right, then continue. No claim was charged with it."}
}
