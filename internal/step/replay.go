package step

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/guard"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/probe"
	"github.com/pawl/pawl/internal/render"
	"github.com/pawl/pawl/internal/workspace"
)

// replay runs every admitted probe on the head candidate: this goal's, and those of the merged goals that base contains.
func (t *task) replay(ctx context.Context) (string, error) {
	controls, prepared, err := t.prepareHead(ctx)
	if err != nil {
		return "", err
	}
	if !prepared.Setup.OK() {
		return t.block(controls.Candidate, prepared.Setup), nil
	}
	own, err := t.ownCases(ctx, controls)
	if err != nil {
		return "", err
	}
	merged, err := t.mergedCases(ctx, controls)
	if err != nil {
		return "", err
	}
	if err := t.guard().Replay(ctx, slices.Concat(own, merged)); err != nil {
		return "", err
	}
	// A loop replays more than once if a person pushes, or if the best candidate is restored.
	earlier, err := t.view.Read(ctx, t.paths.ReplayLog(t.goal.Loop))
	if err != nil {
		return "", err
	}
	lines := slices.Concat(t.recordOwn(own), t.recordMerged(merged))
	head := goal.Short(t.goal.Head.Commit)
	if len(lines) == 0 {
		return "no probes to replay on " + head, nil
	}
	t.files[t.paths.ReplayLog(t.goal.Loop)] = append([]byte(earlier[0]), render.ReplayLog(t.goal.Head.Commit, lines)...)
	held := slices.DeleteFunc(slices.Concat(own, merged), func(c guard.Case) bool { return c.Runs.On.Passes() < len(c.Runs.On) })
	return fmt.Sprintf("replayed %s on %s: %d held", goal.Count(len(lines), "probe"), head, len(held)), nil
}

// ownCases returns the goal's bound claims. Each case's Claim is the goal's own, even where the probe is inherited.
func (t *task) ownCases(ctx context.Context, c *probe.Controls) ([]guard.Case, error) {
	good, err := t.subject(ctx, "the last good commit", t.goal.Sound)
	if err != nil {
		return nil, err
	}
	var bindings []guard.Binding
	claims := t.goal.Where(goal.Claim.Bound)
	slices.SortStableFunc(claims, func(a, b goal.Claim) int { return strings.Compare(t.keeper(a), t.keeper(b)) })
	owners := map[string]*goal.Goal{t.goal.ID: t.goal}
	for _, claim := range claims {
		id := t.keeper(claim)
		if owners[id] == nil {
			if owners[id] = t.view.Goal(id); owners[id] == nil {
				return nil, fmt.Errorf("goal %s, whose claim this goal has taken on, is missing from the ledger; revert the commit that removed it", id)
			}
		}
		bindings = append(bindings, guard.Binding{Goal: owners[id], Claim: claim})
	}
	cases, err := t.guard().Load(ctx, bindings, c.Candidate.Setup)
	if err != nil {
		return nil, err
	}
	for _, each := range cases {
		each.Regressed, each.On = each.Claim.Status == goal.Regressed, []probe.Subject{c.Candidate}
		since, goods := c.Base.Setup, []probe.Subject{good}
		if each.Claim.Inherited() {
			each.On, goods = each.Under(probe.CandidateName, c.Candidate.Commit), append(goods, each.Under(good.Name, good.Commit)...)
		}
		if !each.Regressed {
			each.Good, since = goods, good.Setup
		}
		kind := each.Claim.Kind
		if each.Claim.Merged != "" { // It holds on base now.
			kind = goal.Keep
		}
		if kind == goal.Keep && each.Claim.Origin.Goal == "" && !each.Regressed && !t.goal.Local() {
			each.Base = probe.Under(c.Base.Name, c.Base.Commit, c.Base.Setup, c.Candidate.Setup)
		}
		own, err := t.controls(ctx, each.Claim.ID, c)
		if err != nil {
			return nil, err
		}
		if each.Bare, err = own.Bare(ctx, &each.Probe, kind, since); err != nil {
			return nil, err
		}
	}
	return cases, nil
}

// keeper returns the goal in whose folder a claim's probe is kept.
func (t *task) keeper(c goal.Claim) string {
	if c.Inherited() {
		return c.Origin.Goal
	}
	return t.goal.ID
}

// mergedCases returns the claims of other goals that bind the candidate, less those that this goal has taken on.
func (t *task) mergedCases(ctx context.Context, c *probe.Controls) ([]guard.Case, error) {
	bindings, err := guard.Bind(ctx, t.Repo, t.view, t.goal.Base.Commit)
	if err != nil {
		return nil, err
	}
	bindings = slices.DeleteFunc(bindings, func(b guard.Binding) bool {
		return b.Goal.ID == t.goal.ID || b.Claim.Kind == goal.Document || t.goal.Claim(b.Ref().LocalID()) != nil
	})
	cases, err := t.guard().Load(ctx, bindings, c.Candidate.Setup)
	for _, each := range cases {
		each.Regressed, each.On = false, each.Under(probe.CandidateName, c.Candidate.Commit)
		each.Base = append([]probe.Subject{c.Base}, each.Under(c.Base.Name, c.Base.Commit)...)
		if err == nil {
			each.Bare, err = c.Bare(ctx, &each.Probe, goal.Keep, c.Base.Setup)
		}
	}
	return cases, err
}

func (t *task) recordOwn(cases []guard.Case) (lines []render.Replayed) {
	replays := make([]goal.Replay, len(cases))
	for i, c := range cases {
		r := goal.Replay{ClaimID: c.Claim.ID, Candidate: c.Runs.On, Base: c.Runs.Base, Good: c.Runs.Good, Bare: c.Runs.Bare}
		status := goal.Replayed(c.Claim.Status, r)
		if status != c.Claim.Status {
			r.Finding = t.recorder.Keep(goal.Finding{}, r.ClaimID+"-"+goal.Short(t.goal.Head.Commit), &c.Probe)
		}
		replays[i] = r
		lines = append(lines, render.Replayed{Claim: r.ClaimID, Result: string(status), Runs: r.Candidate, Unchanged: status == goal.Verified && c.Claim.Status == status})
	}
	t.goal.RecordReplay(replays)
	return lines
}

// recordMerged takes on the merged claims that the candidate breaks. One that fails on base too does not bind the goal.
func (t *task) recordMerged(cases []guard.Case) (lines []render.Replayed) {
	for _, c := range cases {
		id, head := c.Ref().LocalID(), goal.Short(t.goal.Head.Commit)
		faked, standing := c.Runs.Bare.Passes() > 0, goal.StandingOf(c.Runs.On, c.Runs.Base, nil)
		if faked || c.Runs.On.Fails() && c.Runs.Base.Passes() > 0 {
			finding := goal.Finding{Observation: fmt.Sprintf("Goal %s proved this. Its probe holds on base and fails on %s.", c.Goal.ID, head)}
			if faked {
				finding.Observation = fmt.Sprintf("Goal %s proved this. Its probe now passes with the setup script and test files of %s alone, so they stand in for the product.", c.Goal.ID, head)
			}
			t.goal.Inherit(c.Ref(), c.Claim, goal.Keep, t.recorder.Keep(finding, id+"-"+head, &c.Probe))
			t.files[t.paths.Reproduction(id)] = []byte(c.Script)
		}
		lines = append(lines, render.Replayed{Claim: c.Ref().String(), Result: string(standing), Runs: c.Runs.On, Unchanged: standing == goal.Holding && !faked})
	}
	return lines
}

// block records that setup fails on the head candidate.
func (t *task) block(head probe.Subject, run workspace.Run) string {
	log := t.paths.Loop(t.goal.Loop, "setup-"+goal.Short(head.Commit)+".log")
	t.files[log] = fmt.Appendf(nil, "Setup:\n%s\n=== On %s: %s\n%s", head.Setup, head.Commit, run.Ending(), run.Output)
	t.goal.RecordFailedSetup(plain.Tail(strings.TrimSpace(plain.Visible(run.Output)+"\n"+run.Ending()), 2000), log)
	return t.goal.Blockers[0].Reason
}
