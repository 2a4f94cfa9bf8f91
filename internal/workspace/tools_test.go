//go:build slow

package workspace

import (
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testtool"
)

func TestProbeBuildsOnTheCacheThatSetupFilled(t *testing.T) {
	testtool.Program(t, "go")
	inEach(t, isolating, func(t *testing.T, w *world) {
		p := w.prepare(w.commit(files{"go.mod": "module a\n", "main.go": "package main\n\nfunc main() { println(6 * 7) }\n"}), "go build -o /dev/null .")
		if out := w.probe(p, "go build -x -o a . && ./a"); strings.Contains(out, "/compile ") || !strings.HasSuffix(out, "42") {
			t.Errorf("the probe compiled again, or failed:\n%s", out)
		}
	})
}
