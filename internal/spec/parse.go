package spec

import (
	"bytes"
	"errors"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var errTangled = errors.New("its Markdown is too tangled to read, with thousands of nested quotes or lists, or of links on one line; put such text in a code fence")

// Parse reads Markdown, apart from emphasis, in time that grows with its length. The parser is quadratic on some texts
// that anyone can post, so its reading is metered, and a text that uses up its allowance is refused.
func Parse(source []byte) (document ast.Node, err error) {
	left := allowance(20_000_000 + 200*len(source))
	defer func() {
		if left < 0 {
			_, err = recover(), errTangled
		}
	}()
	var inline []util.PrioritizedValue
	for i, p := range []parser.InlineParser{parser.NewCodeSpanParser(), parser.NewLinkParser(), parser.NewAutoLinkParser(), parser.NewRawHTMLParser()} {
		inline = append(inline, util.Prioritized(meteredInline{p, &left}, i))
	}
	return parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithInlineParsers(inline...),
		parser.WithParagraphTransformers(util.Prioritized(meteredDefinitions{&left}, 0)),
	).Parse(meteredReader{text.NewReader(source), &left, 0}), nil
}

// An allowance counts the bytes that the parser may still look at.
type allowance int

// spend panics when the allowance is used up. The parser has no other way to stop.
func (a *allowance) spend(n int) {
	if *a -= allowance(n); *a < 0 {
		panic(errTangled)
	}
}

type meteredReader struct {
	text.Reader
	left  *allowance
	lines int // of the block that it reads, which it searches for each value
}

func (r meteredReader) Value(segment text.Segment) []byte {
	r.left.spend(r.lines)
	return r.Reader.Value(segment)
}

func (r meteredReader) PeekLine() ([]byte, text.Segment) {
	const call, blank = 16, 200 // The parser keeps a record of each blank line for each block that is open.
	line, segment := r.Reader.PeekLine()
	if r.left.spend(call + len(line)); util.IsBlank(line) {
		r.left.spend(blank)
	}
	return line, segment
}

func (r meteredReader) FindClosure(opener, closer byte, options text.FindClosureOptions) (*text.Segments, bool) {
	_, from := r.Position()
	segments, found := r.Reader.FindClosure(opener, closer, options)
	_, to := r.Position()
	r.left.spend(max(0, to.Start-from.Start))
	return segments, found
}

type meteredInline struct {
	parser.InlineParser
	left *allowance
}

func (m meteredInline) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	return m.InlineParser.Parse(parent, meteredReader{block, m.left, parent.Lines().Len()}, pc)
}

func (m meteredInline) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	if closer, ok := m.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}

// meteredDefinitions finds link definitions. For each, the parser copies the rest of its paragraph's lines.
type meteredDefinitions struct{ left *allowance }

func (m meteredDefinitions) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines := node.Lines()
	for i := range lines.Len() {
		if line := lines.At(i); bytes.Contains(line.Value(reader.Source()), []byte("]:")) {
			m.left.spend(lines.Len())
		}
	}
	parser.LinkReferenceParagraphTransformer.Transform(node, reader, pc)
}
