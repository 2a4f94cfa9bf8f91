package render

import (
	"fmt"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/goal"
)

// Progress is the status comment on a goal's issue.
func (p Page) Progress(now time.Time) string {
	var b body
	b.add("**This goal is %s:** %s.", p.State, p.Tally())
	switch next := goal.Next(p.Goal, now); {
	case next.Action != goal.Rest:
		b.add("Next step: %s, because %s.", next.Action, inline(next.Reason))
	case p.State != goal.Done:
		b.add("%s", p.halted())
	}
	if p.Unapproved {
		b.add("The description has an edit that no writer has approved, so Pawl works from the earlier text. To approve it, remove the label and add it again.")
	}
	p.blockers(&b)
	if len(p.RefusedHosts) > 0 {
		b.add("The sandbox was refused these hosts: %s. To allow one, list it under `hosts` in `.github/pawl.yml`.", inline(strings.Join(p.RefusedHosts, ", ")))
	}
	limits := p.Budget.Limits
	links := fmt.Sprintf("[Ledger](%s)", p.Ledger+p.Folder)
	if n := p.Links[goal.PullLink].Number; n != 0 {
		links = fmt.Sprintf("Pull request #%d · %s", n, links)
	}
	b.add("%s\nUsed: %s, %s. Limits: %s, $%g, %d tokens.", links, goal.Count(p.Loop, "loop"), p.Budget.Spent, goal.Count(limits.Loops, "loop"), limits.USD, limits.Tokens)
	p.claimTable(&b, p.Active())
	return b.end(p.folder())
}

// Pause is the comment that tells a person that a goal needs them.
func (p Page) Pause() string { return "**Pawl has paused.** " + p.halted() + "\n" }

func (p Page) halted() string {
	return fmt.Sprintf("It stopped because %s.\n\n%s", inline(strings.TrimSuffix(p.Halt.Reason, ".")), remedy(p.Goal))
}

const help = `
| Comment | What it does |
|---|---|
| /pawl stop | Pauses the goal, and saves the work in hand |
| /pawl continue | Lets a paused goal go on, with its limits granted afresh |
| /pawl accept CLAIM | Vouches for a parked claim |
| /pawl retire CLAIM | Drops a claim for good |
| /pawl verify | Replays every probe |
| /pawl and any other text | Adds that text to the spec |
`

// Reply acknowledges a command.
func Reply(r goal.Reply) string {
	if r.Help {
		return inline(r.Text) + "\n" + help
	}
	return inline(r.Text) + "\n"
}
