package report

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/pawl/pawl/internal/goal"
)

// expect checks a page for texts. One that starts with "!" must be absent.
func expect(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(page, text) == absent {
			t.Errorf("the page has %q: %t, want %t", text, absent, !absent)
		}
	}
}

func TestGridShowsWhatEachLoopProved(t *testing.T) {
	s := newStory("1", 3)
	s.loop(func() { s.set(0, goal.Verified); s.set(1, goal.Gap) })
	s.set(1, goal.Retired) // after the loop
	s.loop(func() { s.RecordFailedSetup("no compiler", "") })
	s.loop(func() { s.RecordReplay(nil); s.set(0, goal.Regressed) })
	s.loop(func() { s.set(0, goal.Verified) })
	s.Reopen("claim-0", commit(8), commit(9), goal.Finding{Log: s.paths.File("guard/c0009/logs/claim-0.log")})
	page := pageOf(t, save(t, s))
	var got []string
	for _, match := range regexp.MustCompile(`title="(loop[^"]*)"`).FindAllStringSubmatch(page, -1) {
		got = append(got, match[1])
	}
	want := []string{
		"loop 1: verified", "loop 2: untested", "loop 3: regressed", "loop 4: verified",
		"loops 1 to 4: untested",
		"loop 1: gap", "loops 2 to 4: retired",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the grid is %q, want %q", got, want)
	}
	expect(t, page, "<strong>2</strong> <small>caught, 1 still open", "on the default branch, <code>c0009", "setup fails on c0002",
		"log of claim-0 in loop 3", "probe of claim-0", "claim-0.log</code> is missing from the ledger")
}

func TestLoopUnderWayAndNoLoopYet(t *testing.T) {
	s := newStory("1", 1)
	s.Loop = 1
	s.set(0, goal.Gap)
	expect(t, pageOf(t, save(t, s, newStory("2", 1), newStory("3", 0))), `title="loop 1: gap"`, "has not ended", `href="#goal-3"`, "No loop has tested it yet", "!<svg xmlns=\"")
}

func TestUnknownPriceIsNeverZero(t *testing.T) {
	for _, c := range []struct {
		planner, qa goal.Spend
		texts       []string
	}{
		{goal.Spend{Unpriced: true}, goal.Spend{Unpriced: true}, []string{"<strong>unknown", "!so far, by loop", "!$0", `QA</th><td class="number">unknown</td><td class="number">unknown`}},
		{goal.Spend{USD: 2, Tokens: 999_900}, goal.Spend{Unpriced: true, Tokens: 1500}, []string{"<strong>at least $2.00", "Tokens used so far", "!$0", ">1M<", ">1.5k<"}},
		{goal.Spend{USD: .001, Tokens: 9}, goal.Spend{Unpriced: true}, []string{"<strong>unknown", "under $0.01", "!$0.00", "!>QA</text>"}},
		{goal.Spend{USD: 2, Tokens: 9}, goal.Spend{USD: 1, Tokens: 9}, []string{"<strong>$3.00", "Dollars spent so far", ">QA $1.00</text>", "!unknown"}},
	} {
		s := newStory("1", 1)
		s.loop(func() { s.Budget.Charge(goal.Planner, c.planner, now); s.Budget.Charge(goal.QA, c.qa, now) })
		expect(t, pageOf(t, save(t, s)), c.texts...)
	}
}

func TestScoresAreLinesOrABand(t *testing.T) {
	for criteria, texts := range map[int][]string{
		0:               {"!<h3>Score", "!with no probe"},
		maxCriteria:     {"<strong>6.0</strong> <small>of 10", "5 with no probe", ">claim-4</text>", "scored it 8 of 10, and it needs 7", "!<polygon"},
		maxCriteria + 1: {"<strong>6.5</strong> <small>of 10", "!>claim-4</text>", "<polygon"},
	} {
		s := newStory("1", criteria)
		s.loop(func() {
			for i := range s.Claims {
				s.set(i, goal.Verified)
				s.Claims[i].Kind, s.Claims[i].Finding.Score = goal.Judged, float64(4+i)
			}
		})
		expect(t, pageOf(t, save(t, s)), texts...)
	}
}

func TestCapturesOfEarlierLoopsAndReplays(t *testing.T) {
	s := newStory("1", 1)
	s.loop(func() { s.set(0, goal.Verified); s.capture(0, "1-first.txt", []byte("from QA")) })
	s.loop(func() {
		s.set(0, goal.Regressed)
		s.Claims[0].History[1].Log = s.paths.Loop(2, "logs/claim-0-c0002c0.log")
		s.files[s.paths.Loop(2, "captures/claim-0-c0002c0/1-broken.txt")] = []byte("from replay")
	})
	s.loop(func() { s.set(0, goal.Verified) })
	expect(t, pageOf(t, save(t, s)), "1-first.txt, loop 1", "from QA", "1-broken.txt, loop 2", "from replay")
}

func TestTextStaysText(t *testing.T) {
	page := pageOf(t, save(t, marked(t), newStory("other", 0)))
	expect(t, page, "&lt;script&gt;document.title", "&lt;svg xmlns", "5-a.zip</code> is neither text nor an image", "!\x1b", "!\u202e")
	root, err := html.Parse(strings.NewReader(page))
	check(t, err)
	var addresses []string
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && (n.Data == "script" || n.Data == "image") {
			t.Errorf("the page has a %s element", n.Data)
		}
		for _, a := range n.Attr {
			if a.Key == "src" || a.Key == "href" || strings.HasPrefix(a.Key, "on") {
				addresses = append(addresses, fmt.Sprintf("%.15s", a.Val))
			}
		}
	}
	if want := []string{"data:,", "#goal-marked", "#goal-other", "data:image/png;"}; !slices.Equal(addresses, want) {
		t.Errorf("the page refers to %q, want %q", addresses, want)
	}
}

func TestPageIsBoundedAndKeepsWhatNeedsAttention(t *testing.T) {
	s := newStory("1", 250)
	log, screenshot := bytes.Repeat([]byte("a long log\n"), 4000), append(picture(t), make([]byte, 100_000)...)
	s.loop(func() {
		for i := range s.Claims {
			s.set(i, goal.Verified)
			s.files[s.Claims[i].Finding.Log] = log
			s.capture(i, "1-page.png", screenshot)
		}
		for range maxEvents {
			s.set(249, goal.Regressed)
		}
		s.files[s.Claims[249].Finding.Log] = slices.Concat([]byte("ITS START"), log, []byte("ITS END"))
	})
	page := pageOf(t, save(t, s))
	expect(t, page, "ITS START", "The middle is left out", "ITS END", "probe of claim-248", "has 1 earlier change",
		"claim-248.log</code> is left out", "claim-248/1-page.png</code> is left out")
	if len(page) > 20<<20 {
		t.Errorf("the page has %d bytes", len(page))
	}
}

func BenchmarkHTML(b *testing.B) {
	for _, size := range [][2]int{{125, 100}, {500, 25}, {500, 100}} {
		b.Run(fmt.Sprintf("claims=%d/loops=%d", size[0], size[1]), func(b *testing.B) {
			view, bytes := save(b, large(b, size[0], size[1])), 0
			for b.Loop() {
				bytes = len(pageOf(b, view))
			}
			b.ReportMetric(float64(bytes)/1e6, "MB/page")
		})
	}
}
