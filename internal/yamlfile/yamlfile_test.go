package yamlfile

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// numbered repeats a line, with a new number in place of each N.
func numbered(line string, n int) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.ReplaceAll(line, "N", fmt.Sprint(i)))
	}
	return text.String()
}

func TestCostlyShapeIsRefusedCheaply(t *testing.T) {
	var stairs string
	for i := range 100 {
		stairs += strings.Repeat(" ", i) + "a:\n"
	}
	long, list := strings.Repeat("k", 100_000), strings.Repeat("- a\n", 10_000)
	for text, want := range map[string]string{
		numbered("kN: 1\n", 25_000):                  "line 1001, it has more than 1000 keys",
		numbered("kN:\n- a: |\n    b\n", 5000):       "more than 1000 keys",
		numbered("&aN k: [a]\n", 5000):               "more than 1000 keys",
		"[\n" + numbered("kN: 1\n", 10_000) + "]":    "more than 1000 keys",
		long + ":\n" + list:                          "longer than 500 bytes",
		"? " + long + "\n:\n" + list:                 `starts with "?"`,
		strings.Repeat("---\na\n", 20_000):           "several YAML documents",
		stairs:                                       "more than 40 levels",
		strings.Repeat("- a\n", 60_000):              "more than 50000 keys, values and marks",
		"a: &a\n" + list + "b: [*a, *a, *a, *a, *a]": "aliases expand",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Parse(text)
		runtime.ReadMemStats(&after)
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; err == nil || !strings.Contains(err.Error(), want) || used > 100 {
			t.Errorf("%.30q takes %d MB and gives %v, want %q", text, used, err, want)
		}
	}
}

func TestLargeFileOfAUsualShapeIsRead(t *testing.T) {
	const job = "  jobN:\n    needs: [a, b]\n    steps:\n    - run: |\n        make\n      env: {A: b}\n"
	if root, err := Parse("jobs:\n" + numbered(job, maxKeys)); root == nil {
		t.Error(err)
	}
}
