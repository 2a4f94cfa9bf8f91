// Package eval is pawl eval: it runs tasks under several arms, and scores each loop by tests that no agent sees.
// It also tries QA on candidates whose faults are known.
package eval

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/run"
)

// A Request says what to run, and within which limits.
type Request struct {
	Tasks, Output  string // folders
	Arms           []string
	Loops, Repeats int
	Total          goal.Spend // the dollars and tokens of all the runs together
	DryRun         bool       // only say what it could spend
}

// Run works on each task under each arm, and reports. The same request carries on where it stopped.
func Run(ctx context.Context, o run.Options, r Request) error {
	b, tasks, err := newBatch(ctx, o, r)
	if err != nil {
		return err
	}
	arms, err := loadArms(o, r.Arms, r.Loops)
	if err != nil {
		return err
	}
	for repeat := 1; repeat <= r.Repeats; repeat++ { // Outermost, so that an eval that is cut short has whole repeats.
		for _, a := range arms {
			for _, task := range tasks {
				t := &trial{task: task, arm: a, repeat: repeat, config: a.on(task), name: fmt.Sprintf("%s under %s, repeat %d", task.name, a.name, repeat)}
				t.dir = filepath.Join(b.Output, "runs", task.name, a.name, strconv.Itoa(repeat))
				if err := task.checkTests(); err != nil {
					return err
				}
				if t.Conditions, err = conditions(t.config, task.given, strconv.FormatBool(a.solo)); err != nil {
					return err
				}
				b.trials = append(b.trials, t)
			}
		}
	}
	return b.run(ctx, func() error {
		found := summarize(b.trials)
		if err := writeJSON(filepath.Join(b.Output, "results.json"), &found); err != nil {
			return err
		}
		for _, m := range metrics {
			if err := os.WriteFile(filepath.Join(b.Output, m.file), []byte(found.chart(m)), 0o644); err != nil {
				return err
			}
		}
		_, err := fmt.Fprintf(o.Out, "\n%s\nSpent in all: %s. The results and charts are in %s.\n", found.table(), b.spent(), r.Output)
		return err
	})
}

// ownMark is the content of the .gitignore in a folder that an eval has made.
const ownMark = "# Made by pawl eval.\n*\n"

// claimOutput takes a folder that is new, empty or an earlier eval's, so that no file of the user's is replaced.
func claimOutput(dir string) (io.Closer, error) {
	mark := filepath.Join(dir, ".gitignore")
	entries, _ := os.ReadDir(dir)
	if text, _ := os.ReadFile(mark); len(entries) > 0 && string(text) != ownMark {
		return nil, run.Invalid("%s holds files that pawl eval did not write; name a new folder with --output", dir)
	}
	err := os.MkdirAll(dir, 0o755)
	if err == nil && len(entries) == 0 {
		err = os.WriteFile(mark, []byte(ownMark), 0o644)
	}
	if err != nil {
		return nil, run.Invalid("cannot write the results: %w; name another folder with --output", err)
	}
	held, err := run.Lock(dir)
	if err != nil {
		return nil, fmt.Errorf("another pawl eval is using %s (%w); wait for it, or name another folder with --output", dir, err)
	}
	return held, nil
}
