// Package intake reads what people have said and done on GitHub, and turns it into facts about a goal.
//
// It reads state, never events, so a delivery that is lost or repeated changes nothing. Only writers count.
package intake

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/secret"
	"github.com/pawl/pawl/internal/spec"
)

// Label is the label that makes an issue a goal.
const Label = "pawl"

// A Reader reads one repository.
type Reader struct {
	GitHub  *github.Client
	Secrets secret.Known // to take out of CI's logs
}

// A Refusal says why an issue cannot become a goal as it stands, and what would change that.
type Refusal struct {
	Issue  int
	Reason string
}

func (r *Refusal) Error() string { return fmt.Sprintf("issue %d is not a goal: %s", r.Issue, r.Reason) }

// Admit returns a [*Refusal] unless a writer has asked Pawl to work on the issue as it now reads.
func (r Reader) Admit(ctx context.Context, issue github.Issue) error {
	refuse := func(reason string) error { return &Refusal{issue.Number, reason} }
	switch {
	case issue.Pull != nil:
		return refuse("it is a pull request; name an issue")
	case issue.Closed():
		return refuse("it is closed; reopen it")
	case !issue.Has(Label):
		return refuse("it does not have the label " + Label + "; add that label")
	}
	if _, err := spec.FromIssue(issue.Title, issue.Body); err != nil {
		return refuse(err.Error())
	}
	approval, err := r.approval(ctx, issue)
	if err == nil && approval.refusal != "" {
		return refuse(approval.refusal)
	}
	return err
}

// Intake reports the facts about a goal and, if a writer has approved a new spec, its text. others are all the ledger's goals.
func (r Reader) Intake(ctx context.Context, g *goal.Goal, others []*goal.Goal) (facts goal.Facts, text string, err error) {
	issue, facts, err := r.wanted(ctx, g)
	if err != nil {
		return facts, "", err
	}
	if err := r.pull(ctx, g, &facts); err != nil {
		return facts, "", err
	}
	said, err := r.onPriorities(ctx, g, facts.Withdrawn == "" && g.Merge.Commit == "")
	facts.Commands = append(facts.Commands, said...)
	slices.SortFunc(facts.Commands, func(a, b goal.Command) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
	if err != nil || facts.Withdrawn != "" {
		return facts, "", err
	}
	if g.Issue != 0 {
		facts.ToMend = goal.ToMend(others, g.Issue)
		text, err = r.readSpec(ctx, g, issue, &facts)
	}
	if err == nil && g.Merge.Commit == "" && g.Changed() && g.Phase == goal.Concluded && g.Replayed == g.Head {
		facts.Checks, err = r.checks(ctx, g)
	}
	return facts, text, err
}

// Interruptions reports only the facts that can call a step off.
func (r Reader) Interruptions(ctx context.Context, g *goal.Goal) (goal.Facts, error) {
	_, facts, err := r.wanted(ctx, g)
	return facts, err
}

// wanted reads a goal's issue and, unless the goal is withdrawn, its new commands.
func (r Reader) wanted(ctx context.Context, g *goal.Goal) (issue github.Issue, facts goal.Facts, err error) {
	if g.Issue == 0 {
		facts.Commands, err = r.steering(ctx, g)
		return issue, facts, err
	}
	switch issue, err = r.GitHub.Issue(ctx, g.Issue); {
	case github.Gone(err):
		facts.Withdrawn, err = "its issue was deleted or moved", nil
	case err != nil:
	case issue.Closed():
		facts.Withdrawn = "its issue was closed"
	case !issue.Has(Label):
		facts.Withdrawn = "its issue lost the label " + Label
	default:
		facts.Commands, err = r.steering(ctx, g)
	}
	return issue, facts, err
}

// readSpec looks for approval wherever the issue would give the goal something new: other words, or a second life.
func (r Reader) readSpec(ctx context.Context, g *goal.Goal, issue github.Issue, facts *goal.Facts) (string, error) {
	s, unreadable := spec.FromIssue(issue.Title, issue.Body)
	changed := s.Digest() != g.Spec && !g.Repair // Pawl itself keeps rewriting a repair's issue.
	again := g.Repair && len(g.Unmended(facts.ToMend)) > 0
	if !changed && !again && g.Spec != "" && g.State != goal.Cancelled {
		return "", nil
	}
	approval, err := r.approval(ctx, issue)
	switch {
	case err != nil:
		return "", err
	case g.Spec == "" && (approval.refusal != "" || unreadable != nil):
		return "", &Refusal{issue.Number, "it changed just as Pawl started; run Pawl again"}
	case approval.refusal != "" && g.State == goal.Cancelled:
		facts.Withdrawn = approval.refusal
	case approval.refusal != "":
		facts.Unapproved, facts.ToMend = changed, nil
	case changed && unreadable != nil: // To go on from the earlier text would pass over what a writer has asked for.
		return "", &Refusal{issue.Number, unreadable.Error()}
	case changed:
		facts.Title, facts.Spec, facts.ApprovedBy = s.Title, s.Digest(), approval.by
		return s.Text, nil
	}
	return "", nil
}
