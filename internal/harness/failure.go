package harness

import (
	"time"

	"github.com/pawl/pawl/internal/gateway"
)

// Class says what to do about a failed call.
type Class int

// The classes of failure.
const (
	Crashed    Class = iota // it may work if tried again
	Overloaded              // the model's service is busy or down: wait, then try again
	TimedOut                // it ran past its deadline, or fell silent
	BadRequest              // the key or the model's name is wrong: trying again cannot help
	OutOfQuota              // the account is used up until Failure.Until, if that is known
	OverBudget              // Call.Left is used up
)

// A Failure is a call that gave no answer.
type Failure struct {
	Class  Class
	Reason string // names the cause and, where there is one, the remedy
	Until  time.Time
}

func (f *Failure) Error() string { return f.Reason }

// failureOf classes a fault that the gateway saw, and says whether to stop the CLI without waiting for it to give up.
func failureOf(f gateway.Fault) (failure *Failure, stop bool) {
	failure = &Failure{Reason: f.Reason, Until: f.Until}
	switch f.Kind {
	case gateway.Overloaded:
		// Once a CLI has a conversation to lose, its own retries are cheaper than a new call.
		failure.Class, stop = Overloaded, f.First
	case gateway.Rejected, gateway.NoModel:
		// Late in a call the likely cause is the conversation or a sub-agent, and a new call may work.
		// A CLI that is rejected may ask again in other words, so it is left to.
		if f.First {
			failure.Class, stop = BadRequest, f.Kind == gateway.NoModel
		}
	case gateway.Denied:
		failure.Class, stop = BadRequest, true
	case gateway.OutOfQuota:
		failure.Class, stop = OutOfQuota, true
	case gateway.OverBudget:
		failure.Class, stop = OverBudget, true
	}
	return failure, stop
}
