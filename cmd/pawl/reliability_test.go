//go:build slow

package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/ledger"
)

var (
	full = flag.Bool("full", false, "run the tests of docs/reliability.md at their full size")
	seed = flag.Uint64("seed", 1, "choose other crash points, moments and faults")
)

func random(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(*seed, stream)) }

// sized returns the size for CI or, with -full, the whole one.
func sized[T any](small, whole T) T {
	if *full {
		return whole
	}
	return small
}

// runWritten runs scenarios that a test has written, by name, and waits for them all.
func runWritten(t *testing.T, group string, scenarios map[string]string, more verbs) {
	dir := t.TempDir()
	for name, text := range scenarios {
		if err := os.WriteFile(filepath.Join(dir, name+".txtar"), []byte(text+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if t.Run(group, func(t *testing.T) { runScripts(t, dir, more) }); t.Failed() {
		t.FailNow()
	}
}

func (w *world) runGoals() int {
	return w.run(strings.Fields("pawl run --repo acme/app --config pawl.yml"))
}

// remote opens the stand-in's repository.
func (w *world) remote() *git.Repo { return must(git.Bare(w.t.Context(), w.env, w.github.repo.GitDir)) }

func (w *world) git(args ...string) string { return must(w.remote().Text(w.t.Context(), args...)) }

// incidental matches what differs between two undisturbed runs: commit ids and digests, times, durations and the port.
var incidental = regexp.MustCompile(`\b[0-9a-f]{40}\b|\b[0-9a-f]{12}\b|\b[0-9a-f]{7}\b|\d{4}-\d\d-\d\d(T[\d:]+Z)?|\b[\d.]+ ?m?s\b|127\.0\.0\.1:\d+`)

// outcome is all that a run has left: what happened in which order, how everything reads now, and the ledger with its history.
func (w *world) outcome() string {
	var out strings.Builder
	for _, e := range w.github.repo.Timeline() {
		fmt.Fprintln(&out, e)
	}
	for _, i := range w.github.repo.Issues() {
		fmt.Fprintln(&out, i.Number, i.State, i.StateReason, i.Parent, i.Pull, i.Title, i.Body, i.Comments)
	}
	fmt.Fprintln(&out, w.github.repo.Checks(), w.github.repo.Statuses())
	fmt.Fprintln(&out, w.git("log", "--format=%s", "--patch", "pawl/goal-1"))
	fmt.Fprintln(&out, w.git("for-each-ref", "--format=%(refname)"))
	fmt.Fprintln(&out, w.git("log", "--format=%s", ledger.Branch))
	fmt.Fprintln(&out, w.git("grep", "-e", "", ledger.Branch))
	return incidental.ReplaceAllString(out.String(), "_")
}

// same fails the scenario, with the difference, unless it has left the outcome wanted.
func (w *world) same(want string) {
	if got := w.outcome(); got != want {
		w.write("want", want, 0o644)
		w.write("got", got, 0o644)
		_ = w.Exec("diff", "-U2", "want", "got")
		w.Fatalf("the outcome is not that of an undisturbed run")
	}
}
