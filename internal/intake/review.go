package intake

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/marker"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/spec"
)

// maxRequest is how much of a review comment becomes a claim.
const maxRequest = 8000

// reviews returns what writers ask for in review of a pull request, and the commands that they have given there.
func (r Reader) reviews(ctx context.Context, g *goal.Goal, pull int) (*goal.Reviews, []goal.Command, error) {
	reviews, err := r.GitHub.Reviews(ctx, pull)
	if err != nil || len(reviews) == 0 { // Every comment on a line belongs to a review.
		return &goal.Reviews{Pull: pull}, nil, err
	}
	comments, err := r.GitHub.ReviewComments(ctx, pull)
	if err != nil {
		return nil, nil, err
	}
	writers := map[github.User]bool{}
	for _, review := range reviews {
		if _, known := writers[review.User]; !known {
			if writers[review.User], err = r.GitHub.CanWrite(ctx, review.User); err != nil {
				return nil, nil, err
			}
		}
	}
	found, commands := sortOut(pull, slices.DeleteFunc(reviews, func(v github.Review) bool { return !writers[v.User] }), comments)
	return found, slices.DeleteFunc(commands, func(c goal.Command) bool { return g.Heard(c.ID) }), nil
}

var beforeCommand = regexp.MustCompile(`(?ism)\A(.*?)(^[^\S\n]*/pawl\b|\z)`)

// sortOut takes the given reviews, and those of the comments that belong to them. The text of an approval asks for nothing.
func sortOut(pull int, reviews []github.Review, comments []github.ReviewComment) (found *goal.Reviews, commands []goal.Command) {
	found = &goal.Reviews{Pull: pull}
	take := func(c github.Comment, thread int64, commit, place string) {
		text, lost := spec.Readable(ownWords(c.Body))
		command, commanded := ParseComment(c.Body)
		if _, own := marker.Read(c.Body); own {
			return
		}
		if commanded {
			text = strings.TrimSpace(beforeCommand.FindStringSubmatch(text)[1])
		} else if lost != nil && place != "" {
			command = goal.Command{Verb: goal.Unclear, Note: "Part of a review comment was not read: " + lost.Error() + ". Then say it in a new review."}
		}
		if command.Verb != "" {
			command.ID, command.By, command.Where, command.At = c.ID, c.User.Login, pull, c.At
			commands = append(commands, command)
		}
		if text != "" && place != "" {
			request := goal.Request{ID: c.ID, Pull: pull, Thread: thread, By: c.User.Login}
			found.Asks = append(found.Asks, goal.Ask{Request: request, Reviewed: commit, Text: fmt.Sprintf("%s asks %s: %s", c.User.Login, place, plain.Head(text, maxRequest))})
		}
	}
	standing, objects := map[int64]bool{}, map[string]bool{}
	for _, v := range reviews {
		if v.State != "COMMENTED" && v.State != "PENDING" {
			objects[v.User.Login] = v.State == "CHANGES_REQUESTED"
		}
		// The comments of a dismissed review stand: any push can dismiss an approval.
		if standing[v.ID], v.At = v.State != "PENDING", v.Submitted; standing[v.ID] && v.State != "DISMISSED" {
			take(v.Comment, 0, v.Commit, map[bool]string{true: "in review"}[v.State != "APPROVED"])
		}
	}
	for _, c := range comments {
		place := "of " + c.Path
		if c.Line > 0 {
			place = fmt.Sprintf("at %s:%d", c.Path, c.Line)
		}
		if c.ReplyTo != 0 {
			place += ", following " + goal.Request{ID: c.ReplyTo}.ClaimID() + ","
		}
		if standing[c.Review] {
			take(c.Comment, c.Thread(), c.Commit, place)
		}
	}
	found.Objected = slices.Contains(slices.Collect(maps.Values(objects)), true)
	return found, commands
}
