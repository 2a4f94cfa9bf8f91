package app

import (
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/run"
)

func TestWhatFollowsAVisit(t *testing.T) {
	const repo = "acme/app"
	now, outage := time.Now(), errors.New("GitHub is down")
	heldFor := func(d time.Duration) error {
		return errors.Join(run.ErrUnfinished, &ledger.HeldError{Until: now.Add(d)})
	}
	for name, c := range map[string]struct {
		errand errand
		found  run.Result
		err    error
		want   outcome
	}{
		"a survey sends on what it finds, even if a part failed": {
			errand{Kind: survey, Again: "abc "}, run.Result{Due: []int{7}, Guarded: true}, outage,
			outcome{failed, []errand{{Kind: work, Repo: repo, Issue: 7, Again: "abc "}, {Kind: guard, Repo: repo, Again: "abc "}}, 5 * time.Second},
		},
		"the guard does not send itself":         {errand{Kind: guard}, run.Result{Guarded: true}, nil, outcome{verdict: finished}},
		"a goal that rests brings a survey":      {errand{Kind: work}, run.Result{}, run.ErrUnfinished, outcome{finished, []errand{{Kind: survey, Repo: repo}}, 0}},
		"one that fails does not, or they spin":  {errand{Kind: work, Tries: 2}, run.Result{}, outage, outcome{failed, nil, 80 * time.Second}},
		"the last try is left to the sweep":      {errand{Kind: work, Tries: maxTries}, run.Result{}, outage, outcome{verdict: failed}},
		"bad input is not tried again":           {errand{Kind: work}, run.Result{}, run.Invalid("no key"), outcome{verdict: refused}},
		"a held goal is tried soon":              {errand{Kind: work}, run.Result{}, heldFor(time.Hour), outcome{held, nil, 5 * time.Second}},
		"and no later than the end of its lease": {errand{Kind: work, Tries: 4}, run.Result{}, heldFor(time.Minute), outcome{held, nil, 61 * time.Second}},
	} {
		c.errand.Repo = repo
		if got := conclude(c.errand, c.found, c.err, now); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
