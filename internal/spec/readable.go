package spec

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/pawl/pawl/internal/plain"
)

// unrendered matches the HTML that GitHub drops with its content: comments, declarations and instructions.
var unrendered = regexp.MustCompile(`(?s)<!--.*?(?:-->|$)|<[!?][^>]*(?:>|$)`)

// Readable drops the parts of Markdown that its rendering does not show. The writer who approves
// an issue sees only the rendering, so the rest could carry instructions that nobody approved.
//
// If a part is not plainly meant to be hidden, lost says where it is, and shown is still what a reader sees.
// Of a text that [Parse] refuses, nothing is shown.
func Readable(markdown string) (shown string, lost error) {
	source := []byte(plain.Visible(markdown))
	document, err := Parse(source)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	at := 0
	for _, span := range hidden(source, document) {
		if part := bytes.TrimSpace(span.Value(source)); lost == nil && !meantToHide(part) {
			lost = fmt.Errorf("GitHub hides the text that starts with %q on line %d; put it in backticks or a code fence, or remove it",
				plain.Head(strings.Fields(string(part))[0], 20), 1+bytes.Count(source[:span.Start], []byte("\n")))
		}
		out.Write(source[at:max(at, span.Start)])
		at = max(at, span.Stop)
	}
	out.Write(source[at:])
	return strings.TrimSpace(out.String()), lost
}

// spareDefinition matches the idiom "[//]: # (a comment)", and an address that no link uses.
var spareDefinition = regexp.MustCompile(`^\[[^\]]*\]:\s*(#|<>|<?\w+://)`)

// meantToHide tells comments from text such as "<?php" or "[ERROR]: timeout". A comment that holds the start of another was left open.
func meantToHide(part []byte) bool {
	if inside, comment := bytes.CutPrefix(part, []byte("<!--")); comment {
		return bytes.HasSuffix(inside, []byte("-->")) && !bytes.Contains(inside, []byte("<!--"))
	}
	return len(part) == 0 || spareDefinition.Match(part)
}

// hidden returns the spans of source that are not rendered, in order.
func hidden(source []byte, document ast.Node) []text.Segment {
	var (
		spans       []text.Segment
		definitions []*ast.LinkReferenceDefinition
		used        = map[string]bool{}
	)
	inHTML := func(start, stop int) {
		for _, m := range unrendered.FindAllIndex(source[start:stop], -1) {
			spans = append(spans, text.NewSegment(start+m[0], start+m[1]))
		}
	}
	use := func(r *ast.ReferenceLink) {
		if r != nil {
			used[util.ToLinkReference(r.Value)] = true
		}
	}
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.HTMLBlock:
			whole := extent(n.Lines())
			inHTML(whole.Start, max(whole.Stop, n.ClosureLine.Stop))
		case *ast.RawHTML:
			whole := extent(n.Segments)
			inHTML(whole.Start, whole.Stop)
		case *ast.LinkReferenceDefinition:
			definitions = append(definitions, n)
		case *ast.Link:
			use(n.Reference)
		case *ast.Image:
			use(n.Reference)
		}
		return ast.WalkContinue, nil
	})
	for _, d := range definitions {
		label := util.ToLinkReference(d.Label)
		if !used[label] {
			spans = append(spans, extent(d.Lines()))
		}
		delete(used, label) // Only a label's first definition counts.
	}
	slices.SortFunc(spans, func(a, b text.Segment) int { return a.Start - b.Start })
	return spans
}

func extent(lines *text.Segments) text.Segment {
	if lines.Len() == 0 {
		return text.Segment{}
	}
	return text.NewSegment(lines.At(0).Start, lines.At(lines.Len()-1).Stop)
}
