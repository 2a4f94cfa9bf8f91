package app

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/engine"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/run"
)

// A kind of errand has its own queue and workers, so that slow work never keeps quick work waiting.
type kind string

const (
	survey kind = "survey" // look at a repository after an event, and do what is quick
	sweep  kind = "sweep"  // the same with no event, and make the label. With no repository: list them all
	guard  kind = "guard"  // replay the merged claims
	work   kind = "goal"   // take one goal's steps, perhaps for hours
)

// An errand says where to look. Asking for one that is waiting or under way never makes a second.
type errand struct {
	Kind  kind   `json:"kind"`
	Repo  string `json:"repo,omitempty"` // OWNER/NAME
	Issue int    `json:"issue,omitempty"`

	Again string `json:"again,omitempty"` // commits to replay, each followed by a space
	Tries int    `json:"tries,omitempty"` // how often it has failed in a row
}

func (e errand) key() string { return fmt.Sprintf("%s %s %d", e.Kind, e.Repo, e.Issue) }

func (e errand) account() string {
	owner, _, _ := strings.Cut(e.Repo, "/")
	return strings.ToLower(owner)
}

// lane names the errands that take turns with those of other accounts.
func (e errand) lane() string { return string(e.Kind) + " " + e.account() }

// An outcome is how an errand ended.
type outcome struct {
	verdict string        // for the log and the metrics
	next    []errand      // what it found to do
	retry   time.Duration // if above zero, when to try again
}

// The verdicts.
const (
	finished = "finished"
	held     = "held"
	refused  = "refused"
	failed   = "failed"
)

// maxTries is how often an errand is tried again before it is left to the next sweep.
const maxTries = 5

// conclude decides what follows from a visit.
func conclude(e errand, found run.Result, err error, now time.Time) outcome {
	o := outcome{verdict: finished}
	again := e.Again
	if e.Kind == guard { // The survey that sent it has told the goals.
		again = ""
	}
	for _, issue := range found.Due {
		o.next = append(o.next, errand{Kind: work, Repo: e.Repo, Issue: issue, Again: again})
	}
	if found.Guarded && e.Kind != guard {
		o.next = append(o.next, errand{Kind: guard, Repo: e.Repo, Again: again})
	}
	lease, isHeld := errors.AsType[*ledger.HeldError](err)
	switch backoff := 5 * time.Second << (2 * e.Tries); {
	case isHeld:
		if o.verdict, o.retry = held, backoff; !lease.Until.IsZero() {
			o.retry = min(backoff, max(lease.Until.Sub(now), 0)+time.Second)
		}
	case errors.As(err, new(*run.InputError)), errors.As(err, new(*ledger.RewoundError)):
		o.verdict = refused // Only a person can mend it.
	case err != nil && !errors.Is(err, run.ErrUnfinished) && !errors.As(err, new(*engine.StepError)):
		o.verdict, o.retry = failed, backoff
	case e.Kind == work: // The App's own writes bring no event, and its lease kept surveys from acting.
		o.next = append(o.next, errand{Kind: survey, Repo: e.Repo})
	}
	if e.Tries >= maxTries {
		o.retry = 0
	}
	return o
}
