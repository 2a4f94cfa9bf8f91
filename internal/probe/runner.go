package probe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pawl/pawl/internal/browser"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/workspace"
)

// The variables that name a probe's two folders.
const (
	helpersVariable  = "PAWL_HELPERS"
	capturesVariable = "PAWL_CAPTURES"
)

// What one run of a probe may capture.
const (
	MaxCapture  = 1 << 20
	maxCaptures = 5
)

// A Runner runs the probes of one repository.
type Runner struct {
	Workspaces *workspace.Manager
	Browser    browser.Browser
	Timeout    time.Duration
}

// A job is a probe to run on some subjects, and where the outcome goes.
type job struct {
	probe *Probe
	on    []Subject
	into  *goal.Outcomes
}

// round gives one outcome to each item that wants a job: a pass if its probe passes on any of its subjects, which
// are tried in order. A subject whose setup fails is left out, so a probe with no other gets no outcome.
func round[T any](ctx context.Context, r *Runner, items []*T, want func(*T) (job, bool)) error {
	var jobs []job
	for _, item := range items {
		if j, ok := want(item); ok {
			jobs = append(jobs, j)
		}
	}
	outcomes := make([]goal.Outcome, len(jobs))
	for {
		first := slices.IndexFunc(jobs, func(j job) bool { return len(j.on) > 0 })
		if first < 0 {
			break
		}
		if err := r.runOn(ctx, jobs[first].on[0], jobs, outcomes); err != nil {
			return err
		}
	}
	for i, j := range jobs {
		if outcomes[i] != "" {
			*j.into = append(*j.into, outcomes[i])
		}
	}
	return nil
}

// runOn runs, side by side, the jobs whose next subject is on, and takes that subject off their lists.
func (r *Runner) runOn(ctx context.Context, on Subject, jobs []job, outcomes []goal.Outcome) error {
	fresh, usable := r.Workspaces.Empty, true
	if on.Commit != "" {
		prepared, err := r.Workspaces.Prepare(ctx, on.Commit, on.Setup)
		if err != nil {
			return err
		}
		fresh, usable = func() (*workspace.Workspace, error) { return r.Workspaces.Copy(prepared) }, prepared.Setup.OK() || on.Control
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.width())
	for i := range jobs {
		j := &jobs[i]
		if len(j.on) == 0 || j.on[0] != on {
			continue
		}
		if j.on = j.on[1:]; !usable {
			continue
		}
		group.Go(func() error {
			w, err := fresh()
			if err != nil {
				return err
			}
			defer w.Close()
			if outcomes[i], err = r.run(ctx, j.probe, on, w.Place); outcomes[i] == goal.Passed {
				j.on = nil
			}
			return err
		})
	}
	return group.Wait()
}

// width is how many probes run at once. Most spend their time waiting, but each copy that is not an overlay
// costs disk, and without a sandbox they would fight over ports.
func (r *Runner) width() int {
	switch box := r.Workspaces.Box; {
	case box.Overlays():
		return min(4*runtime.NumCPU(), 32)
	case box.Isolated():
		return min(2*runtime.NumCPU(), 8)
	}
	return 1
}

func (r *Runner) run(ctx context.Context, p *Probe, on Subject, place sandbox.Place) (goal.Outcome, error) {
	if slices.ContainsFunc(p.sources(), browser.Wanted) {
		if place = r.Browser.Show(place); !r.Browser.Found() {
			return "", browser.ErrMissing
		}
	}
	dir, err := os.MkdirTemp(r.Workspaces.Dir, "probe")
	if err != nil {
		return "", err
	}
	defer func() { _ = workspace.RemoveAll(dir) }()
	helpers := sandbox.Mount{Host: filepath.Join(dir, "helpers"), Guest: "/pawl/helpers"}
	captures := sandbox.Mount{Host: filepath.Join(dir, "captures"), Guest: "/pawl/captures", Access: sandbox.Writable}
	err = errors.Join(os.Mkdir(helpers.Host, 0o755), os.Mkdir(captures.Host, 0o755))
	for name, content := range p.Helpers {
		err = errors.Join(err, os.WriteFile(filepath.Join(helpers.Host, name), []byte(content), 0o755))
	}
	if err != nil {
		return "", err
	}
	box := r.Workspaces.Box
	place = box.Show(box.Show(place, helpersVariable, helpers), capturesVariable, captures)
	run, err := r.Workspaces.RunScript(ctx, sandbox.Command{Place: place}, p.Script, r.Timeout)
	files, dropped := collect(captures.Host)
	outcome := p.record(on, run, files)
	if len(dropped) > 0 {
		p.log = fmt.Appendf(p.log, "\nNot captured: %.100q. A run keeps %d plain files of up to %d MB each.\n", dropped[:min(len(dropped), 10)], maxCaptures, MaxCapture>>20)
	}
	return outcome, err
}

// collect reads the first few files that a probe left, and says which it passed over.
func collect(dir string) (files map[string][]byte, dropped []string) {
	files = map[string][]byte{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if len(files) == maxCaptures {
			dropped = append(dropped, entry.Name())
		} else if data, err := workspace.ReadIn(dir, entry.Name(), MaxCapture); err != nil {
			dropped = append(dropped, entry.Name())
		} else if len(data) > 0 {
			files[entry.Name()] = data
		}
	}
	return files, dropped
}

// ShowFolders gives a role the variables that probes use, so that it can run one. helpers is a path in its sandbox.
func (r *Runner) ShowFolders(place sandbox.Place, helpers string) sandbox.Place {
	place.Env = place.Env.With(map[string]string{helpersVariable: helpers, capturesVariable: place.Env["HOME"]})
	return r.Browser.Show(place)
}

// CaptureInWorkspace has the probes that QA tries leave their files where its records can cite them.
func CaptureInWorkspace(place sandbox.Place) sandbox.Place {
	place.Env = place.Env.With(map[string]string{capturesVariable: place.Dir})
	return place
}
