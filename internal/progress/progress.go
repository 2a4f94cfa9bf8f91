// Package progress shows what Pawl is doing: plain lines in a log and, in a terminal, a live line below them.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
)

// A Reporter writes progress. It is safe for concurrent use.
type Reporter struct {
	out      io.Writer
	terminal *os.File // nil for a log

	mu   sync.Mutex
	live func() string
}

// New returns a Reporter. It draws a live line only if out is a terminal that can redraw one; termName is $TERM.
func New(out io.Writer, termName string) *Reporter {
	r := &Reporter{out: out}
	if file, ok := out.(*os.File); ok && termName != "dumb" && term.IsTerminal(int(file.Fd())) {
		r.terminal = file
	}
	return r
}

// Note writes one line that stays.
func (r *Reporter) Note(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.draw(time.Now().Format(time.TimeOnly) + " " + plain.Log(plain.Line(text)) + "\n")
}

// Step announces a step, and shows it live until done is called. inFlight returns what it has spent so far.
func (r *Reporter) Step(g *goal.Goal, s goal.Step, inFlight func() goal.Spend) (done func()) {
	r.Note(fmt.Sprintf("goal %s: %s (%s)", g.ID, s.Action, s.Reason))
	if r.terminal == nil {
		return func() {}
	}
	who, loop := strings.TrimPrefix(s.Action.Role().The(), "the "), g.Loop
	if who == "" {
		who = string(s.Action)
	}
	if s.Action == goal.DoPlan {
		loop++
	}
	start, tally, budget := time.Now(), g.Tally(), g.Budget
	r.show(func() string {
		spent := budget.Spent.Plus(inFlight())
		return fmt.Sprintf("%s · loop %d · %s · %s · %s", who, loop, time.Since(start).Truncate(time.Second), tally, spent)
	})
	stop := make(chan struct{})
	go func() {
		for tick := time.Tick(time.Second); ; {
			select {
			case <-tick:
				r.mu.Lock()
				r.draw("")
				r.mu.Unlock()
			case <-stop:
				return
			}
		}
	}()
	return func() {
		close(stop)
		r.show(nil)
	}
}

func (r *Reporter) show(live func() string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.live = live
	r.draw("")
}

// draw writes lines that stay, above the live one.
func (r *Reporter) draw(lines string) {
	if r.terminal != nil {
		lines = "\r\x1b[K" + lines
	}
	if r.live != nil {
		live := []rune(r.live())
		if width, _, err := term.GetSize(int(r.terminal.Fd())); err == nil && width > 0 { // A line that wraps cannot be redrawn.
			live = live[:min(len(live), width-1)]
		}
		lines += string(live)
	}
	_, _ = io.WriteString(r.out, lines)
}
