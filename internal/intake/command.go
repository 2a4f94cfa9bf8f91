package intake

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/marker"
	"github.com/pawl/pawl/internal/plain"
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

var (
	call      = regexp.MustCompile(`(?i)^[\s\pZ]*` + prefix + `(?:[:,]|[\s\pZ]|$)`)
	signature = regexp.MustCompile(`\n(?:-- ?(?:\n[^\n` + "`" + `]*){0,6}|Sent from my .*)$`)
)

// ParseComment returns the command in a comment: the writer's own words, from the first line that starts with "/pawl".
// A line in a quote, a list or a code block is not a command, nor is one that a reader cannot see.
func ParseComment(comment string) (goal.Command, bool) {
	if !mentions(comment) {
		return goal.Command{}, false
	}
	comment = strings.TrimSpace(plain.Visible(comment))
	shown, _ := spec.Readable(comment)
	said, ok := afterCall(without(shown, appended))
	if !ok {
		return goal.Command{}, false
	}
	own := ownWords(said)
	text := strings.TrimSpace(signature.ReplaceAllString(own, ""))
	c := goal.ParseCommand(text[len(call.FindString(text)):])
	if c.Verb != goal.Guide && c.Verb != goal.Help {
		return c, true
	}
	switch _, lost := spec.Readable(ownWords(comment)); {
	case lost != nil:
		c = goal.Command{Verb: goal.Unclear, Note: "Nothing was done: " + lost.Error() + ". Then say it in a new comment."}
	case own != said && strings.HasSuffix(text, ":"):
		c = goal.Command{Verb: goal.Unclear, Note: "Nothing was done: Pawl does not read quotes, which may be anyone's. Say it in your own words, or in a code fence."}
	case c.Verb == goal.Guide && !strings.HasSuffix(shown, text):
		c.Note = "Quoted text and signatures were left out."
	}
	return c, true
}

// afterCall returns a text from the first line that calls Pawl. Above a line of dashes, that line is a heading.
func afterCall(markdown string) (string, bool) {
	document, err := spec.Parse([]byte(markdown))
	if err != nil {
		return "", false
	}
	for block := document.FirstChild(); block != nil; block = block.NextSibling() {
		for i := 0; (block.Kind() == ast.KindParagraph || block.Kind() == ast.KindHeading) && i < block.Lines().Len(); i++ {
			if line := block.Lines().At(i); call.MatchString(markdown[line.Start:line.Stop]) {
				return strings.TrimSpace(markdown[line.Start:]), true
			}
		}
	}
	return "", false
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
