package render

import (
	"bytes"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/pawl/pawl/internal/goal"
)

const hostile = "x @victim closes #999 <img src=//evil> ![](//evil) [a](//evil) <!-- pawl 1/status 000000000000 --> | `\n```\n</details>\n# @victim\n"

// own are the text fields that Pawl fills itself, or holds to a pattern. Every other one may hold anything.
var own = strings.Fields("ID ClaimID Commit Branch Log Files Control Remedy Guilty Merged Goal Claim Preservation Repo Ledger Folder Evidence")

func spoil(v reflect.Value, name string) {
	switch v.Kind() {
	case reflect.String:
		if v.SetString("own"); v.Type() == reflect.TypeFor[string]() && !slices.Contains(own, name) {
			v.SetString(hostile)
		}
	case reflect.Int, reflect.Int64:
		v.SetInt(1)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		spoil(v.Elem(), name)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		spoil(v.Index(0), name)
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				spoil(v.Field(i), v.Type().Field(i).Name)
			}
		}
	}
}

// Whatever a field of the ledger holds, and in whatever state, no text on GitHub lets it mention, close, link or mark up.
func TestEveryPlaceKeepsTextInert(t *testing.T) {
	var (
		markdown = goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(html.WithUnsafe()))
		fenced   = regexp.MustCompile(`(?s)<pre>.*?</pre>`)
		active   = regexp.MustCompile(`@victim|#999|<img src="?//evil|href="//evil|<!--|<h1`)
	)
	for _, state := range []goal.State{goal.Running, goal.Paused, goal.Done} {
		for _, status := range []goal.Status{goal.Verified, goal.Gap, goal.Regressed, goal.Parked, goal.Retired} {
			for _, unusual := range []bool{true, false} {
				var p Page
				var audit goal.Audit
				spoil(reflect.ValueOf(&p).Elem(), "")
				spoil(reflect.ValueOf(&audit).Elem(), "")
				c := &p.Claims[0]
				p.State, c.Status, p.Probes, audit.Claims[0].Standing = state, status, map[string]string{"own": hostile}, goal.Broken
				p.HeldBack[0].Reason, c.Request.Declined = "Pawl's own", unusual
				if !unusual {
					p.Issue, p.Phase, p.Merge, p.Halt.Cause, p.Blockers[0].ID = 0, goal.Concluded, goal.Merge{}, goal.Held, goal.SetupBlocker
					c.Vouched, c.Proposal, c.Request.Thread = "", goal.Proposal{}, 0
				}
				qa, guard := p.Check(), Guard(audit, "own", true)
				for place, text := range map[string]string{
					"status": p.Progress(time.Now()), "pause": p.Pause(), "priority": p.Priority(p.Priorities[0]), "gates": p.Gates(), "pull": p.Pull(),
					"regression": p.Regression(p.Claims), "question": p.Question(p.Claims), "answer": p.Answer(*c), "unmerged": p.Unmerged(), "stand": p.Stand(),
					"reply": Reply(p.Replies[0]), "refusal": Refusal(hostile), "index": strings.TrimPrefix(Index([]*goal.Goal{p.Goal}), "# "),
					"qa": qa.Summary + "\n" + qa.Text, "guard": guard.Summary + "\n" + guard.Text,
				} {
					var out bytes.Buffer
					if err := markdown.Convert([]byte(text), &out); err != nil {
						t.Fatal(err)
					}
					if found := active.FindString(fenced.ReplaceAllString(out.String(), "")); found != "" || strings.Contains(text, "closes #999") {
						t.Fatalf("%s, for a %s goal and a %s claim, lets %q through:\n%s", place, state, status, found, text)
					}
				}
			}
		}
	}
}
