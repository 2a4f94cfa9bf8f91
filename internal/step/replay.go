package step

import (
	"context"
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/probe"
	"github.com/pawl/pawl/internal/workspace"
)

func (t *task) replay(ctx context.Context) (string, error) {
	head, prepared, err := t.prepareHead(ctx)
	if err != nil {
		return "", err
	}
	if !prepared.Setup.OK() {
		return t.block(head, prepared.Setup), nil
	}
	good, err := t.subject(ctx, "the last good commit", t.goal.Sound)
	if err != nil {
		return "", err
	}
	claims := t.goal.Where(goal.Claim.Bound)
	scripts, err := t.view.Probes(ctx, t.goal.ID, claims)
	if err != nil {
		return "", err
	}
	probes := make([]*probe.Admitted, len(claims))
	for i, c := range claims {
		probes[i] = &probe.Admitted{Probe: probe.Probe{Script: scripts[c.ID]}, Status: c.Status}
	}
	if err := t.probes.Replay(ctx, probes, head, good); err != nil {
		return "", err
	}
	return t.recordReplay(ctx, claims, probes)
}

func (t *task) recordReplay(ctx context.Context, claims []goal.Claim, probes []*probe.Admitted) (string, error) {
	// A loop replays more than once if a person pushes, or if the best candidate is restored.
	earlier, err := t.view.Read(ctx, t.paths.ReplayLog(t.goal.Loop))
	if err != nil {
		return "", err
	}
	var log strings.Builder
	fmt.Fprintf(&log, "%sReplay on %s\n", earlier[0], t.goal.Head.Commit)
	replays, held := make([]goal.Replay, len(claims)), 0
	for i, p := range probes {
		r := goal.Replay{ClaimID: claims[i].ID, Candidate: p.Candidate, Good: p.Good}
		status := goal.Replayed(p.Status, r)
		if status != p.Status {
			r.Finding = t.logged(goal.Finding{}, r.ClaimID+"-"+goal.Short(t.goal.Head.Commit), &p.Probe)
		}
		if status == goal.Verified {
			held++
		}
		fmt.Fprintf(&log, "%s: %s %s\n", r.ClaimID, status, p.Candidate)
		replays[i] = r
	}
	t.goal.RecordReplay(replays)
	if len(claims) == 0 {
		return "no probes to replay on " + goal.Short(t.goal.Head.Commit), nil
	}
	t.files[t.paths.ReplayLog(t.goal.Loop)] = []byte(log.String())
	return fmt.Sprintf("replayed %s on %s: %d held", goal.Count(len(claims), "probe"), goal.Short(t.goal.Head.Commit), held), nil
}

// logged stores a probe's execution record, and returns f citing it.
func (t *task) logged(f goal.Finding, name string, p *probe.Probe) goal.Finding {
	f.Output, f.Log = p.Output, t.paths.Loop(t.goal.Loop, "logs/"+name+".log")
	t.files[f.Log] = []byte(p.Log())
	return f
}

// block records that setup fails on the head candidate.
func (t *task) block(head probe.Subject, run workspace.Run) string {
	log := t.paths.Loop(t.goal.Loop, "setup-"+goal.Short(head.Commit)+".log")
	t.files[log] = fmt.Appendf(nil, "Setup:\n%s\n=== On %s: %s\n%s", head.Setup, head.Commit, run.Ending(), run.Output)
	t.goal.RecordFailedSetup(plain.Tail(strings.TrimSpace(plain.Visible(run.Output)+"\n"+run.Ending()), 2000), log)
	return t.goal.Blockers[0].Reason
}
