package yamlfile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
)

// The parser's cost grows with the square of a mapping's keys, and it copies into each value the keys that lead to it.
const (
	maxTokens = 50_000
	maxDepth  = 40
	maxKeys   = 1000 // in one mapping
	maxPath   = 500  // bytes in the keys that lead to one value
)

// scan returns a text's tokens, less comments, unless they pass a limit.
func scan(text string) (token.Tokens, error) {
	tokens := slices.DeleteFunc(lexer.Tokenize(text), func(t *token.Token) bool { return t.Type == token.CommentType })
	open, previous := nesting{{}}, &token.Token{Position: &token.Position{}}
	for i, t := range tokens {
		open.follow(previous, t)
		previous = t
		var err error
		switch {
		case i >= maxTokens:
			err = fmt.Errorf("it has more than %d keys, values and marks; shorten it", maxTokens)
		case len(open) > maxDepth:
			err = fmt.Errorf("it nests more than %d levels deep, which no setting needs; check its brackets and indentation", maxDepth)
		case open.top().keys > maxKeys:
			err = fmt.Errorf("it has more than %d keys side by side; use fewer", maxKeys)
		case open.path() > maxPath:
			err = fmt.Errorf("a key and those above it are longer than %d bytes; shorten them, or put quotes round text that has a colon", maxPath)
		case t.Type == token.MappingKeyType:
			err = errors.New(`it has a key that starts with "?"; write it as key: value`)
		}
		if err != nil {
			return nil, fmt.Errorf("at line %d, %w", t.Position.Line, err)
		}
	}
	return tokens, nil
}

// A level is a mapping or a list that has not ended.
type level struct {
	column  int // of its entries; 0 for the top, and for a bracket
	keys    int
	keySize int // of its latest key
}

// A nesting is the levels round a token, outermost first.
type nesting []level

func (n nesting) top() *level { return &n[len(n)-1] }

func (n nesting) path() (size int) {
	for _, l := range n {
		size += l.keySize
	}
	return size
}

func (n *nesting) follow(previous, t *token.Token) {
	if t.Position.Line != previous.Position.Line || previous.Type == token.SequenceEntryType {
		column := max(1, t.Position.Column)
		if n.closeTo(column); n.top().column < column {
			*n = append(*n, level{column: column})
		}
	}
	switch t.Type {
	case token.SequenceStartType, token.MappingStartType:
		*n = append(*n, level{})
	case token.SequenceEndType, token.MappingEndType:
		n.closeTo(0)
		*n = (*n)[:max(1, len(*n)-1)]
	case token.MappingValueType:
		n.top().keys++
		n.top().keySize = len(previous.Value)
	}
}

// closeTo ends the levels that are indented past a column, as far as the nearest bracket.
func (n *nesting) closeTo(column int) {
	for n.top().column > column {
		*n = (*n)[:len(*n)-1]
	}
}
