package eval

import (
	"regexp"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/goal"
)

// ended returns a scored run of a task with four tests, of which "c" passes from the start and "extra" has no requirement.
func ended(name string, repeat int, loops ...stage) *trial {
	t := &trial{arm: arm{name: "loop"}, repeat: repeat, task: task{
		name: name, requirements: []goal.NewClaim{{ID: "a"}, {ID: "c"}}, tests: map[string]string{"a.sh": "", "a.more.sh": "", "c.sh": "", "extra.sh": ""},
	}}
	t.record = record{Ending: "over", Scored: t.testsDigest(), Start: stage{Failed: []string{"a.sh", "a.more.sh", "extra.sh"}}, Loops: loops, End: loops[len(loops)-1]}
	return t
}

func after(millions int64, verified, failed string) stage {
	return stage{Spent: goal.Spend{Tokens: millions * 1e6, USD: float64(millions)}, Verified: strings.Fields(verified), Failed: strings.Fields(failed)}
}

func TestFigures(t *testing.T) {
	unfinished, unpriced := ended("y", 2, after(9, "", "")), after(1, "", "")
	unfinished.Ending, unpriced.Spent.Unpriced = "", true
	for name, c := range map[string]struct {
		trials []*trial
		rows   []string
	}{
		"two failing tests make one false claim, and points leave out the start's score": {
			[]*trial{ended("x", 1, after(5, "a c other", "a.sh a.more.sh"))}, []string{"loop|1|1|50|5000000|$5.00|5|1 of 2"},
		},
		"with no claim that a test is about, false claims are unknown": {
			[]*trial{ended("x", 1, after(1, "extra", "extra.sh"))}, []string{"loop|1|1|75|1000000|$1.00|50|unknown"},
		},
		"a task that ended early stays as it ended": {
			[]*trial{ended("x", 1, after(1, "a", "")), ended("y", 1, after(1, "", "a.sh a.more.sh"), after(4, "a", "a.sh"))},
			[]string{"loop|1|1|75|1000000|$1.00|50|0 of 1", "loop|1|2|87.5|2500000|$2.50|25|1 of 2"},
		},
		"a repeat counts only when all its tasks have finished": {
			[]*trial{ended("x", 1, after(1, "", "")), ended("y", 1, after(1, "", "")), ended("x", 2, after(9, "", "c.sh")), unfinished},
			[]string{"loop|1|1|100|1000000|$1.00|75|0 of 0"},
		},
		"one unknown cost makes the mean unknown": {
			[]*trial{ended("x", 1, unpriced), ended("x", 2, after(1, "", "c.sh"))}, []string{"loop|2|1|87.5 (75 to 100)|1000000|unknown|62.5 (50 to 75)|0 of 0"},
		},
	} {
		table := regexp.MustCompile("  +").ReplaceAllString(summarize(c.trials).table(), "|")
		if want := "VERIFIED\n" + strings.Join(c.rows, "\n") + "\n\n"; !strings.Contains(table, want) {
			t.Errorf("%s: got\n%s\nwant\n%s", name, table, want)
		}
	}
}
