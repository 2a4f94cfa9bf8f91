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
	case p.State == goal.Running && p.Phase != goal.Concluded:
		b.add("Loop %d is under way. Next the Developer's work is frozen, Pawl replays every probe on it, and it goes to QA.", p.Loop)
	case next.Action == goal.Wait:
		b.add("It is waiting, and spends nothing: %s.", inline(next.Reason))
	case next.Action != goal.Rest:
		b.add("Next step: %s, because %s.", next.Action, inline(next.Reason))
	case p.State != goal.Done:
		b.add("%s", p.halted())
	case len(p.With(goal.Regressed)) > 0 || p.Links[goal.PullLink].Closed && p.Merge.Commit == "":
		b.add("But %s.", inline(next.Reason))
	case p.Merge.Commit == "" && p.Changed():
		b.add("Its pull request is ready for you to review and merge.")
	}
	if p.Estimate > 0 && p.State != goal.Done {
		b.add("%s", Estimate(p.Goal))
	}
	if p.Unapproved {
		b.add("The description has an edit that no writer has approved, so Pawl works from the earlier text. To approve it, remove the label and add it again.")
	}
	p.blockers(&b)
	if len(p.RefusedHosts) > 0 {
		b.add("The sandbox was refused these hosts: %s. To allow one, list it under `hosts` in `.github/pawl.yml`.", inline(strings.Join(p.RefusedHosts, ", ")))
	}
	limits, since := p.Budget.Limits, ""
	if granted := p.Budget.Granted; granted.Loops > 0 {
		since = fmt.Sprintf(", granted afresh after loop %d", granted.Loops)
	}
	links := fmt.Sprintf("[Ledger](%s)", p.Ledger+p.Folder)
	if n := p.Links[goal.PullLink].Number; n != 0 {
		links = fmt.Sprintf("Pull request #%d · %s", n, links)
	}
	b.add("%s\nUsed: %s, %s. Limits%s: %s, $%g, %g million tokens.", links, goal.Count(p.Loop, "loop"), p.Budget.Spent, since, goal.Count(limits.Loops, "loop"), limits.USD, float64(limits.Tokens)/1e6)
	p.claimTable(&b, p.Active())
	return b.end(p.folder())
}

// Pause is the comment that tells a person that a goal needs them.
func (p Page) Pause() string {
	var b body
	if b.add("**Pawl has paused.** %s", p.halted()); p.Halt.Cause == goal.Held {
		p.claimTable(&b, p.Active())
	}
	return b.end(p.folder())
}

// Estimate sets the loops that a build is likely to take against its limit.
func Estimate(g *goal.Goal) string {
	text := fmt.Sprintf("A rough estimate is %s in all, against a limit of %d", goal.Count(g.Estimate, "loop"), g.Budget.Limits.Loops)
	if n := len(g.Loops); n > 0 && !g.Budget.Spent.Unpriced {
		text += fmt.Sprintf(", and at the rate so far $%.2f, against $%g", g.Budget.Spent.USD/float64(n)*float64(max(g.Estimate, n)), g.Budget.Limits.USD)
	}
	if g.Estimate > g.Budget.Limits.Loops && g.Halt.Cause != goal.LimitReached {
		return text + ". Expect a pause, unless you raise limits.loops."
	}
	return text + "."
}

// Stand is the body of the issue that stands in for a spec file.
func (p Page) Stand() string {
	return fmt.Sprintf("Pawl is working on %s, and tells you here what it needs. Comment `/pawl help` for its commands.\n", p.name())
}

// Unmerged is the comment that tells a person that GitHub has refused a merge.
func (p Page) Unmerged() string {
	return fmt.Sprintf("**Pawl could not merge %s:** %s.\n\nMerge it yourself, or put that right and comment `/pawl continue`.\n", goal.Short(p.Offered.Commit), inline(p.Offered.Refusal))
}

// Answer is the reply to a reviewer's request.
func (p Page) Answer(c goal.Claim) string {
	var b body
	switch f := c.Finding; {
	case c.Request.Declined:
		b.add("Pawl changed nothing for this: %s\n\nIf you do want a change, say so in a review.", inline(f.Observation))
	case c.Vouched != "":
		b.add("%s", inline(f.Observation))
	default:
		b.add("Done in %s. %s\n\nIts probe passes there, and %s: %s", goal.Short(c.LastVerified().Commit), inline(f.Observation), c.Control, p.link(f.Log))
	}
	if c.Request.Thread == 0 {
		b.add("That answers [the review by %s](%s).", inline(c.Request.By), fmt.Sprintf("%s/pull/%d#pullrequestreview-%d", p.Repo, c.Request.Pull, c.Request.ID))
	}
	return b.end(p.folder())
}

func (p Page) halted() string {
	return fmt.Sprintf("It stopped because %s.\n\n%s", inline(strings.TrimSuffix(p.Halt.Reason, ".")), remedy(p.Goal))
}

const help = `
| Comment | What it does |
|---|---|
| /pawl stop | Pauses the goal, and saves the work in hand |
| /pawl continue | Lets a paused or held goal go on, with its limits granted afresh |
| /pawl accept CLAIM | Vouches for a parked claim |
| /pawl retire CLAIM | Drops a claim for good |
| /pawl verify | Replays every probe |
| /pawl guide TEXT | Adds the text to the spec. So does /pawl with a sentence that starts with none of these words |
`

// Reply acknowledges a command.
func Reply(r goal.Reply) string {
	if r.Help {
		return inline(r.Text) + "\n" + help
	}
	return inline(r.Text) + "\n"
}

// Refusal is the comment on an issue that Pawl cannot work on.
func Refusal(reason string) string {
	return "**Pawl cannot work on this yet:** " + inline(reason) + ".\n\nIt looks again when that is put right.\n"
}
