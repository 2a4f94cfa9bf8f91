package eval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/probe"
	"github.com/pawl/pawl/internal/run"
)

// Check tests the tasks themselves, with no model: some hidden test must fail on the start, none on the solution,
// and on each fault those of just the requirements that it says it breaks.
func Check(ctx context.Context, o run.Options, dir string) error {
	tasks, err := loadTasks(dir)
	if err != nil {
		return err
	}
	a, err := loadArm(o, "loop", 1)
	if err != nil {
		return err
	}
	sound := true
	for _, t := range tasks {
		candidates, err := t.candidates()
		if err := errors.Join(err, t.checkTests()); err != nil {
			return err
		}
		err = inScratch(ctx, o, t, func(repo repository) error {
			bench, err := o.OpenBench(ctx, repo.Dir, a.on(t), t.paths)
			if err != nil {
				return err
			}
			defer bench.Close(ctx, true)
			for _, c := range append([]candidate{{task: t}}, candidates...) {
				line, ok, err := c.check(ctx, bench, repo)
				if err != nil {
					return err
				}
				sound = sound && ok
				fmt.Fprintln(o.Out, plain.Log(line))
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if !sound {
		return errors.New("the lines marked WRONG would make the results wrong; mend those tasks")
	}
	return nil
}

// check says how the hidden tests do on a candidate or, for one with no name, on the start.
func (c candidate) check(ctx context.Context, bench *run.Bench, repo repository) (line string, ok bool, err error) {
	commit, start := repo.start, c.name == ""
	if start {
		c.name = startFolder
	} else if commit, err = c.commit(ctx, repo); err != nil {
		return "", false, &run.InputError{Err: err}
	}
	failed, err := failing(ctx, bench, c.task, commit)
	line = fmt.Sprintf("%s fails %d of %d hidden tests", c, len(failed), len(c.task.tests))
	broken := c.task.covered(names(failed))
	switch {
	case start && len(failed) == 0:
		return line + ". WRONG: there is nothing to gain", false, err
	case !start && c.patch == "" && len(failed) > 0:
		return fmt.Sprintf("%s. WRONG: %s must pass. %s printed:\n%s", line, strings.Join(names(failed), ", "), failed[0].Name, failed[0].Output), false, err
	case c.patch != "" && !slices.Equal(slices.Sorted(slices.Values(broken)), slices.Sorted(slices.Values(c.breaks))):
		return fmt.Sprintf("%s. WRONG: it says that it breaks %v, and the tests say %v", line, c.breaks, broken), false, err
	}
	return line, true, err
}

// inScratch gives use a repository of the task's, and then removes it.
func inScratch(ctx context.Context, o run.Options, t task, use func(repository) error) error {
	dir, err := os.MkdirTemp("", "pawl-eval")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	repo, err := openRepository(ctx, o.Env, dir, t)
	if err != nil {
		return err
	}
	return use(repo)
}

// failing returns the hidden tests that do not pass on a commit.
func failing(ctx context.Context, bench *run.Bench, t task, commit string) ([]*probe.Test, error) {
	tests := t.hiddenTests()
	err := bench.Test(ctx, commit, tests)
	return slices.DeleteFunc(tests, (*probe.Test).Passed), err
}

func names(tests []*probe.Test) (names []string) {
	for _, t := range tests {
		names = append(names, t.Name)
	}
	return names
}
