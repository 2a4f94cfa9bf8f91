package step

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/pawl/pawl/internal/browser"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/probe"
	"github.com/pawl/pawl/internal/role"
	"github.com/pawl/pawl/internal/workspace"
)

// An examination is QA's work on one candidate, over all its answers.
type examination struct {
	*task
	controls   *probe.Controls
	workspace  *workspace.Workspace
	review     goal.Review
	helpers    map[string]string
	fixed      map[string]string           // the helpers that a kept probe may rely on
	applicants map[string]*probe.Applicant // the latest for each claim
	tried      map[string]*probe.Applicant // by claim, kind and script: a refused probe gets no second draw
}

func (t *task) qa(ctx context.Context) (string, error) {
	controls, prepared, err := t.prepareHead(ctx)
	if err != nil {
		return "", err
	}
	if !prepared.Setup.OK() { // It worked for the replay, in another run.
		return t.block(controls.Candidate, prepared.Setup), nil
	}
	e := &examination{task: t, controls: controls, applicants: map[string]*probe.Applicant{}, tried: map[string]*probe.Applicant{}}
	if e.fixed, err = t.view.Helpers(ctx, t.goal.ID); err != nil {
		return "", err
	}
	e.helpers = maps.Clone(e.fixed)
	if e.workspace, err = t.Workspaces.LastingCopy(prepared); err != nil {
		return "", err
	}
	defer e.workspace.Close()
	request, err := t.request(ctx, goal.QA, t.goal.Loop, e.workspace)
	if err != nil {
		return "", err
	}
	request.Place = probe.CaptureInWorkspace(request.Place)
	request.MCP = t.Probes.Browser.Servers(filepath.Join(request.Place.Dir, ".browser"))
	_, err = role.Ask(ctx, request, func(a goal.Report) (goal.Objections, error) { return e.examine(ctx, a) })
	// If an earlier answer was sound, what it proved stands though the last was not.
	if _, refused := errors.AsType[*role.RefusedError](err); err != nil && (!refused || len(e.review.Verdicts) == 0) {
		return "", err
	}
	return e.conclude(), nil
}

// examine tests what one of QA's answers says.
func (e *examination) examine(ctx context.Context, a goal.Report) (goal.Objections, error) {
	verdicts, objections := e.goal.Examine(a)
	if objections = append(objections, e.takeHelpers(a.Helpers)...); len(objections) > 0 {
		return objections, nil
	}
	fresh := map[goal.Candidate][]string{} // claim ids by base
	for i := range verdicts {
		v := &verdicts[i]
		if v.Record.Probe = workspace.Script(v.Record.Probe); v.Kind == goal.Judged {
			v.Record.Probe = ""
		}
		if browser.Wanted(v.Record.Probe) && !e.Probes.Browser.Found() {
			return goal.Objections{{Reason: fmt.Sprintf("the probe for %q needs a browser, and there is none; check the claim another way, or call it uncheckable", v.Record.ClaimID)}}, nil
		}
		key := fmt.Sprint(v.Record.ClaimID, v.Kind, v.Claimed, v.Record.Probe, e.helpers)
		if e.tried[key] == nil {
			e.tried[key] = &probe.Applicant{Probe: probe.Probe{Script: v.Record.Probe, Helpers: e.helpers}, Kind: v.Kind, Gap: !v.Claimed}
			base := e.goal.BaseOf(v.Record.ClaimID)
			fresh[base] = append(fresh[base], v.Record.ClaimID)
		}
		e.applicants[v.Record.ClaimID] = e.tried[key]
		objections = append(objections, e.capture(v)...)
	}
	e.review.Add(verdicts, a.Handoff)
	err := e.try(ctx, fresh)
	if e.update(); err == nil && e.goal.WouldSettle(e.review) {
		err = e.Probes.Confirm(ctx, slices.Collect(maps.Values(e.applicants)), e.controls.Candidate)
		e.update()
	}
	return append(objections, e.goal.CheckReview(e.review)...), err
}

// update gives each verdict what has been seen of its probe.
func (e *examination) update() {
	for i := range e.review.Verdicts {
		v := &e.review.Verdicts[i]
		a := e.applicants[v.Record.ClaimID]
		v.Trial, v.Finding.Output, v.Finding.Reproduction = a.Trial, a.Output, a.Trial.Candidate.Fails()
		if (v.Claimed && v.Refusal() == "" || !v.Claimed && v.Finding.Reproduction) && a.UsesHelpers() {
			maps.Copy(e.fixed, a.Helpers)
		}
	}
}

func (e *examination) takeHelpers(helpers []goal.Helper) (o goal.Objections) {
	e.helpers = maps.Clone(e.helpers) // Probes already tried keep the ones that they were tried with.
	for _, h := range helpers {
		if old, ok := e.fixed[h.Name]; ok && old != workspace.Script(h.Content) {
			o = append(o, goal.Objection{Reason: fmt.Sprintf("kept probes rely on the helper %q, so it cannot change; give yours another name", h.Name)})
		} else {
			e.helpers[h.Name] = workspace.Script(h.Content)
		}
	}
	return o
}

// capture copies the files that a record cites into the ledger.
func (e *examination) capture(v *goal.Verdict) (o goal.Objections) {
	for _, name := range v.Record.Files {
		data, err := e.workspace.Read(name, probe.MaxCapture)
		if err == nil {
			v.Finding, err = e.recorder.Capture(v.Finding, v.Record.ClaimID, name, data)
		}
		if err != nil {
			o = append(o, goal.Objection{Soft: true, Reason: fmt.Sprintf("the record for %q cites %q, which cannot be kept: %v", v.Record.ClaimID, name, err)})
		}
	}
	return o
}

func (e *examination) conclude() string {
	for i := range e.review.Verdicts {
		if v := &e.review.Verdicts[i]; v.Record.Probe != "" {
			v.Finding = e.recorder.Keep(v.Finding, v.Record.ClaimID, &e.applicants[v.Record.ClaimID].Probe)
		}
	}
	for name, content := range e.fixed {
		e.files[e.paths.Helper(name)] = []byte(content)
	}
	return e.task.conclude(e.review)
}
