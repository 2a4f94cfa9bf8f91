package report

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"path"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/render"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
)

type page struct {
	Policy string
	Style  template.CSS
	Commit string
	Now    time.Time
	Goals  []section
}

// A section is one goal.
type section struct {
	*goal.Goal
	Status     render.GoalStatus
	Panels     []panel
	Columns    []loop
	Ruler      []span
	Dense      bool
	Rows       []row
	Roles      []goal.Role // those with a column of costs
	Background []*exhibit
}

func (a *archive) page(commit string, goals []*goal.Goal, now time.Time) ([]byte, error) {
	p, longest := page{Commit: commit, Now: now.UTC()}, 0
	for i, status := range render.StatusOf(goals, now).Goals {
		p.Goals, longest = append(p.Goals, a.section(goals[i], status)), max(longest, status.Loops)
	}
	// The policy allows one style sheet and no style attribute, so each length that a span can have needs a class.
	var sheet strings.Builder
	sheet.WriteString(style)
	for n := range longest {
		fmt.Fprintf(&sheet, ".n%d{--n:%[1]d}", n+1)
	}
	digest := sha256.Sum256([]byte(sheet.String()))
	p.Style = template.CSS(sheet.String())
	p.Policy = "default-src 'none'; img-src data:; style-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'; base-uri 'none'; form-action 'none'"
	t, err := template.New("page").Funcs(template.FuncMap{
		"line": func(s string) string { return plain.Clip(s, 1000) }, "visible": plain.Visible, "short": goal.Short, "count": goal.Count,
		"cost": cost, "tokens": tokens, "sentence": sentence, "role": roleName, "compact": func(n int64) string { return compact(float64(n)) },
		"statuses": goal.Statuses,
	}).Parse(markup)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, p)
	return out.Bytes(), err
}

func (a *archive) section(g *goal.Goal, status render.GoalStatus) section {
	loops := a.loops(g)
	s := section{Goal: g, Status: status, Panels: panels(g, loops), Columns: loops, Ruler: ruler(len(loops)), Dense: len(loops) > maxRoomy}
	if g.Budget.Spent.USD > 0 {
		s.Roles = roles(g)
	}
	for _, c := range g.With(goal.Statuses()...) {
		s.Rows = append(s.Rows, a.row(g, c, loops))
	}
	for _, file := range a.background(g) {
		s.Background = append(s.Background, a.exhibit(path.Base(file), file, false))
	}
	return s
}

// sentence is a line that ends with one full stop.
func sentence(s string) string { return strings.TrimSuffix(plain.Clip(s, 1000), ".") + "." }
