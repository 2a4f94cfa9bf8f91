// Package yamlfile reads the YAML in a repository, and refuses what would take far more time or memory than its size suggests.
package yamlfile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

const (
	maxDepth    = 20
	maxExpanded = 2 << 20
)

// Parse returns a file's one document, or nil if it has none.
func Parse(text string) (ast.Node, error) {
	tokens := lexer.Tokenize(text)
	if depth(tokens) > maxDepth {
		return nil, fmt.Errorf("it nests more than %d levels deep, which no setting needs; check its brackets", maxDepth)
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, err
	}
	documents := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil || d.Body.Type() == ast.DirectiveType })
	switch len(documents) {
	case 0:
		return nil, nil
	case 1:
	default:
		return nil, errors.New("it holds several YAML documents; remove the --- between them")
	}
	e := &expansion{anchors: map[string]int{}}
	if ast.Walk(e, documents[0].Body); e.bytes > maxExpanded {
		return nil, fmt.Errorf("its aliases expand to more than %d MB; use fewer", maxExpanded>>20)
	}
	return documents[0].Body, nil
}

// depth measures the nesting that costs no indentation, which is the kind that a small file can make huge.
func depth(tokens token.Tokens) (deepest int) {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		default:
			dashes = 0
		}
		deepest = max(deepest, brackets+dashes)
	}
	return deepest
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
		const overhead = 4
		if e.bytes += overhead; node.GetToken() != nil {
			e.bytes += len(node.GetToken().Value)
		}
		return e
	}
	return nil
}
