package intake

import (
	"context"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/marker"
	"github.com/pawl/pawl/internal/plain"
)

// lastContinue returns the id of the latest comment in which a writer answers the current pause with "/pawl continue", or 0.
func (r Reader) lastContinue(ctx context.Context, g *goal.Goal) (int64, error) {
	comments, err := r.GitHub.Comments(ctx, g.Issue)
	if err != nil {
		return 0, err
	}
	for _, c := range slices.Backward(comments) {
		if c.ID <= max(g.Continued, g.Links[goal.HaltLink].ID) {
			break
		}
		// With a personal token, Pawl's own comments are a writer's.
		if _, own := marker.Read(c.Body); own || !slices.Contains(commands(c.Body), "continue") {
			continue
		}
		if trusted, err := r.GitHub.CanWrite(ctx, c.User); err != nil || trusted {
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
