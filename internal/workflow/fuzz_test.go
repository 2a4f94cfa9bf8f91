package workflow

import (
	"slices"
	"strings"
	"testing"
)

const exposing = "on: push\njobs: {a: {steps: [{uses: actions/checkout@v5}, {run: 'echo ${{ secrets.A }}'}]}}\n"

// FuzzExposures holds that no file stops the survey, hides what another exposes, or puts a line of its own in the report.
func FuzzExposures(f *testing.F) {
	for _, seed := range []string{exposing, "on: {push: {branches: ['[']}}", "a: &a [*a]", "jobs: {a: ~}\non: [push]", "<<: *x", "1: a", "? [a]\n: b", "on: push\njobs: {a: {uses: ./.github/workflows/a.yml}}"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		found := Exposures(map[string][]byte{"a.yml": data, "b.yml": []byte(exposing)}, "pawl/goal-1", "main")
		if !slices.Contains(found, "b.yml reads the secret A") || strings.Contains(strings.Join(found, ""), "\n") {
			t.Errorf("%q gives %q", data, found)
		}
	})
}

func TestSmallFileCannotTakeForEver(t *testing.T) {
	calls, aliases := "on: push\njobs:\n", "a: &a [x, x]\n"
	for _, name := range "bcdefghijklmnopqrstuvwxyz" {
		calls += "  " + string(name) + ": {uses: ./.github/workflows/a.yml}\n"
		aliases += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 9) + "x]\n"
	}
	for text, want := range map[string]int{calls: 0, aliases: 1, strings.Repeat("[", 100_000): 1} {
		if got := Exposures(map[string][]byte{"a.yml": []byte(text)}, "pawl/goal-1", "main"); len(got) != want {
			t.Errorf("%.20q gives %q", text, got)
		}
	}
}
