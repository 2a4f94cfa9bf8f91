package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pawl/pawl/internal/goal"
)

// fillers are what a model may write, from a word to far more than fits, in letters of several bytes that need escaping.
var fillers = []string{"short", strings.Repeat("é語🙂 ", 30), strings.Repeat("語|@a <b> ```\n", 500)}

// fits holds a check to GitHub's limits, and returns the labels that its summary and its text show, in order.
func fits(t *testing.T, c Check, row, heading string) (rows, headings []string) {
	t.Helper()
	for _, body := range []string{c.Summary, c.Text} {
		if len(body) > 65_535 || !utf8.ValidString(body) || strings.Count(body, "<details>") != strings.Count(body, "</details>") {
			t.Errorf("a body has %d bytes, or is cut in the middle of something: ...%s", len(body), body[max(len(body)-300, 0):])
		}
	}
	if len(c.Title) > 140 { // It is also a commit status's description.
		t.Errorf("the title is %q", c.Title)
	}
	for _, n := range c.Notes {
		if len(n.Title) > 255 || len(n.Message) > 64_000 {
			t.Errorf("the note on %s is too long", n.Path)
		}
	}
	labels := func(pattern, body string) (found []string) {
		for _, m := range regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(body, -1) {
			found = append(found, m[1])
		}
		return found
	}
	return labels(row, c.Summary), labels(heading, c.Text)
}

// leads checks that a body shows the start of want, and links to the ledger if that is not all.
func leads(t *testing.T, body string, got, want []string) {
	t.Helper()
	if len(got) == 0 || len(got) > len(want) || !slices.Equal(got, want[:len(got)]) {
		t.Errorf("it shows %v", got)
	}
	if cut := strings.Contains(body, "https://ledger/") && strings.Contains(body, "cut to fit"); cut != (len(got) < len(want)) {
		t.Errorf("it shows %d of %d claims, and says that it is cut: %v", len(got), len(want), cut)
	}
}

func TestQACheckAt500Claims(t *testing.T) {
	want := slices.Concat(slices.Repeat([]string{"regressed"}, 3), slices.Repeat([]string{"gap"}, 7), slices.Repeat([]string{"verified"}, 490))
	for _, filler := range fillers {
		p := Page{Goal: &goal.Goal{ID: "1", Issue: 1}, Probes: map[string]string{}, Ledger: "https://ledger/", Folder: "goals/1"}
		for i, status := range slices.Backward(want) {
			id := fmt.Sprint("claim-", i)
			p.Probes[id], p.Claims = filler, append(p.Claims, goal.Claim{
				ID: id, Text: filler, Status: goal.Status(status), History: []goal.Event{{}}, Control: "fails on base",
				Finding: goal.Finding{Observation: "a.go:1 " + filler, Output: filler},
			})
		}
		c := p.Check()
		rows, headings := fits(t, c, `^\| \S+ (regressed|gap|verified)`, "^### \\S+ `claim-\\d+`: (\\w+)")
		leads(t, c.Summary, rows, want)
		leads(t, c.Text, headings, want)
	}
}

func TestGuardCheckAt500Claims(t *testing.T) {
	var want []string
	for _, standing := range goal.Standings() {
		want = append(want, slices.Repeat([]string{string(standing)}, 84)...)
	}
	explained := slices.DeleteFunc(slices.Clone(want), func(s string) bool { return s == string(goal.Holding) || s == string(goal.Blocked) })
	for _, filler := range fillers {
		a := goal.Audit{Commit: strings.Repeat("a", 40), SetupOutput: filler}
		for i, standing := range slices.Backward(want) {
			a.Claims = append(a.Claims, goal.Guarded{
				Ref: goal.Ref{Goal: "1", Claim: fmt.Sprint("claim-", i)}, Claim: goal.Claim{Text: filler}, Standing: goal.Standing(standing), Probe: filler, Output: "a.go:1 " + filler,
			})
		}
		c := Guard(a, "https://ledger/", true)
		rows, headings := fits(t, c, "^\\| (\\w+) \\| `1/", "^### `1/claim-\\d+`: (\\w+)")
		leads(t, c.Summary, rows, want)
		leads(t, c.Text, headings, explained)
	}
}

func TestNotesFindLines(t *testing.T) {
	for text, want := range map[string]string{
		"see `src/a.go`:12":                      "src/a.go:12",
		`File "/pawl/work/app/b.py", line 7`:     "app/b.py:7",
		"at add (file:///pawl/work/c.mjs:30:11)": "c.mjs:30",
	} {
		if found := notes("", text); len(found) != 1 || fmt.Sprint(found[0].Path, ":", found[0].Line) != want {
			t.Errorf("%s gives %v, want %s", text, found, want)
		}
	}
}
