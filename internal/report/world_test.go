package report

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/testtool"
)

var now = time.Date(2026, 5, 4, 12, 0, 0, 0, time.UTC)

// A story is a goal with its files.
type story struct {
	*goal.Goal
	files git.Files
	paths ledger.Paths
}

func commit(loop int) string { return strings.Repeat(fmt.Sprintf("c%04d", loop), 8) }

func newStory(id string, claims int) story {
	g := goal.New(id, commit(0), now)
	g.Title, g.Budget.Limits = "An online shop", goal.Limits{Loops: 200, USD: 500, Tokens: 1e10, DailyUSD: 1000}
	for i := range claims {
		g.Claims = append(g.Claims, goal.Claim{ID: fmt.Sprint("claim-", i), Kind: goal.Change, Status: goal.Untested, Text: "A basket keeps its items and their prices when the page is loaded again."})
	}
	return story{&g, git.Files{}, ledger.Paths(id)}
}

// loop plays one loop, in which work happens.
func (s story) loop(work func()) {
	s.Loop++
	s.Head.Commit = commit(s.Loop)
	work()
	var review goal.Review // A judged claim stays verified only if QA scores it again.
	for _, c := range s.Where(func(c goal.Claim) bool { return c.Kind == goal.Judged && c.Status == goal.Verified }) {
		if len(c.Finding.Files) == 0 {
			c.Finding.Files = []string{s.paths.Loop(s.Loop, "captures/"+c.ID+"/scored.txt")}
		}
		review.Verdicts = append(review.Verdicts, goal.Verdict{Record: goal.Record{ClaimID: c.ID}, Kind: c.Kind, Claimed: true, Finding: c.Finding})
	}
	s.Conclude(review)
	s.Loops[s.Loop-1].Spent = maps.Clone(s.Budget.ByRole)
	evidence := s.Evidence(s.paths.ReplayLog(s.Loop))
	s.files[s.paths.Evidence(s.Loop)] = ledger.Encode(&evidence)
	s.files[s.paths.Plan(s.Loop)] = ledger.Encode(&goal.Plan{Priorities: []goal.Priority{{Title: s.Title}}})
}

func (s story) set(claim int, status goal.Status) {
	c := &s.Claims[claim]
	log := s.paths.Loop(s.Loop, "logs/"+c.ID+".log")
	c.Status, c.Finding = status, goal.Finding{Observation: "Added two items, and loaded the page again.", Log: log}
	c.History = append(c.History, goal.Event{Loop: s.Loop, Commit: s.Head.Commit, Status: status, Note: c.Finding.Observation, Log: log})
	s.files[log] = fmt.Appendf(nil, "log of %s in loop %d\n%s", c.ID, s.Loop, strings.Repeat("GET /basket 200\n", 40))
	s.files[s.paths.Probe(c.ID)] = fmt.Appendf(nil, "# probe of %s\n./shop basket | grep -q '2 items'\n", c.ID)
	if status == goal.Regressed {
		c.Regressions++
	}
}

func (s story) capture(claim int, name string, data []byte) {
	c := &s.Claims[claim]
	file := s.paths.Loop(s.Loop, "captures/"+c.ID+"/"+name)
	s.files[file], c.Finding.Files = data, append(c.Finding.Files, file)
}

func picture(t testing.TB) []byte {
	var out bytes.Buffer
	check(t, png.Encode(&out, image.NewGray(image.Rect(0, 0, 640, 200))))
	return out.Bytes()
}

// large is a goal whose claims are reached at an even pace, and sometimes break. The first four are judged.
func large(t testing.TB, claims, loops int) story {
	s, dice, screenshot := newStory("shop", claims), rand.New(rand.NewPCG(1, 2)), picture(t)
	for range loops {
		s.loop(func() {
			for i := range claims * s.Loop / (loops + 1) {
				switch c, roll := &s.Claims[i], dice.IntN(100); {
				case i < 4:
					c.Kind = goal.Judged
					s.set(i, goal.Verified)
					s.capture(i, "1-page.png", screenshot)
					c.Finding.Score = float64(3 + i%3 + 5*s.Loop/loops)
				case c.Status == goal.Verified && roll < 2:
					s.set(i, goal.Regressed)
				case c.Status == goal.Untested && roll < 30:
					s.set(i, goal.Gap)
				case c.Status == goal.Gap && roll < 5:
					s.set(i, goal.Parked)
				case c.Open() && roll > 40:
					s.set(i, goal.Verified)
				}
			}
			for i, role := range goal.Roles()[min(s.Loop-1, 1):] {
				s.Budget.Charge(role, goal.Spend{USD: []float64{.1, 1.9, .8, .5}[i], Tokens: 250_000}, now)
			}
		})
	}
	return s
}

// markupText would change the page's title or load a file, if it were ever taken for markup.
const markupText = `"'></pre></title></style><script>document.title='ran'</script><img id=planted src=/planted onerror="document.title='ran'">`

// marked is a goal with markup wherever a model or a person can write.
func marked(t testing.TB) story {
	s := newStory("marked", 2)
	s.Title, s.Branch = markupText+"\u202e", markupText
	s.loop(func() {
		s.Claims[1].ID, s.Claims[1].Kind = "judged"+markupText, goal.Judged
		s.Claims[1].Finding.Score, s.Claims[1].Vouched = 5, markupText
		s.set(0, goal.Regressed)
		c := &s.Claims[0]
		c.Text, c.Control, c.History[0].Note, c.Finding.Output = markupText, markupText, markupText, markupText
		c.Finding.Observation, c.Finding.UserImpact, c.Finding.Recommended = markupText, markupText, markupText
		for _, file := range []string{c.Finding.Log, s.paths.Probe(c.ID), s.paths.Helper("h.sh"), s.paths.File(ledger.SpecFile)} {
			s.files[file] = []byte("\x1b[31m" + markupText)
		}
		svg := []byte(`<svg xmlns="http://www.w3.org/2000/svg" onload="document.title='ran'"><image href="/planted"/></svg>`)
		s.capture(0, "1-a.svg", svg)
		s.capture(0, "2-svg.png", svg)
		s.capture(0, "3-a.html", []byte(markupText))
		s.capture(0, "4-a.png", append(picture(t), markupText...))
		s.capture(0, "5-a.zip", []byte("PK\x00\xff"))
		s.Blockers = []goal.Blocker{{Reason: markupText, Output: markupText}}
	})
	s.Replacements = []goal.Outdated{{ClaimID: "claim-0", Reason: markupText}}
	s.Stop(goal.Halt{Reason: markupText, Remedy: markupText})
	return s
}

// save commits stories to a real ledger.
func save(t testing.TB, stories ...story) ledger.View {
	repo, err := git.Bare(t.Context(), testtool.Env(t), t.TempDir())
	check(t, err)
	files := git.Files{"format": []byte("1\n")}
	for _, s := range stories {
		maps.Copy(files, s.files)
		files[s.paths.File("goal.json")] = ledger.Encode(s.Goal)
	}
	commits, err := repo.Append(t.Context(), "", git.Edit{Message: "Save\n", Files: files})
	check(t, err)
	view, err := ledger.At(t.Context(), repo, commits[0])
	check(t, err)
	return view
}

func pageOf(t testing.TB, view ledger.View) string {
	page, err := HTML(t.Context(), view, view.Goals(), now)
	check(t, err)
	return string(page)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
