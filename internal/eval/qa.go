package eval

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/run"
)

// QA has the engine's QA step judge each task's solution and each of its faults, and lists where it differs from what is known.
// Runs are kept by their conditions, so a changed prompt is tried afresh and an unchanged one costs nothing.
func QA(ctx context.Context, o run.Options, r Request) error {
	r.Loops = 1
	b, tasks, err := newBatch(ctx, o, r)
	if err != nil {
		return err
	}
	a, err := loadArm(o, "loop", r.Loops)
	if err != nil {
		return err
	}
	for _, task := range tasks {
		if err := b.addCandidates(ctx, task, a); err != nil {
			return err
		}
	}
	if len(b.trials) == 0 {
		return run.Invalid("no task in %s has a folder %s, so there is nothing for QA to judge", r.Tasks, solutionFolder)
	}
	return b.run(ctx, func() error {
		var found comparison
		for _, t := range b.trials {
			if !t.complete() {
				continue
			}
			view, err := run.Ledger(context.WithoutCancel(ctx), o, filepath.Join(t.dir, repoFolder), "")
			if err != nil {
				return err
			}
			found.add(t, view.Goal(goalID))
		}
		_, err := fmt.Fprintf(o.Out, "\n%s\nSpent in all: %s. Each run's ledger is under %s.\n", found, b.spent(), filepath.Join(r.Output, "qa"))
		return err
	})
}

func (b *batch) addCandidates(ctx context.Context, task task, a arm) error {
	candidates, err := task.candidates()
	if err != nil || len(candidates) == 0 {
		return err
	}
	if len(task.requirements) == 0 {
		return run.Invalid("%s lists no requirement for QA to judge; write each as \"- `id`: what must hold\"", task.path(specFile))
	}
	err = inScratch(ctx, b.Options, task, func(repo repository) error {
		for _, c := range candidates {
			if _, err := c.commit(ctx, repo); err != nil {
				return &run.InputError{Err: err}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	solution, err := digestFolder(task.path(solutionFolder))
	for _, c := range candidates {
		for repeat := 1; repeat <= b.Repeats && err == nil; repeat++ {
			t := &trial{task: task, arm: a, repeat: repeat, config: a.on(task), candidate: &c, name: fmt.Sprintf("QA on %s, repeat %d", c, repeat)}
			t.Conditions, err = conditions(t.config, task.given, solution, c.patch)
			t.dir = filepath.Join(b.Output, "qa", task.name, c.name, t.Conditions, strconv.Itoa(repeat))
			b.trials = append(b.trials, t)
		}
	}
	return err
}

// verdict returns QA's last word on a claim.
func verdict(c goal.Claim) string {
	switch {
	case c.Status == goal.Verified, strings.HasPrefix(c.Finding.Observation, goal.RefusedEvidence):
		return "verified"
	case c.Status == goal.Parked:
		return "uncheckable"
	case c.Status == goal.Untested:
		return "no record"
	}
	return "gap"
}

// A comparison sets QA's verdicts, and what Pawl made of them, against the known answers.
type comparison struct {
	rows                     [][]string
	faults, missed, admitted int // requirements that are broken; that QA called verified; that Pawl admitted
	sound, doubted, refused  int // requirements that hold; that QA did not call verified; whose probe Pawl refused
	found                    int // broken requirements that QA called a gap
}

func (c *comparison) add(t *trial, g *goal.Goal) {
	for _, claim := range g.Claims {
		known, said, admitted := "holds", verdict(claim), claim.Status == goal.Verified
		agrees := admitted
		switch {
		case claim.FromQA:
			known = "not known" // Only a gap is news.
		case slices.Contains(t.candidate.breaks, claim.ID):
			known, agrees = "broken", said == "gap"
			c.faults, c.found, c.missed, c.admitted = c.faults+1, c.found+count(agrees), c.missed+count(said == "verified"), c.admitted+count(admitted)
		default:
			c.sound, c.doubted, c.refused = c.sound+1, c.doubted+count(said != "verified"), c.refused+count(said == "verified" && !admitted)
		}
		if !agrees {
			seen := claim.Finding.Observation
			if g.SetupFails() {
				seen = "QA was not called, since setup fails on this candidate."
			} else if len(g.Loops) == 0 {
				seen = "QA did not finish: " + t.Ending
			}
			c.rows = append(c.rows, []string{t.candidate.String(), strconv.Itoa(t.repeat), claim.ID, known, said, string(claim.Status), plain.Log(plain.Clip(seen, 200))})
		}
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (c comparison) String() string {
	var differences string
	if len(c.rows) > 0 {
		differences = columns(append([][]string{{"CANDIDATE", "REPEAT", "CLAIM", "KNOWN", "QA", "PAWL", "OBSERVATION"}}, c.rows...)) + "\n"
	}
	return differences + fmt.Sprintf("Of %s: QA found %d and called %d verified, and Pawl admitted %d.\nOf %s: QA did not verify %d, and Pawl refused the evidence for %d more.\n",
		goal.Count(c.faults, "broken claim"), c.found, c.missed, c.admitted, goal.Count(c.sound, "sound claim"), c.doubted, c.refused)
}
