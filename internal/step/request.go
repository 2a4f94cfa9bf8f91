package step

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/role"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/workspace"
)

// maxGuideline is how much of AGENTS.md or CLAUDE.md a prompt quotes.
const maxGuideline = 64 << 10

// request prepares a role's work in a workspace.
func (t *task) request(ctx context.Context, r goal.Role, loop int, w *workspace.Workspace) (role.Request, error) {
	request := role.Request{
		Loop: loop, Place: w.Place, Harness: t.Harness, Secrets: t.Workspaces.Secrets,
		Left: t.left, Spent: t.flight.charge, Refused: t.flight.refuse, Note: t.Note,
	}
	texts, err := t.view.Read(ctx, t.paths.File(ledger.SpecFile), t.paths.File(ledger.ExpandedFile), t.paths.File(ledger.NotesFile), t.paths.Setup(t.goal.Head.Setup))
	if err != nil {
		return request, err
	}
	request.Brief = role.Brief{
		Role: r, Goal: t.goal, Spec: texts[0], Expanded: texts[1], Notes: texts[2], Setup: texts[3], FixedSetup: t.Config.Setup != "",
		Addition: strings.TrimSpace(t.Config.Roles[r.Player()].Prompt), ProbeTimeout: t.Probes.Timeout,
		Browser: t.Probes.Browser.Found(), Rubrics: t.Config.AllRubrics(), AIFeatures: t.Config.AIFeatures, Absent: w.Absent.String(),
	}
	if r != goal.Planner {
		request.Brief.Guidelines, err = t.guidelines(ctx)
	}
	switch {
	case err != nil, r == goal.Planner:
	case r == goal.Initializer:
		request.Brief.Expanded = "" // It expanded a spec that no longer stands.
		request.Brief.DesignGuide, err = DesignGuide(ctx, t.Repo, t.goal.Base.Commit, t.Config.DesignGuide)
	default:
		request.Place, err = t.showHistory(ctx, r.Player(), request.Place)
	}
	return request, err
}

func (t *task) left() goal.Spend {
	left, spent := t.goal.Budget.Left(time.Now()), t.flight.Spend()
	return goal.Spend{Tokens: left.Tokens - spent.Tokens, USD: left.USD - spent.USD}
}

// guidelines reads the repository's instructions for agents. They come from base: a candidate's
// would let the Developer write to QA.
func (t *task) guidelines(ctx context.Context) ([]role.Guideline, error) {
	names := []string{"AGENTS.md", "CLAUDE.md"}
	files, err := t.Repo.Read(ctx, t.goal.Base.Commit+":"+names[0], t.goal.Base.Commit+":"+names[1])
	var found []role.Guideline
	for i, file := range files {
		text, err := plain.Decode(file)
		if err != nil {
			t.Note(names[i] + " is left out of the prompt: " + err.Error())
		}
		text = plain.Head(strings.TrimSpace(text), maxGuideline)
		if text != "" && !slices.ContainsFunc(found, func(g role.Guideline) bool { return g.Text == text }) {
			found = append(found, role.Guideline{Name: names[i], Text: text})
		}
	}
	return found, err
}

// DesignGuide returns the text of the file that the setting design_guide names, if it names one.
func DesignGuide(ctx context.Context, repo *git.Repo, commit, file string) (string, error) {
	if file == "" {
		return "", nil
	}
	files, err := repo.Read(ctx, commit+":"+path.Clean(file))
	if err != nil {
		return "", err
	}
	text, err := plain.Decode(files[0])
	if text = strings.TrimSpace(text); err != nil || text == "" {
		return "", fmt.Errorf("design_guide is %q, and commit %s has no such text file; commit it, or remove the setting", file, goal.Short(commit))
	}
	return plain.Head(text, maxGuideline), nil
}

// showHistory adds the goal's part of the ledger to a place, read-only. QA does not get the Developer's notes.
func (t *task) showHistory(ctx context.Context, r goal.Role, place sandbox.Place) (sandbox.Place, error) {
	dir := filepath.Join(t.Workspaces.Dir, "history")
	if err := t.view.Export(ctx, t.goal.ID, dir, dir+".index"); err != nil {
		return place, err
	}
	if r == goal.QA {
		if err := os.Remove(filepath.Join(dir, ledger.NotesFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return place, err
		}
	}
	place = t.Workspaces.Box.Show(place, "PAWL_HISTORY", sandbox.Mount{Host: dir, Guest: "/pawl/history"})
	return t.Probes.ShowFolders(place, filepath.Join(place.Env["PAWL_HISTORY"], ledger.HelpersFolder)), nil
}
