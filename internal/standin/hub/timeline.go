package hub

import (
	"fmt"
	"strings"
)

// A Kind is a sort of event.
type Kind string

// The kinds of event.
const (
	Opened         Kind = "opened"
	PullOpened     Kind = "pull_opened"
	Linked         Kind = "linked" // made a sub-issue after it was opened
	Edited         Kind = "edited"
	Labeled        Kind = "labeled"
	Unlabeled      Kind = "unlabeled"
	Closed         Kind = "closed"
	Reopened       Kind = "reopened"
	Deleted        Kind = "deleted"
	Transferred    Kind = "transferred"
	Ready          Kind = "ready"
	Merged         Kind = "merged"
	Commented      Kind = "commented"
	CommentEdited  Kind = "comment_edited"
	CommentDeleted Kind = "comment_deleted"
	Pushed         Kind = "pushed"
	BranchDeleted  Kind = "branch_deleted"
	Reported       Kind = "reported" // a check run or a commit status
)

// An Event is one thing that happened in a repository.
type Event struct {
	Actor  string
	Kind   Kind
	Number int    // of the issue or pull request
	Text   string // a title, a label, a comment's body, the subject of a push's last commit, or a check's title
	Branch string // that was pushed or deleted, or that a new pull request comes from
	SHA    string // that was pushed or reported on
	Parent int    // of a sub-issue
	Draft  bool   // of a new pull request
	Check  string // the name of a check run, or the context of a status
	Result string // its conclusion, or else its state
}

func (r *Repo) record(e Event) {
	r.timeline = append(r.timeline, e)
	r.announce(e)
}

// String tells the event in one line.
func (e Event) String() string { return e.Actor + " " + e.deed() }

func (e Event) deed() string {
	switch e.Kind {
	case Opened:
		if e.Parent != 0 {
			return fmt.Sprintf("opened #%d %q as a sub-issue of #%d", e.Number, e.Text, e.Parent)
		}
		return fmt.Sprintf("opened #%d %q", e.Number, e.Text)
	case PullOpened:
		if e.Draft {
			return fmt.Sprintf("opened draft pull request #%d %q", e.Number, e.Text)
		}
		return fmt.Sprintf("opened pull request #%d %q", e.Number, e.Text)
	case Linked:
		return fmt.Sprintf("made #%d a sub-issue of #%d", e.Number, e.Parent)
	case Labeled:
		return fmt.Sprintf("added the label %q to #%d", e.Text, e.Number)
	case Unlabeled:
		return fmt.Sprintf("removed the label %q from #%d", e.Text, e.Number)
	case Ready:
		return fmt.Sprintf("marked #%d ready for review", e.Number)
	case Commented:
		return fmt.Sprintf("commented on #%d", e.Number)
	case CommentEdited:
		return fmt.Sprintf("edited a comment on #%d", e.Number)
	case CommentDeleted:
		return fmt.Sprintf("deleted a comment on #%d", e.Number)
	case Pushed:
		return fmt.Sprintf("pushed %.7s %q to %s", e.SHA, e.Text, e.Branch)
	case BranchDeleted:
		return "deleted the branch " + e.Branch
	case Reported:
		report := fmt.Sprintf("reported %s %s on %.7s", e.Check, e.Result, e.SHA)
		if e.Text != "" {
			report += ": " + strings.Join(strings.Fields(e.Text), " ")
		}
		return report
	default:
		return fmt.Sprintf("%s #%d", e.Kind, e.Number)
	}
}
