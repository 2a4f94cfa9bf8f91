package intake

import (
	"context"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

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
		if _, own := marker.Read(comment.Body); own || heard(comment.ID) || !mentions(comment.Body) {
			continue
		}
		if trusted, err := r.GitHub.CanWrite(ctx, comment.User); err != nil {
			return nil, err
		} else if !trusted {
			continue
		}
		if c, ok := ParseComment(comment.Body); ok {
			c.ID, c.By, c.Where, c.At = comment.ID, comment.User.Login, number, comment.At
			found = append(found, c)
		}
	}
	return found, err
}

const prefix = "/pawl"

func mentions(comment string) bool { return strings.Contains(strings.ToLower(comment), prefix) }

// ParseComment returns the command in a comment: from the first line that starts with "/pawl" to the comment's end.
// A line in a quote, a list or a code block is not a command, nor is one that a reader cannot see.
func ParseComment(comment string) (goal.Command, bool) {
	if !mentions(comment) {
		return goal.Command{}, false
	}
	source := []byte(spec.Readable(strings.TrimSpace(comment)))
	document, err := spec.Parse(source)
	if err != nil {
		return goal.Command{}, false
	}
	for block := document.FirstChild(); block != nil; block = block.NextSibling() {
		for i := 0; block.Kind() == ast.KindParagraph && i < block.Lines().Len(); i++ {
			line := block.Lines().At(i)
			if words := strings.Fields(string(line.Value(source))); len(words) > 0 && strings.EqualFold(words[0], prefix) {
				return goal.ParseCommand(strings.TrimSpace(string(source[line.Start:]))[len(prefix):]), true
			}
		}
	}
	return goal.Command{}, false
}

// steering returns the new commands on a goal's issue and on its pull request.
func (r Reader) steering(ctx context.Context, g *goal.Goal) (all []goal.Command, err error) {
	for _, number := range slices.Compact([]int{g.Thread(), g.Links[goal.PullLink].Number}) {
		if number == 0 {
			continue
		}
		commands, err := r.Commands(ctx, number, g.Heard)
		if err != nil {
			return nil, err
		}
		all = append(all, commands...)
	}
	return all, nil
}
