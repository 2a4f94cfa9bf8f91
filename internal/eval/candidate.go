package eval

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/run"
)

// A candidate is a task's solution, as it is or with a known fault.
type candidate struct {
	task   task
	name   string
	patch  string
	breaks []string // the requirements that do not hold
}

var breaksLine = regexp.MustCompile(`(?m)^Breaks:(.*)$`)

// candidates returns the solution and then each of its faults, or nothing if the task has no solution.
func (t task) candidates() ([]candidate, error) {
	patches, err := readScripts(t.path(faultsFolder))
	switch solved := exists(t.path(solutionFolder)); {
	case err != nil:
		return nil, &run.InputError{Err: err}
	case !solved && len(patches) > 0:
		return nil, run.Invalid("the task %s has faults and no solution to put them in; add %s", t.name, t.path(solutionFolder))
	case !solved:
		return nil, nil
	}
	found := []candidate{{task: t, name: solutionFolder}}
	for _, file := range slices.Sorted(maps.Keys(patches)) {
		c := candidate{task: t, name: strings.TrimSuffix(file, ".patch"), patch: patches[file]}
		if line := breaksLine.FindStringSubmatch(c.patch); line != nil {
			c.breaks = strings.Fields(strings.ReplaceAll(line[1], ",", " "))
		}
		switch {
		case c.name == file || c.name == solutionFolder || !folderName.MatchString(c.name):
			return nil, run.Invalid("%s: call a fault NAME.patch, with a plain name other than %s", t.path(faultsFolder, file), solutionFolder)
		case len(c.breaks) == 0 || slices.ContainsFunc(c.breaks, func(id string) bool { return !t.requires(id) }):
			return nil, run.Invalid(`%s needs a line "Breaks: ID, ID" that names requirements of %s`, t.path(faultsFolder, file), specFile)
		}
		found = append(found, c)
	}
	return found, nil
}

func (c candidate) String() string { return c.task.name + "/" + c.name }

// commit puts the candidate in a repository, as one commit on the start: its history does not show the fault.
func (c candidate) commit(ctx context.Context, repo repository) (string, error) {
	commit, err := repo.commit(ctx, repo.start, c.task.path(solutionFolder), c.patch)
	if err != nil {
		return "", fmt.Errorf("making the candidate %s: %w; a fault must apply to the starting files with the solution laid over them", c, err)
	}
	_, err = repo.Text(ctx, "update-ref", "refs/heads/candidate", commit)
	return commit, err
}

// submit takes a new goal to where QA is next: a claim for each requirement, all of them planned, and the candidate frozen.
func (c candidate) submit(ctx context.Context, repo repository, e *ledger.Entry) error {
	commit, err := c.commit(ctx, repo)
	if err != nil {
		return err
	}
	g, t, paths, setup := e.Goal, c.task, ledger.Paths(e.Goal.ID), ledger.Digest(c.task.setup)
	g.Title, g.Spec = t.spec.Title, t.spec.Digest()
	g.Initialize(goal.Initialization{Size: goal.Fix, Claims: t.requirements}, setup)
	g.Begin(goal.Plan{Priorities: []goal.Priority{{Title: t.spec.Title, Claims: goal.IDs(g.Claims)}}})
	g.Freeze(goal.Candidate{Commit: commit, Setup: setup}, nil, nil)
	e.Message, e.Files = "loop 1 froze "+goal.Short(commit), git.Files{
		paths.File(ledger.SpecFile): []byte(t.spec.Text), paths.File(ledger.SetupFile): []byte(t.setup), paths.Setup(setup): []byte(t.setup),
		paths.Plan(1): ledger.Encode(&g.Plan),
	}
	return nil
}
