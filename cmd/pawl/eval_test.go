//go:build slow

package main

import (
	"path/filepath"
	"testing"

	"github.com/pawl/pawl/internal/testtool"
)

// TestEval runs the scenarios of pawl eval. Scripted agents test the machinery, and say nothing of any arm's worth.
func TestEval(t *testing.T) {
	runScripts(t, filepath.Join(testtool.Root(), "testdata", "eval"), verbs{"pawl-root": func(w *world, _ []string) {
		testtool.Program(w.t, "node")
		w.Setenv("ROOT", testtool.Root())
	}})
}
