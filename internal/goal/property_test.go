package goal

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pawl/pawl/internal/testtool"
)

// A play is one goal under roles that answer at random, and probes that behave at random.
// It keeps its own account of the evidence, apart from the rules that it tests.
type play struct {
	*rapid.T
	g       *Goal
	proved  map[string]bool // the claim has had a probe that passed twice and passed its control, and that has not failed since
	failing map[string]bool // its probe failed every time in the last replay
	commits int
}

var (
	someID      = rapid.SampledFrom([]string{"a", "b", "c", "k", "d", "j", "new", "A"})
	someKind    = rapid.SampledFrom([]Kind{"", Change, Keep, Document, Judged})
	someOutcome = rapid.SampledFrom([]Outcomes{twice, twice, twice, never, never, nil, {Passed}, {Passed, Failed}, {Failed, Passed}, {TimedOut}})
	rarely      = rapid.Map(rapid.IntRange(0, 7), func(n int) bool { return n == 7 })
)

func newPlay(t *rapid.T) *play {
	g := New("1", "base", noon)
	g.Observe(Facts{Now: noon, Limits: Limits{Loops: 12, Tokens: 1, USD: 1, DailyUSD: 1}, Spec: "spec"})
	g.Rules = Rules{QAAtEnd: rarely.Draw(t, "QA at the end"), Contract: rarely.Draw(t, "contract"), Priorities: rapid.IntRange(0, 3).Draw(t, "priorities")}
	all := []NewClaim{{ID: "a"}, {ID: "b"}, {ID: "c"}, {ID: "k", Kind: Keep}, {ID: "d", Kind: Document}, {ID: "j", Kind: Judged}}
	g.Initialize(Initialization{Claims: rapid.SliceOfNDistinct(rapid.SampledFrom(all), 1, 4, func(c NewClaim) string { return c.ID }).Draw(t, "claims")}, "")
	return &play{T: t, g: &g, proved: map[string]bool{}, failing: map[string]bool{}}
}

// step carries out the next step, and reports whether there is one after it.
func (p *play) step() bool {
	g := p.g
	switch s := Next(g, noon); s.Action {
	case DoPlan:
		p.plan()
	case DoPropose:
		offer := Offer{Criteria: []Term{{NewClaim: NewClaim{ID: someID.Draw(p.T, "criterion")}, Priority: rapid.IntRange(0, 3).Draw(p.T, "for")}}}
		if g.CheckOffer(offer).Fatal() {
			offer = Offer{}
		}
		g.Propose(offer)
	case DoAgree:
		g.Agree(Assent{Disputes: rapid.SliceOfN(rapid.Just(Dispute{}), 0, 1).Draw(p.T, "objections")})
	case DoDefer:
		g.Defer()
	case DoDevelop:
		var outdated []Outdated
		if rapid.Bool().Draw(p.T, "outdated") {
			outdated = []Outdated{{ClaimID: p.id(p.T)}}
		}
		g.Freeze(Candidate{Commit: p.commit()}, outdated, nil)
	case DoReplay:
		p.replay()
	case DoQA:
		p.qa()
	case DoConclude:
		g.Conclude(Review{})
	case DoRestore:
		g.Restore(p.commit())
	case DoFinish:
		g.State = Done
		return false
	case DoPause:
		if s.Halt.Remedy == "" {
			p.Fatalf("a pause has no remedy: %s", s.Reason)
		}
		return false
	default:
		p.Fatalf("the step is %s", s.Action)
	}
	return true
}

func (p *play) commit() string {
	p.commits++
	return fmt.Sprint("commit", p.commits)
}

func (p *play) plan() {
	var plan Plan
	for _, claims := range rapid.SliceOfN(rapid.SliceOfN(someID, 0, 3), 0, 4).Draw(p.T, "plan") {
		plan.Priorities = append(plan.Priorities, Priority{Claims: claims})
	}
	if p.g.CheckPlan(plan).Fatal() { // There is always a plan that the rules accept.
		plan = Plan{Priorities: []Priority{{Claims: IDs(p.g.Where(Claim.Open)), Blockers: []string{SetupBlocker}}}}
		if o := p.g.CheckPlan(plan); len(o) > 0 && (o.Fatal() || !p.g.Rules.QAAtEnd) {
			p.Fatalf("a plan of all open work is refused: %v", o)
		}
	}
	if regressed := IDs(p.g.With(Regressed)); len(regressed) > 0 && len(p.g.Blockers) == 0 &&
		!slices.ContainsFunc(regressed, func(id string) bool { return slices.Contains(plan.Priorities[0].Claims, id) }) {
		p.Fatalf("%v was accepted while %v had regressed", plan, regressed)
	}
	p.g.Begin(plan)
}

func (p *play) replay() {
	if rarely.Draw(p.T, "setup fails") {
		before, others := fmt.Sprint(p.g.Claims), slices.DeleteFunc(slices.Clone(p.g.Blockers), func(b Blocker) bool { return b.ID == SetupBlocker })
		if p.g.RecordFailedSetup("", ""); fmt.Sprint(p.g.Claims) != before || len(p.g.Blockers) != len(others)+1 {
			p.Fatal("failing setup is not just one blocker")
		}
		return
	}
	var replays []Replay
	for _, c := range p.g.Where(Claim.Bound) {
		r := Replay{ClaimID: c.ID, Candidate: someOutcome.Filter(func(o Outcomes) bool { return o != nil }).Draw(p.T, "replay"), Good: someOutcome.Draw(p.T, "good")}
		passes := r.Candidate.Passes()
		p.failing[c.ID] = passes == 0
		p.proved[c.ID] = passes == len(r.Candidate) && (c.Status == Verified || passes >= 2)
		replays = append(replays, r)
	}
	p.g.RecordReplay(replays)
}

// id is mostly that of a real claim.
func (p *play) id(t *rapid.T) string {
	if rarely.Draw(t, "invented") {
		return someID.Draw(t, "id")
	}
	return rapid.SampledFrom(IDs(p.g.Claims)).Draw(t, "id")
}

func (p *play) record(t *rapid.T) Record {
	return Record{
		ClaimID: p.id(t), Claim: "stated", Kind: someKind.Draw(t, "kind"), Probe: "script",
		Score: float64(rapid.IntRange(0, 10).Draw(t, "score")), Uncheckable: rarely.Draw(t, "uncheckable"),
	}
}

func (p *play) qa() {
	var review Review
	someRecord := rapid.Custom(p.record)
	for range rapid.IntRange(1, 3).Draw(p.T, "answers") {
		verdicts, objections := p.g.Examine(Report{Verified: rapid.SliceOfN(someRecord, 0, 3).Draw(p.T, "verified"), Gaps: rapid.SliceOfN(someRecord, 0, 1).Draw(p.T, "gaps")})
		if objections.Fatal() {
			continue
		}
		for i := range verdicts {
			verdicts[i].Finding.Files = []string{"capture"}
			verdicts[i].Trial = Trial{
				InspectsOnly: rarely.Draw(p.T, "inspects"), Candidate: someOutcome.Draw(p.T, "candidate"),
				Base: someOutcome.Draw(p.T, "base"), Empty: someOutcome.Draw(p.T, "empty"),
			}
			if rapid.Bool().Draw(p.T, "sound") { // Or few plays would get far.
				verdicts[i].Trial = map[bool]Trial{false: sound, true: {Candidate: twice, Base: twice, Empty: never}}[verdicts[i].Kind == Keep]
			}
			if rarely.Draw(p.T, "bare") {
				verdicts[i].Trial.Bare = Outcomes{Passed}
			}
		}
		review.Add(verdicts, Handoff{})
	}
	outdated := slices.Clone(p.g.Outdated)
	p.g.Conclude(review)
	for _, v := range review.Verdicts {
		c, t := p.g.Claim(v.Record.ClaimID), v.Trial
		controlled := t.Base.Fails()
		if c.Kind == Keep {
			controlled = t.Base.Passes() > 0 && t.Empty.Fails()
		}
		sound := v.Claimed && slices.Equal(t.Candidate, twice) && controlled && t.Bare == nil && (!t.InspectsOnly || c.Kind == Document)
		if sound && (!p.failing[c.ID] || slices.Contains(outdated, Outdated{ClaimID: c.ID})) {
			p.proved[c.ID] = true
		}
	}
}

// check holds the goal to what must be true after any step.
func (p *play) check(before []Claim, outdated []Outdated, restored bool) {
	for i, c := range p.g.Claims {
		if !c.Bound() {
			p.proved[c.ID], p.failing[c.ID] = false, false
		}
		if c.Status == Verified && c.Kind != Judged && !p.proved[c.ID] {
			p.Fatalf("%s is verified with no admitted probe that holds", c.ID)
		}
		if c.Status == Verified && c.Kind == Judged && c.Finding.Score < PassMark {
			p.Fatalf("%s is verified with the score %g", c.ID, c.Finding.Score)
		}
		if i >= len(before) {
			continue
		}
		old := before[i]
		if old.ID != c.ID || old.Text != c.Text || old.Owner != 0 && old.Owner != c.Owner || c.Status == Retired {
			p.Fatalf("a role turned %+v into %+v", old, c)
		}
		if old.Kind != c.Kind && (old.Kind == Document || old.Kind == Judged || c.Kind == Document || c.Kind == Judged) {
			p.Fatalf("a role turned the %s claim %s into a %s", old.Kind, c.ID, c.Kind)
		}
		if old.Status == Regressed && c.Status != Regressed && !restored && (p.failing[c.ID] && !slices.Contains(outdated, Outdated{ClaimID: c.ID}) || c.Status != Verified) {
			p.Fatalf("the regression of %s became %s while its probe fails", c.ID, c.Status)
		}
	}
	if p.g.State == Done && (len(p.g.With(Verified)) != len(p.g.Claims) || len(p.g.Blockers) > 0 || p.g.Replayed != p.g.Head ||
		!slices.ContainsFunc(p.g.Claims, func(c Claim) bool { return c.Kind != Keep })) {
		p.Fatalf("the goal is done with %+v", p.g.Claims)
	}
}

// TestNoAnswersCanTalkAClaimIntoPassing also shows that every goal comes to rest within its limit of loops.
func TestNoAnswersCanTalkAClaimIntoPassing(t *testing.T) {
	reached := map[string]bool{}
	testtool.Check(t, func(t *rapid.T) {
		p := newPlay(t)
		for steps, more := 0, true; more; steps++ {
			before, outdated, action := slices.Clone(p.g.Claims), p.g.Outdated, Next(p.g, noon).Action
			more = p.step()
			p.check(before, outdated, action == DoRestore)
			if steps > 12*(6+2*MaxRounds) || p.g.Loop > 12 {
				t.Fatal("the goal does not come to rest")
			}
			reached[string(action)] = true
			for _, c := range p.g.Claims {
				reached[string(c.Status)] = true
			}
			reached["replacement"] = reached["replacement"] || len(p.g.Replacements) > 0
		}
	})
	for _, want := range []string{"finish", "pause", "restore", "conclude", "defer-qa", "agree", "verified", "regressed", "parked", "replacement"} {
		if !reached[want] {
			t.Errorf("no play reached %s, so the property says nothing of it", want)
		}
	}
}

func TestGuardNeverPassesAProbeThatFailsUnlessBaseFailsToo(t *testing.T) {
	testtool.Check(t, func(t *rapid.T) {
		here, base, good := someOutcome.Draw(t, "here"), someOutcome.Draw(t, "base"), someOutcome.Draw(t, "good")
		audit := Audit{Claims: []Guarded{{Standing: StandingOf(here, base, good)}}}
		if want := here.Passes() > 0 || here.Fails() && base.Fails() && !good.Fails(); audit.Passed() != want {
			t.Fatalf("the standing is %s", audit.Claims[0].Standing)
		}
	})
}
