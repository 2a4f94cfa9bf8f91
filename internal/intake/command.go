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
	"github.com/pawl/pawl/internal/plain"
)

// lastContinue returns the id of the latest comment in which a writer answers the current pause with "/pawl continue", or 0.
// One that was written before the pause was announced answers nothing.
func (r Reader) lastContinue(ctx context.Context, g *goal.Goal) (int64, error) {
	comments, err := r.GitHub.Comments(ctx, g.Issue)
	if err != nil {
		return 0, err
	}
	notice, err := r.notice(ctx, g, comments)
	if err != nil || notice == 0 {
		return 0, err
	}
	for _, c := range slices.Backward(comments) {
		// With a personal token, Pawl's own comments are a writer's.
		if _, own := marker.Read(c.Body); own || c.ID <= notice || !slices.Contains(commands(c.Body), "continue") {
			continue
		}
		if trusted, err := r.GitHub.CanWrite(ctx, c.User); err != nil || trusted {
			return c.ID, err
		}
	}
	return 0, nil
}

// notice returns the id of the comment that announced the current pause, or 0.
func (r Reader) notice(ctx context.Context, g *goal.Goal, comments []github.Comment) (int64, error) {
	if link := g.Links[goal.HaltLink]; link.Nth == g.Halts {
		return link.ID, nil
	}
	for _, c := range comments { // Pawl may have stopped before it could record the comment.
		if _, ok, err := marker.Find(ctx, r.GitHub, marker.Key(g.ID, marker.Nth(goal.HaltLink, g.Halts)), c.Body, c.User); ok || err != nil {
			return c.ID, err
		}
	}
	return 0, nil
}

// commands returns what follows "/pawl" on each line that starts with it, in lower case. A line in a quote, a list
// or a code block is not a command.
func commands(comment string) []string {
	source := []byte(strings.TrimSpace(plain.Visible(comment)))
	var found []string
	for block := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() != ast.KindParagraph {
			continue
		}
		for line := range strings.Lines(strings.ToLower(string(block.Lines().Value(source)))) {
			if words := strings.Fields(line); len(words) > 1 && words[0] == "/pawl" {
				found = append(found, strings.TrimRight(strings.Join(words[1:], " "), ".!"))
			}
		}
	}
	return found
}
