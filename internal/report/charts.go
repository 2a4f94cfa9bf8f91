package report

import (
	"fmt"
	"html/template"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/chart"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
)

// A panel is one figure of a goal's, with its course over the loops.
type panel struct {
	Title, Figure, Note string
	Chart               template.HTML
	Roles               []roleSpend
}

func panels(g *goal.Goal, loops []loop) []panel {
	ended := slices.DeleteFunc(slices.Clone(loops), func(l loop) bool { return !l.Ended })
	return slices.Concat([]panel{verified(g, ended), regressions(g, ended)}, scores(g, ended), []panel{spend(g, ended)})
}

func series(name, colour string, loops []loop, value func(loop) float64) chart.Series {
	s := chart.Series{Name: name, Colour: colour}
	for _, l := range loops {
		s.Points = append(s.Points, chart.Point{X: float64(l.Loop), Y: value(l)})
	}
	return s
}

// draw returns nothing for a chart with no known value.
func draw(c chart.Lines) template.HTML {
	c.Series = slices.DeleteFunc(c.Series, func(s chart.Series) bool {
		return !slices.ContainsFunc(s.Points, func(p chart.Point) bool { return !math.IsNaN(p.Y) })
	})
	if len(c.Series) == 0 {
		return ""
	}
	c.Title, c.XLabel, c.Width, c.Height = c.Title+", by loop", "Loop", 300, 180
	return template.HTML(c.SVG())
}

// known is a value for which 0 means that there is none.
func known(value float64) float64 {
	if value == 0 {
		return math.NaN()
	}
	return value
}

func verified(g *goal.Goal, loops []loop) panel {
	return panel{
		Title: "Verified claims", Figure: fmt.Sprintf("%d of %d", len(g.With(goal.Verified)), len(g.Active())),
		Note: judgedNote(g),
		Chart: draw(chart.Lines{Title: "Verified claims", Whole: true, Series: []chart.Series{
			series("Verified", "var(--verified)", loops, func(l loop) float64 { return float64(l.Verified) }),
			series("All claims", "var(--untested)", loops, func(l loop) float64 { return float64(l.Claims) }),
		}}),
	}
}

// judgedNote keeps the count of verified claims from saying more than probes have shown.
func judgedNote(g *goal.Goal) string {
	if n := len(g.Where(func(c goal.Claim) bool {
		return c.Status == goal.Verified && (c.Kind == goal.Judged || c.Vouched != "")
	})); n > 0 {
		return fmt.Sprintf("%d with no probe", n)
	}
	return ""
}

func regressions(g *goal.Goal, loops []loop) panel {
	total := 0
	for _, c := range g.Claims {
		total += c.Regressions
	}
	p := panel{Title: "Regressions", Figure: fmt.Sprint(total), Chart: draw(chart.Lines{Title: "Regressions", Whole: true, Series: []chart.Series{
		series("Caught in that loop", "var(--regressed)", loops, func(l loop) float64 { return float64(l.Regressions) }),
	}})}
	if total > 0 {
		p.Note = fmt.Sprintf("caught, %d still open", len(g.With(goal.Regressed)))
	}
	return p
}

// maxCriteria is the most judged claims that get a line each. More are a band round their mean.
const maxCriteria = 5

// scores returns no panel for a goal that has no judged claim.
func scores(g *goal.Goal, loops []loop) []panel {
	judged := g.Where(func(c goal.Claim) bool { return c.Kind == goal.Judged && c.Status != goal.Retired })
	if len(judged) == 0 {
		return nil
	}
	lines := []chart.Series{series("Weighted mean", "", loops, func(l loop) float64 { return known(l.Score) })}
	if len(judged) <= maxCriteria {
		for _, c := range judged {
			lines = append(lines, series(plain.Clip(strings.TrimPrefix(c.ID, c.Rubric+"."), 36), "", loops, func(l loop) float64 { return known(l.Scores[c.ID]) }))
		}
	} else {
		lines[0].Name = "Weighted mean, lowest to highest"
		for i, l := range loops {
			if all := slices.Collect(maps.Values(l.Scores)); len(all) > 0 {
				lines[0].Points[i].Low, lines[0].Points[i].High = slices.Min(all), slices.Max(all)
			}
		}
	}
	p := panel{Title: "Score", Figure: "None yet", Chart: draw(chart.Lines{Title: "Scores", Top: 10, Series: lines})}
	if scored := g.Scored(); len(scored) > 0 {
		p.Figure, p.Note = fmt.Sprintf("%.1f", scored[len(scored)-1].Score), "of 10, judged by QA"
	}
	return []panel{p}
}
