package step

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/gosimple/slug"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/probe"
	"github.com/pawl/pawl/internal/role"
	"github.com/pawl/pawl/internal/workspace"
)

// What QA's captured files may add to the ledger.
const (
	maxCapture  = 1 << 20
	maxCaptures = 20 << 20 // in one loop
)

// An examination is QA's work on one candidate, over all its answers.
type examination struct {
	*task
	head, base probe.Subject
	workspace  *workspace.Workspace
	review     goal.Review
	captured   int
}

func (t *task) qa(ctx context.Context) (string, error) {
	head, prepared, err := t.prepareHead(ctx)
	if err != nil {
		return "", err
	}
	if !prepared.Setup.OK() { // It worked for the replay, in another run.
		return t.block(head, prepared.Setup), nil
	}
	e := &examination{task: t, head: head}
	if e.base, err = t.subject(ctx, "base", t.goal.Base); err != nil {
		return "", err
	}
	if e.workspace, err = t.Workspaces.LastingCopy(prepared); err != nil {
		return "", err
	}
	defer e.workspace.Close()
	request, err := t.request(ctx, goal.QA, t.goal.Loop, e.workspace)
	if err != nil {
		return "", err
	}
	_, err = role.Ask(ctx, request, func(a goal.Report) (goal.Objections, error) { return e.examine(ctx, a) })
	// If an earlier answer was sound, what it proved stands though the last was not.
	if refused := (*role.RefusedError)(nil); err != nil && (!errors.As(err, &refused) || len(e.review.Verdicts) == 0) {
		return "", err
	}
	return t.conclude(e.review), nil
}

// examine tests what one of QA's answers says.
func (e *examination) examine(ctx context.Context, a goal.Report) (goal.Objections, error) {
	verdicts, objections := e.goal.Examine(a)
	if len(objections) > 0 {
		return objections, nil
	}
	applicants := make([]*probe.Applicant, len(verdicts))
	for i, v := range verdicts {
		applicants[i] = &probe.Applicant{Kind: v.Kind, Gap: !v.Claimed}
		if v.Kind != goal.Judged {
			applicants[i].Script = workspace.Script(v.Record.Probe)
		}
	}
	if err := e.probes.Try(ctx, applicants, e.head, e.base); err != nil {
		return nil, err
	}
	for i, applicant := range applicants {
		v := &verdicts[i]
		v.Trial, v.Record.Probe = applicant.Trial, applicant.Script
		v.Finding.Reproduction = applicant.Trial.Candidate.Fails()
		if applicant.Script != "" {
			v.Finding = e.logged(v.Finding, v.Record.ClaimID, &applicant.Probe)
		}
		objections = append(objections, e.capture(v)...)
	}
	e.review.Add(verdicts, a.Handoff)
	return append(objections, e.goal.CheckReview(e.review)...), nil
}

// capture copies the files that a record cites into the ledger.
func (e *examination) capture(v *goal.Verdict) (o goal.Objections) {
	for i, name := range v.Record.Files {
		data, err := e.workspace.Read(name, maxCapture)
		if e.captured += len(data); err == nil && e.captured > maxCaptures {
			err = fmt.Errorf("a loop keeps %d MB of files at most", maxCaptures>>20)
		}
		if err != nil {
			o = append(o, goal.Objection{Soft: true, Reason: fmt.Sprintf("the record for %q cites %q, which cannot be kept: %v", v.Record.ClaimID, name, err)})
			continue
		}
		stored := fmt.Sprintf("captures/%s-%d", v.Record.ClaimID, i+1)
		if extension := slug.Make(path.Ext(name)); extension != "" && len(extension) <= 8 {
			stored += "." + extension
		}
		stored = e.paths.Loop(e.goal.Loop, stored)
		e.files[stored] = []byte(e.Workspaces.Secrets.Redact(string(data)))
		v.Finding.Files = append(v.Finding.Files, stored)
	}
	return o
}

func (t *task) conclude(review goal.Review) string {
	admitted := t.goal.Conclude(review)
	for _, v := range review.Verdicts {
		id, script := v.Record.ClaimID, []byte(v.Record.Probe)
		switch c := t.goal.Claim(id); {
		case admitted[id]:
			t.files[t.paths.Probe(id)], t.files[t.paths.Reproduction(id)] = script, nil
		case !c.Bound():
			if t.files[t.paths.Probe(id)], t.files[t.paths.Reproduction(id)] = nil, nil; v.Finding.Reproduction {
				t.files[t.paths.Reproduction(id)] = script
			}
		}
	}
	evidence := t.goal.Evidence(t.paths.ReplayLog(t.goal.Loop))
	t.files[t.paths.Evidence(t.goal.Loop)] = ledger.Encode(&evidence)
	return fmt.Sprintf("loop %d ended with %s", t.goal.Loop, t.goal.Tally())
}
