package intake

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/spec"
)

var (
	// quoted matches a quote's lines, and the line in which a mail program names their author.
	quoted = regexp.MustCompile(`(?m)(?:^(?:On .*\n?.*wrote|.*\S@\S.*) ?: *\n+)?(?:^[ \t]*>.*\n?)+`)
	// appended matches the earlier message that some mail programs put below a reply, with no marks on its lines.
	appended = regexp.MustCompile(`(?m)^(?:-{3,} ?(?i:original|forwarded) (?i:message)|_{20,}\n+\pL+ ?: |\**From:.*\n\**(?:Sent|Date):)(?s:.*)`)
)

// ownWords returns a comment less what it quotes, which may be a stranger's and so must reach no role.
func ownWords(comment string) string { return without(without(comment, appended), quoted) }

// without removes what a pattern matches outside code blocks. A text that cannot be parsed has none.
func without(markdown string, pattern *regexp.Regexp) string {
	markdown = plain.Visible(markdown)
	masked := []byte(markdown)
	if document, err := spec.Parse([]byte(markdown)); err == nil {
		_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
			for i := 0; entering && isCode(n, markdown) && i < n.Lines().Len(); i++ {
				line := n.Lines().At(i)
				clear(bytes.TrimSuffix(masked[line.Start:line.Stop], []byte("\n")))
			}
			return ast.WalkContinue, nil
		})
	}
	var kept strings.Builder
	at := 0
	for _, match := range pattern.FindAllIndex(masked, -1) {
		kept.WriteString(markdown[at:match[0]])
		at = match[1]
	}
	return strings.TrimSpace(kept.String() + markdown[at:])
}

// isCode reports whether a node is a code block. A fence that was left open is none, or it would take in the quote below a reply.
func isCode(n ast.Node, markdown string) bool {
	if n.Kind() != ast.KindFencedCodeBlock || n.Lines().Len() == 0 {
		return n.Kind() == ast.KindCodeBlock
	}
	return strings.TrimSpace(markdown[n.Lines().At(n.Lines().Len()-1).Stop:]) != ""
}
