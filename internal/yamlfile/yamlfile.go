// Package yamlfile reads the YAML in a repository, and refuses what would take far more time or memory than its size suggests.
package yamlfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

const maxExpanded = 2 << 20

// Parse returns a file's one document, or nil if it has none.
func Parse(text string) (ast.Node, error) {
	tokens, err := scan(text)
	if err != nil {
		return nil, err
	}
	if tokens, err = onlyDocument(tokens); len(tokens) == 0 {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, err
	}
	root, e := file.Docs[0].Body, &expansion{anchors: map[string]int{}}
	if ast.Walk(e, root); e.bytes > maxExpanded {
		return nil, fmt.Errorf("its text and aliases expand to more than %d MB, or %d values and lines; shorten it", maxExpanded>>20, maxTokens)
	}
	return root, nil
}

// onlyDocument returns the tokens of the one document that is not empty. Left to split them, the parser drops all that follows an empty one.
func onlyDocument(tokens token.Tokens) (document token.Tokens, err error) {
	ended, directive := false, 0
	for _, t := range tokens {
		switch {
		case t.Type == token.DocumentHeaderType || t.Type == token.DocumentEndType:
			ended = len(document) > 0
		case t.Type == token.DirectiveType && len(document) == 0 || t.Position.Line == directive:
			directive = t.Position.Line
		case ended:
			return nil, errors.New("it holds several YAML documents; remove the --- between them")
		default:
			document = append(document, t)
		}
	}
	return document, nil
}

// An expansion adds up the size of a document with its aliases written out.
type expansion struct {
	bytes   int
	anchors map[string]int
}

func (e *expansion) Visit(node ast.Node) ast.Visitor {
	switch node := node.(type) {
	case nil:
	case *ast.AnchorNode:
		before := e.bytes
		ast.Walk(e, node.Value)
		e.anchors[node.Name.GetToken().Value] = min(e.bytes-before, maxExpanded) // Or it could overflow.
	case *ast.AliasNode:
		e.bytes += e.anchors[node.Value.GetToken().Value]
	default:
		const overhead = maxExpanded / maxTokens // So aliases cannot make many more values than a file may spell out.
		if e.bytes += overhead; node.GetToken() != nil {
			e.bytes += len(node.GetToken().Value) + overhead*strings.Count(node.GetToken().Value, "\n")
		}
		return e
	}
	return nil
}
