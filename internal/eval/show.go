package eval

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/pawl/pawl/internal/chart"
	"github.com/pawl/pawl/internal/goal"
)

// A metric is one column of the table, and one chart.
type metric struct {
	column, title, file string
	of                  func(figures[spread]) spread
	format              func(float64) string
	top                 float64
}

var metrics = []metric{
	{"SCORE", "Hidden tests passed, in percent", "score.svg", func(f figures[spread]) spread { return f.Score }, tenths, 100},
	{"TOKENS", "Tokens so far", "tokens.svg", func(f figures[spread]) spread { return f.Tokens }, func(n float64) string { return fmt.Sprintf("%.0f", n) }, 0},
	{"COST", "Dollars so far", "cost.svg", func(f figures[spread]) spread { return f.USD }, dollars, 0},
	{"POINTS/M TOKENS", "Points per million tokens", "points.svg", func(f figures[spread]) spread { return f.Points }, tenths, 0},
	{"FALSELY VERIFIED", "Falsely verified claims", "false-claims.svg", func(f figures[spread]) spread { return f.False }, tenths, 1},
}

func tenths(n float64) string { return strconv.FormatFloat(math.Round(n*10)/10, 'f', -1, 64) }

// dollars never shows a small price as zero.
func dollars(n float64) string {
	if n > 0 && n < 0.1 {
		return fmt.Sprintf("$%.2g", n)
	}
	return fmt.Sprintf("$%.2f", n)
}

func (s spread) show(format func(float64) string) string {
	low, high := format(float64(s.Min)), format(float64(s.Max))
	switch {
	case !s.Mean.known():
		return "unknown"
	case low == high:
		return low
	}
	return fmt.Sprintf("%s (%s to %s)", format(float64(s.Mean)), low, high)
}

func (a armResult) cells(f figures[spread]) (cells []string) {
	for _, m := range metrics {
		cells = append(cells, m.of(f).show(m.format))
	}
	switch last := &cells[len(cells)-1]; {
	case a.solo:
		*last = "no claims"
	case f.False.Mean.known():
		*last += " of " + tenths(float64(f.Checked.Mean))
	}
	return cells
}

func (r results) table() string {
	if len(r.Arms) == 0 {
		return "No arm has finished every task yet.\n"
	}
	rows, notes := [][]string{{"ARM", "REPEATS", "LOOP"}}, ""
	for _, m := range metrics {
		rows[0] = append(rows[0], m.column)
	}
	for _, a := range r.Arms {
		var cells []string
		for i, f := range a.Loops {
			cells = a.cells(f)
			rows = append(rows, append([]string{a.Arm, strconv.Itoa(a.Repeats), strconv.Itoa(i + 1)}, cells...))
		}
		if end := a.cells(a.End); !slices.Equal(end, cells) {
			rows = append(rows, append([]string{a.Arm, strconv.Itoa(a.Repeats), "end"}, end...))
		}
		if a.FalselyDone > 0 {
			notes += fmt.Sprintf("Under %s, Pawl called %s done, and a hidden test fails on %d.\n", a.Arm, goal.Count(a.Done, "run"), a.FalselyDone)
		}
	}
	return columns(rows) + "\nEach figure is the mean of the repeats, with the lowest and highest if they differ.\n" + notes
}

func columns(rows [][]string) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	_ = table.Flush()
	return out.String()
}

// chart draws a metric by loop. An arm that ended early goes on as it ended, so that all can be compared at the right edge.
func (r results) chart(m metric) string {
	loops := 1
	for _, a := range r.Arms {
		loops = max(loops, len(a.Loops))
	}
	c := chart.Lines{Title: m.title + ", by loop", XLabel: m.title + ", by loop", Top: m.top, Width: 640, Height: 340}
	for _, a := range r.Arms {
		line := chart.Series{Name: a.Arm}
		for loop := range loops {
			s := m.of(a.End)
			if loop < len(a.Loops) {
				s = m.of(a.Loops[loop])
			}
			line.Points = append(line.Points, chart.Point{X: float64(loop + 1), Y: float64(s.Mean), Low: float64(s.Min), High: float64(s.Max)})
		}
		c.Series = append(c.Series, line)
	}
	return c.SVG() + "\n"
}
