package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/chart"
	"github.com/pawl/pawl/internal/goal"
)

type roleSpend struct {
	Name string
	goal.Spend
}

// spend charts dollars if all are known, and otherwise tokens.
func spend(g *goal.Goal, loops []loop) panel {
	total := g.Budget.Spent
	p := panel{Title: "Spend by role", Figure: cost(total), Note: tokens(total) + " tokens"}
	c := chart.Lines{Title: "Dollars spent so far", Format: func(y float64) string { return fmt.Sprintf("$%.6g", y) }}
	value := func(s goal.Spend) float64 { return s.USD }
	if total.Unpriced {
		c = chart.Lines{Title: "Tokens used so far", Whole: true, Format: compact}
		value = func(s goal.Spend) float64 { return known(float64(s.Tokens)) }
	}
	for _, role := range roles(g) {
		name, spent := roleName(role), g.Budget.ByRole[role]
		if p.Roles = append(p.Roles, roleSpend{name, spent}); !total.Unpriced {
			name += " " + cost(spent)
		}
		c.Series = append(c.Series, series(name, "", loops, func(l loop) float64 {
			if l.Spent == nil {
				return math.NaN()
			}
			return value(l.Spent[role])
		}))
	}
	switch p.Chart = draw(c); {
	case total.Unpriced && total.Tokens == 0:
		p.Note = "no use was metered"
	case total.Unpriced && p.Chart != "":
		p.Note += ", charted below"
	case p.Chart != "":
		p.Roles = nil // The legend says it all.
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
	name := strings.TrimPrefix(role.The(), "the ")
	if role != role.Player() {
		name += " (contract)"
	}
	return name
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
