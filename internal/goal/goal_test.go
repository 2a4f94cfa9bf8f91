package goal

import (
	"strings"
	"testing"
	"time"
)

var noon = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

var roomy = Limits{Loops: 100, Tokens: 1e6, USD: 50, DailyUSD: 200}

// started returns a goal whose claims are all changes.
func started(ids ...string) *Goal {
	g := New("1", "base", noon)
	g.Observe(Facts{Now: noon, Limits: roomy, Spec: "spec"})
	var a Initialization
	for _, id := range ids {
		a.Claims = append(a.Claims, NewClaim{ID: id, Text: id + " holds"})
	}
	g.Initialize(a, "")
	return &g
}

func planOf(priorities ...string) Plan {
	var p Plan
	for _, claims := range priorities {
		p.Priorities = append(p.Priorities, Priority{Title: claims, Claims: strings.Fields(claims)})
	}
	return p
}

var (
	twice = Outcomes{Passed, Passed}
	never = Outcomes{Failed, Failed}
	sound = Trial{Candidate: twice, Base: never}
)

func proves(id string) Verdict {
	return Verdict{Record: Record{ClaimID: id}, Kind: Change, Claimed: true, Trial: sound}
}

func gap(id string) Verdict { return Verdict{Record: Record{ClaimID: id}, Kind: Change} }

// loop plays one loop in which the probes of the broken claims fail, and all others pass.
func (g *Goal) loop(planned, broken string, verdicts ...Verdict) {
	g.Begin(planOf(planned))
	g.Freeze(Candidate{Commit: g.Head.Commit + "+"}, nil, nil)
	g.replay(broken)
	g.Conclude(Review{Verdicts: verdicts})
}

func (g *Goal) replay(broken string) {
	var replays []Replay
	for _, c := range g.Where(Claim.Bound) {
		r := Replay{ClaimID: c.ID, Candidate: twice}
		if strings.Contains(" "+broken+" ", " "+c.ID+" ") {
			r.Candidate, r.Good = never, twice
		}
		replays = append(replays, r)
	}
	g.RecordReplay(replays)
}

func wantNext(t *testing.T, g *Goal, action Action, reason string) {
	t.Helper()
	if got := Next(g, noon); got.Action != action || !strings.Contains(got.Reason, reason) {
		t.Fatalf("next step is %s (%s), want %s (%s)", got.Action, got.Reason, action, reason)
	}
}

func wantStatus(t *testing.T, g *Goal, id string, want Status) {
	t.Helper()
	if got := g.Claim(id).Status; got != want {
		t.Fatalf("claim %s is %s, want %s", id, got, want)
	}
}

func TestAdmit(t *testing.T) {
	for _, c := range []struct {
		name             string
		kind             Kind
		trial            Trial
		control, refusal string
	}{
		{"a change fails on base", Change, sound, "fails on base", ""},
		{"a base that cannot be set up is a weaker control, and says so", Change, Trial{Candidate: twice, Base: never, BaseBroken: true}, "where setup fails too", ""},
		{"a change that passes on base", Change, Trial{Candidate: twice, Base: Outcomes{Failed, Passed}}, "", "also passes on base"},
		{"a control that was not run", Change, Trial{Candidate: twice}, "", "base"},
		{"one pass is not enough", Change, Trial{Candidate: Outcomes{Passed, Failed}, Base: never}, "", "only sometimes"},
		{"it fails", Change, Trial{Candidate: Outcomes{Failed}}, "", "fails on the candidate"},
		{"it hangs", Change, Trial{Candidate: Outcomes{TimedOut}}, "", "timed out"},
		{"a change that only reads", Change, Trial{InspectsOnly: true, Candidate: twice, Base: never}, "", "only inspects"},
		{"a document may only read", Document, Trial{InspectsOnly: true, Candidate: twice, Base: never}, "fails on base", ""},
		{"a keep", Keep, Trial{Candidate: twice, Base: twice, Empty: never}, "empty workspace", ""},
		{"a keep that is new", Keep, sound, "", "fails on base"},
		{"a keep that cannot fail", Keep, Trial{Candidate: twice, Base: twice, Empty: twice}, "", "cannot fail"},
	} {
		control, refusal := Admit(c.kind, c.trial)
		if (control == "") != (c.control == "") || !strings.Contains(control, c.control) || !strings.Contains(refusal, c.refusal) {
			t.Errorf("%s: control %q and refusal %q, want %q and %q", c.name, control, refusal, c.control, c.refusal)
		}
	}
}

func TestReplayed(t *testing.T) {
	for _, c := range []struct {
		before          Status
		candidate, good Outcomes
		want            Status
	}{
		{Verified, Outcomes{Passed}, nil, Verified},
		{Verified, never, twice, Regressed},
		{Verified, Outcomes{TimedOut, TimedOut}, twice, Regressed},
		{Verified, never, nil, Regressed},
		{Verified, never, never, Untested},
		{Verified, Outcomes{Failed, Passed}, nil, Untested},
		{Regressed, twice, nil, Verified},
		{Regressed, Outcomes{Passed}, nil, Regressed},
		{Regressed, Outcomes{Passed, Failed}, nil, Regressed},
	} {
		if got := Replayed(c.before, Replay{Candidate: c.candidate, Good: c.good}); got != c.want {
			t.Errorf("a %s claim with %v here and %v on its good commit is %s, want %s", c.before, c.candidate, c.good, got, c.want)
		}
	}
}

func TestCheckPlan(t *testing.T) {
	regressed := started("a", "b", "c", "d")
	regressed.loop("a b", "", proves("a"), proves("b"))
	regressed.loop("c", "a b", gap("c"))
	blocked := started("a", "b")
	blocked.Begin(planOf("a"))
	blocked.RecordFailedSetup("", "")
	named := planOf("b")
	named.Priorities[0].Blockers = []string{SetupBlocker}
	for _, c := range []struct {
		name string
		goal *Goal
		plan Plan
		want string
	}{
		{"regressions first", regressed, planOf("a", "b", "c"), ""},
		{"regressions together", regressed, planOf("b a", "d"), ""},
		{"some regressions and nothing else", regressed, planOf("a"), ""},
		{"a gap first", regressed, planOf("c", "a b"), "comes before the regressed"},
		{"a regression left out", regressed, planOf("a", "d"), "(b)"},
		{"four priorities", regressed, planOf("a", "b", "c", "d"), "4 priorities"},
		{"none", regressed, planOf(), "0 priorities"},
		{"an invented claim", regressed, planOf("a b x"), `"x", which is not`},
		{"no claim", regressed, planOf(""), "names no claim"},
		{"new work before a blocker", blocked, planOf("b", "a"), "a blocker stands"},
		{"the blocked work", blocked, planOf("a", "b"), ""},
		{"the blocker alone", blocked, planOf("", "b"), ""},
		{"the blocker by name", blocked, named, ""},
	} {
		got := c.goal.CheckPlan(c.plan)
		if c.want == "" && len(got) > 0 || c.want != "" && (!got.Fatal() || !strings.Contains(got[0].Reason, c.want)) {
			t.Errorf("%s: objections are %v, want %q", c.name, got, c.want)
		}
	}
}

func TestPriorityIsFoundAgainByItsClaims(t *testing.T) {
	g := started("a", "b", "c", "d")
	g.loop("a b", "", proves("a"), gap("b"))
	g.loop("c b", "", proves("b"), proves("c"))
	if len(g.Priorities) != 1 || !g.Finished(g.Priorities[0]) {
		t.Fatalf("priorities are %+v, want one that is finished", g.Priorities)
	}
	g.Begin(planOf("a d"))
	if len(g.Priorities) != 2 || !g.Finished(g.Priorities[0]) || g.Claim("a").Owner != 1 || g.Claim("d").Owner != 2 {
		t.Fatalf("new work beside a verified claim reopened its priority: %+v", g.Priorities)
	}
}

func TestOnlyItsProbeClearsARegression(t *testing.T) {
	g := started("a", "b")
	g.loop("a", "", proves("a"))
	g.loop("b", "a", proves("b"), proves("a"))
	wantStatus(t, g, "a", Regressed)
	g.loop("a", "a", gap("a"))
	wantStatus(t, g, "a", Regressed)
	g.loop("a", "")
	wantNext(t, g, DoFinish, "")
	if got := g.Claim("a").Regressions; got != 1 {
		t.Errorf("a regressed %d times, want once", got)
	}
}

func TestNewGapKeepsAGoalFromDone(t *testing.T) {
	g := started("a")
	g.loop("a", "", proves("a"), gap("found"))
	wantNext(t, g, DoPlan, "1 claim left")
}

func TestCannotReproduce(t *testing.T) {
	g := started("a")
	held := Verdict{Record: Record{ClaimID: "a"}, Kind: Keep, Claimed: true, Trial: Trial{Candidate: twice, Base: twice, Empty: never}}
	g.loop("a", "", held, proves("made-up"))
	wantNext(t, g, DoPause, "cannot reproduce")
}

func TestBestIsRestoredAfterTwoWorseLoops(t *testing.T) {
	g := started("a", "b", "c")
	g.loop("a b", "", proves("a"), proves("b"))
	g.loop("c", "a b", proves("c"))
	wantNext(t, g, DoPlan, "regressed")
	g.loop("a b", "a b")
	wantNext(t, g, DoRestore, "")
	g.Restore("restored")
	g.replay("c")
	wantStatus(t, g, "a", Verified)
	wantStatus(t, g, "c", Untested)
	wantNext(t, g, DoPlan, "")
}

func TestBestIsNeverRestoredOverAPersonsPush(t *testing.T) {
	g := started("a", "b")
	g.loop("a", "", proves("a"))
	g.Observe(Facts{Now: noon, Limits: roomy, Branch: "theirs"})
	g.replay("a")
	g.loop("a", "a")
	g.loop("a", "a")
	wantNext(t, g, DoPlan, "regressed")
}

func TestLimits(t *testing.T) {
	g := started("a", "b")
	facts := Facts{Now: noon, Limits: roomy}
	g.Budget.Charge(Developer, Spend{USD: 50}, noon)
	wantNext(t, g, DoPause, "$50")
	g.Stop(Next(g, noon).Halt)
	facts.Named = true
	g.Observe(facts)
	wantNext(t, g, Rest, "$50")
	facts.Limits.USD = 60
	g.Observe(facts)
	wantNext(t, g, DoPlan, "")

	facts.OthersUSD = 150
	g.Observe(facts)
	wantNext(t, g, DoPause, "$200 a day")
	g.Stop(Next(g, noon).Halt)
	facts.Commands = []Command{{ID: 1, Verb: Continue}}
	g.Observe(facts)
	wantNext(t, g, DoPause, "$200 a day")
	if got := Next(g, noon.Add(12*time.Hour)); got.Action != DoPlan {
		t.Errorf("on the next day the step is %s, want a plan", got.Action)
	}
}

func TestUnknownPriceIsNeverZero(t *testing.T) {
	for spend, want := range map[Spend]string{
		{Tokens: 5, USD: 1.5}:                 "$1.50, 5 tokens",
		{Unpriced: true}:                      "cost unknown",
		{Tokens: 5, Unpriced: true}:           "cost unknown, 5 tokens",
		{Tokens: 5, USD: 1.5, Unpriced: true}: "at least $1.50, 5 tokens",
	} {
		if got := spend.String(); got != want {
			t.Errorf("%#v is shown as %q, want %q", spend, got, want)
		}
	}
}

func TestChangedSpecKeepsTheClaimsThatStillApply(t *testing.T) {
	g := started("a", "b", "c")
	g.loop("a b c", "", proves("a"), proves("b"), proves("c"))
	g.State = Done
	g.Observe(Facts{Now: noon, Limits: roomy, Spec: "another"})
	wantNext(t, g, DoInitialize, "changed")
	g.Initialize(Initialization{Claims: []NewClaim{{ID: "a", Text: "a holds"}, {ID: "b", Text: "b is different"}}}, "")
	wantStatus(t, g, "a", Verified)
	wantStatus(t, g, "b", Untested)
	wantStatus(t, g, "c", Retired)
	if o := g.CheckInitialization(Initialization{Claims: []NewClaim{{ID: "c"}}}); !o.Fatal() {
		t.Error("a retired id was allowed again")
	}
}

func TestSetupThatIsMendedIsNoStallWhileQAWaits(t *testing.T) {
	g := New("1", "base", noon)
	g.Observe(Facts{Now: noon, Limits: Limits{Loops: 20, Tokens: 1, USD: 1, DailyUSD: 1}, Spec: "spec"})
	g.Rules.QAAtEnd = true
	g.Initialize(Initialization{Claims: []NewClaim{{ID: "a"}, {ID: "b"}}}, "")
	for i, fails := range []bool{true, false, true, false, true, true, true} {
		if s := Next(&g, noon); s.Action != DoPlan {
			t.Fatalf("before loop %d the step is %s: %s", i+1, s.Action, s.Reason)
		}
		g.Begin(Plan{Priorities: []Priority{{Claims: []string{"a"}}}})
		if g.Freeze(Candidate{Commit: string(rune('a' + i))}, nil, nil); fails {
			g.RecordFailedSetup("", "")
			g.Conclude(Review{})
		} else {
			g.RecordReplay(nil)
			g.Defer()
		}
	}
	if s := Next(&g, noon); s.Action != DoPause {
		t.Errorf("after three failures in a row the step is %s", s.Action)
	}
}
