package goal

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pawl/pawl/internal/testtool"
)

// A forge is what a play's goal meets on GitHub, where people act at random.
type forge struct {
	*play
	facts   Facts
	stopped bool // the last word of a writer was stop
	acts    int64
}

// act has a person do one thing.
func (f *forge) act() {
	f.acts++
	say := func(v Verb) {
		f.facts.Commands = append(f.facts.Commands, Command{ID: f.acts, Verb: v, Claims: []string{f.id(f.T)}})
	}
	switch act := rapid.SampledFrom([]string{"move", "push", "review", "stop", "continue", "retire", "checks"}).Draw(f.T, "act"); act {
	case "move":
		f.facts.Around.Upstream = f.commit()
	case "push":
		if f.facts.Branch != "" {
			f.facts.Branch = f.commit()
		}
	case "review":
		f.facts.Reviews.Asks = append(f.facts.Reviews.Asks, Ask{Request: Request{ID: f.acts, Pull: 1}, Text: "asks", Reviewed: f.g.Head.Commit})
	case "checks":
		f.facts.Checks = rapid.SampledFrom([]*Checks{{}, {Pending: []string{"ci"}}, {Failed: []Blocker{{ID: "check:ci"}}}}).Draw(f.T, "checks")
	default:
		say(Verb(act))
	}
}

// pass is one pass of the engine. It returns the action that it took.
func (f *forge) pass() Action {
	g := f.g
	f.facts.Around.Behind = f.facts.Around.Upstream != g.Base.Commit
	facts := f.facts
	if !g.Changed() || g.Phase != Concluded || g.Replayed != g.Head { // Intake reads checks only between loops.
		facts.Checks = nil
	}
	g.Observe(facts)
	for _, c := range f.facts.Commands {
		reply := g.Replies[slices.IndexFunc(g.Replies, func(r Reply) bool { return r.To == c.ID })]
		f.stopped = c.Verb == Stop && reply.Text[:7] == "Stopped" || f.stopped && c.Verb != Continue
	}
	f.facts.Commands, f.facts.Merge = nil, Merge{}
	s := Next(g, noon)
	if f.stopped && s.Action != Rest {
		f.Fatalf("after a stop, the step is %s", s.Action)
	}
	switch s.Action {
	case Wait, Rest:
	case DoPause:
		g.Stop(s.Halt)
	case DoSync:
		if commit := f.commit(); !g.Changed() {
			g.Sync(g.Around.Upstream)
		} else if rarely.Draw(f.T, "conflict") {
			g.Clash(commit, []string{"file"})
		} else {
			g.Sync(commit)
		}
	case DoMerge:
		f.checkMerge()
		g.NoteOffer("")
		f.facts.Around.Upstream = f.commit()
		f.facts.Merge = Merge{Commit: f.facts.Around.Upstream, Head: g.Head.Commit}
	case DoRestart:
		g.Restart("")
		f.facts.Branch = ""
	default:
		f.step()
	}
	if g.Changed() && g.Head.Commit != g.Pushed {
		g.Pushed, f.facts.Branch = g.Head.Commit, g.Head.Commit
	}
	return s.Action
}

func (f *forge) checkMerge() {
	g, checks := f.g, f.facts.Checks
	unproved := g.Where(func(c Claim) bool {
		return !c.Settled() && (g.Rules.Merge == WhenDone || c.Owner != 0 || c.Requested() || c.Status == Regressed)
	})
	if len(unproved) > 0 || g.Replayed != g.Head || g.Head.Commit != f.facts.Branch || f.facts.Around.Behind ||
		len(checks.Pending)+len(checks.Failed)+len(g.Blockers) > 0 || g.Rules.Merge == Never {
		f.Fatalf("it merges %+v, with the checks %+v", g, checks)
	}
}

// Whatever people do, Pawl merges only a commit that it has replayed with the default branch in it,
// does nothing after a stop, and comes to rest when they do.
func TestPeopleCannotMakeItMergeOrSpin(t *testing.T) {
	reached := map[Action]bool{}
	testtool.Check(t, func(t *rapid.T) {
		f := &forge{play: newPlay(t)}
		f.g.BaseBranch, f.g.Rules.Merge = "main", rapid.SampledFrom([]MergeRule{Never, WhenDone, EachLoop, EachLoop}).Draw(t, "merge")
		f.facts = Facts{Now: noon, Limits: f.g.Budget.Limits, Around: Surroundings{Upstream: "base", Gate: Open}, Checks: &Checks{}, Reviews: &Reviews{Pull: 1}}
		for idle := 0; idle < 500; idle++ {
			if f.acts < 8 && rarely.Draw(t, "someone acts") {
				f.act()
				idle = 0
			}
			action := f.pass()
			if reached[action] = true; (action == Wait || action == Rest) && (f.acts == 8 || rapid.Bool().Draw(t, "nobody comes")) {
				return
			}
		}
		t.Fatal("the goal does not come to rest")
	})
	for _, want := range []Action{DoSync, DoMerge, DoRestart, DoFinish, Wait} {
		if !reached[want] {
			t.Errorf("no play reached %s, so the property says nothing of it", want)
		}
	}
}
