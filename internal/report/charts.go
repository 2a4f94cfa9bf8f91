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
)

// A panel is one figure of a goal's, with its course over the loops.
type panel struct {
	Title, Figure, Note string
	Chart               template.HTML
	Roles               []roleSpend
}

type roleSpend struct {
	Name string
	goal.Spend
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
	c.Title, c.XLabel, c.Width, c.Height = c.Title+", by loop. The table of loops has the figures.", "Loop", 300, 160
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
		Chart: draw(chart.Lines{Title: "Verified claims", Whole: true, Series: []chart.Series{
			series("Verified", "var(--verified)", loops, func(l loop) float64 { return float64(l.Verified) }),
			series("All claims", "var(--untested)", loops, func(l loop) float64 { return float64(l.Claims) }),
		}}),
	}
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
			lines = append(lines, series(line(strings.TrimPrefix(c.ID, c.Rubric+"."), 36), "", loops, func(l loop) float64 { return known(l.Scores[c.ID]) }))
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

// spend charts dollars if all are known, and otherwise tokens.
func spend(g *goal.Goal, loops []loop) panel {
	total := g.Budget.Spent
	p := panel{Title: "Spend by role", Figure: cost(total), Note: fmt.Sprintf("limit $%g", g.Budget.Limits.USD)}
	c := chart.Lines{Title: "Dollars spent so far", Format: func(y float64) string { return fmt.Sprintf("$%.6g", y) }}
	value := func(s goal.Spend) float64 { return s.USD }
	if total.Unpriced {
		c = chart.Lines{Title: "Tokens used so far", Whole: true, Format: compact}
		value = func(s goal.Spend) float64 { return known(float64(s.Tokens)) }
	}
	for _, role := range roles(g) {
		p.Roles = append(p.Roles, roleSpend{roleName(role), g.Budget.ByRole[role]})
		c.Series = append(c.Series, series(roleName(role), "", loops, func(l loop) float64 {
			if l.Spent == nil {
				return math.NaN()
			}
			return value(l.Spent[role])
		}))
	}
	if p.Chart = draw(c); total.Unpriced && p.Chart != "" {
		p.Note += "; the chart shows tokens"
	}
	return p
}

// roles returns the roles that have been charged, with the usual ones first.
func roles(g *goal.Goal) []goal.Role {
	var found []goal.Role
	for _, role := range append(goal.Roles(), slices.Sorted(maps.Keys(g.Budget.ByRole))...) {
		if _, charged := g.Budget.ByRole[role]; charged && !slices.Contains(found, role) {
			found = append(found, role)
		}
	}
	return found
}

func roleName(role goal.Role) string {
	if role.The() == "" {
		return string(role)
	}
	return strings.TrimPrefix(role.The(), "the ")
}

// cost never shows an unknown or a small price as zero.
func cost(s goal.Spend) string {
	switch {
	case s.Unpriced && s.USD < 0.01:
		return "unknown"
	case s.Unpriced:
		return fmt.Sprintf("at least $%.2f", s.USD)
	case s.USD > 0 && s.USD < 0.01:
		return "under $0.01"
	}
	return fmt.Sprintf("$%.2f", s.USD)
}

func tokens(s goal.Spend) string {
	if s.Unpriced && s.Tokens == 0 {
		return "unknown"
	}
	return compact(float64(s.Tokens))
}

// compact writes a count to three digits.
func compact(n float64) string {
	for _, unit := range []string{"", "k", "M"} {
		if n < 999.5 {
			return fmt.Sprintf("%.3g%s", n, unit)
		}
		n /= 1000
	}
	return fmt.Sprintf("%.3gB", n)
}
