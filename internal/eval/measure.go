package eval

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
)

// A number is NaN if it is not known. JSON then has null, and never zero.
type number float64

var unknown = number(math.NaN())

func (n number) known() bool { return !math.IsNaN(float64(n)) }

func (n number) MarshalJSON() ([]byte, error) {
	if !n.known() {
		return []byte("null"), nil
	}
	return json.Marshal(math.Round(float64(n)*1e6) / 1e6)
}

// figures are what is reported of a loop: of one run as numbers, and of an arm's repeats as spreads.
type figures[T number | spread] struct {
	Score    T `json:"score"`
	Tokens   T `json:"tokens"`
	USD      T `json:"usd"`
	Points   T `json:"points_per_million_tokens"`
	Verified T `json:"verified_claims"`
	Checked  T `json:"checked_claims"` // those of the verified that a hidden test is about
	False    T `json:"falsely_verified_claims"`
}

func (f *figures[T]) all() []*T {
	return []*T{&f.Score, &f.Tokens, &f.USD, &f.Points, &f.Verified, &f.Checked, &f.False}
}

// A measure is one run after a loop.
type measure struct {
	figures[number]
	Commit      string   `json:"commit"`
	FailedTests []string `json:"failed_tests,omitempty"`
	FalseClaims []string `json:"false_claims,omitempty"`
	gain        number   // in score, over the start
}

func (t *trial) measure(s stage) measure {
	score := func(s stage) number { return 100 * number(len(t.task.tests)-len(s.Failed)) / number(len(t.task.tests)) }
	verified := func(tests []string) []string {
		return slices.DeleteFunc(t.task.covered(tests), func(id string) bool { return !slices.Contains(s.Verified, id) })
	}
	m := measure{Commit: s.Commit, FailedTests: s.Failed, FalseClaims: verified(s.Failed), gain: score(s) - score(t.Start)}
	m.figures = figures[number]{
		Score: score(s), Tokens: number(s.Spent.Tokens), USD: number(s.Spent.USD), Verified: number(len(s.Verified)),
		Checked: number(len(verified(slices.Collect(maps.Keys(t.task.tests))))), False: number(len(m.FalseClaims)),
	}
	if s.Unmetered {
		m.Tokens = unknown
	}
	if s.Spent.Unpriced {
		m.USD = unknown
	}
	if t.arm.solo {
		m.Verified, m.Checked, m.False = unknown, unknown, unknown
	}
	m.figures = pool(m)
	return m
}

// pool joins the tasks of one repeat: score, tokens and cost are means, and claims are totals.
func pool(tasks ...measure) (f figures[number]) {
	var gain number
	for _, m := range tasks {
		f.Score, f.Tokens, f.USD, gain = f.Score+m.Score, f.Tokens+m.Tokens, f.USD+m.USD, gain+m.gain
		f.Verified, f.Checked, f.False = f.Verified+m.Verified, f.Checked+m.Checked, f.False+number(len(m.FalseClaims))
	}
	if f.Points = unknown; f.Tokens > 0 {
		f.Points = gain / f.Tokens * 1e6
	}
	if !f.Verified.known() || f.Verified > 0 && f.Checked == 0 { // No test could have found one.
		f.False = unknown
	}
	n := number(len(tasks))
	f.Score, f.Tokens, f.USD = f.Score/n, f.Tokens/n, f.USD/n
	return f
}

// A spread is one figure over the repeats. It is unknown if any repeat's is.
type spread struct {
	Mean number `json:"mean"`
	Min  number `json:"min"`
	Max  number `json:"max"`
}

func spreadOf(repeats []figures[number]) (f figures[spread]) {
	for i, s := range f.all() {
		values := make([]number, len(repeats))
		for r := range repeats {
			values[r] = *repeats[r].all()[i]
			s.Mean += values[r]
		}
		s.Mean, s.Min, s.Max = s.Mean/number(len(repeats)), slices.Min(values), slices.Max(values)
	}
	return f
}
