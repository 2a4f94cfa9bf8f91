package intake

import (
	"context"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/marker"
	"github.com/pawl/pawl/internal/spec"
)

// Commands returns what writers have told Pawl on an issue or a pull request, less what heard says is known already.
func (r Reader) Commands(ctx context.Context, number int, heard func(id int64) bool) ([]goal.Command, error) {
	comments, err := r.GitHub.Comments(ctx, number)
	if github.Gone(err) {
		return nil, nil
	}
	var found []goal.Command
	for _, comment := range comments {
		// With a personal token, Pawl's own comments are a writer's.
		if _, own := marker.Read(comment.Body); own || heard(comment.ID) {
			continue
		}
		c, ok := ParseComment(comment.Body)
		if !ok {
			continue
		}
		if trusted, err := r.GitHub.CanWrite(ctx, comment.User); err != nil {
			return nil, err
		} else if trusted {
			c.ID, c.By, c.Where = comment.ID, comment.User.Login, number
			found = append(found, c)
		}
	}
	return found, err
}

// ParseComment returns the command in a comment: from the first line that starts with "/pawl" to the comment's end.
// A line in a quote, a list or a code block is not a command, nor is one that a reader cannot see.
func ParseComment(comment string) (goal.Command, bool) {
	const prefix = "/pawl"
	if !strings.Contains(strings.ToLower(comment), prefix) {
		return goal.Command{}, false
	}
	source := []byte(spec.Readable(strings.TrimSpace(comment)))
	for block := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild(); block != nil; block = block.NextSibling() {
		for i := 0; block.Kind() == ast.KindParagraph && i < block.Lines().Len(); i++ {
			line := block.Lines().At(i)
			if words := strings.Fields(string(line.Value(source))); len(words) > 0 && strings.EqualFold(words[0], prefix) {
				return goal.ParseCommand(strings.TrimSpace(string(source[line.Start:]))[len(prefix):]), true
			}
		}
	}
	return goal.Command{}, false
}

// steering returns the new commands on a goal's issue, on its pull request, and on the issues where it has asked a question.
func (r Reader) steering(ctx context.Context, g *goal.Goal) ([]goal.Command, error) {
	threads := []int{g.Issue, g.Links[goal.PullLink].Number}
	for _, c := range g.With(goal.Parked) {
		threads = append(threads, g.IssueOf(c))
	}
	slices.Sort(threads)
	var all []goal.Command
	for _, number := range slices.DeleteFunc(slices.Compact(threads), func(n int) bool { return n == 0 }) {
		commands, err := r.Commands(ctx, number, g.Heard)
		if err != nil {
			return nil, err
		}
		all = append(all, commands...)
	}
	slices.SortFunc(all, func(a, b goal.Command) int { return int(a.ID - b.ID) })
	return all, nil
}

// dropped returns a command to retire each claim that has regressed on the default branch and that a writer
// has given up: by closing its issue as not planned, or by saying so there.
func (r Reader) dropped(ctx context.Context, g *goal.Goal) ([]goal.Command, error) {
	byIssue := map[int][]string{}
	for _, c := range g.Where(func(c goal.Claim) bool { return c.Guilty != "" && g.Issue != 0 }) {
		byIssue[g.IssueOf(c)] = append(byIssue[g.IssueOf(c)], c.ID)
	}
	var all []goal.Command
	for number, claims := range byIssue {
		said, err := r.Commands(ctx, number, g.Heard)
		if err != nil {
			return nil, err
		}
		closing, err := r.closedAsNotPlanned(ctx, number)
		if err != nil {
			return nil, err
		}
		if closing.ID != 0 { // Events and comments are numbered apart.
			said = append(said, goal.Command{ID: -closing.ID, By: closing.Actor.Login, Verb: goal.Retire})
		}
		for _, c := range said {
			if len(c.Claims) == 0 {
				c.Claims = claims
			}
			if c.Verb == goal.Retire {
				all = append(all, c)
			}
		}
	}
	return all, nil
}

// closedAsNotPlanned returns the event in which a writer so closed an issue, or the zero event.
func (r Reader) closedAsNotPlanned(ctx context.Context, number int) (github.Event, error) {
	issue, err := r.GitHub.Issue(ctx, number)
	if github.Gone(err) || err == nil && (!issue.Closed() || issue.Reason != "not_planned") {
		return github.Event{}, nil
	}
	if err != nil {
		return github.Event{}, err
	}
	events, err := r.GitHub.Events(ctx, number)
	for _, e := range slices.Backward(events) {
		if e.Kind == "closed" {
			if trusted, err := r.GitHub.CanWrite(ctx, e.Actor); !trusted {
				return github.Event{}, err
			}
			return e, nil
		}
	}
	return github.Event{}, err
}
