package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/yamlfile"
	"github.com/pawl/pawl/schemas"
)

// MaxBytes is the size of the largest configuration file.
const MaxBytes = 256 << 10

// Parse reads a configuration file. Its errors begin with name and, where there is one, the line.
func Parse(name string, data []byte) (Config, error) { return parseOver(Default(), name, data) }

func parseOver(start Config, name string, data []byte) (Config, error) {
	c, line, err := parse(start, data)
	var syntax yaml.Error
	if errors.As(err, &syntax) && syntax.GetToken() != nil {
		line, err = syntax.GetToken().Position.Line, fmt.Errorf("this is not valid YAML (%s); check the line's indentation and quotes", syntax.GetMessage())
	}
	switch {
	case err != nil && line > 0 && hasNoBreakSpace(data, line):
		return Config{}, fmt.Errorf("%s, line %d: %w. That line has a no-break space, as text from a web page may; type an ordinary one", name, line, err)
	case err != nil && line > 0:
		return Config{}, fmt.Errorf("%s, line %d: %w", name, line, err)
	case err != nil:
		return Config{}, fmt.Errorf("%s: %w", name, err)
	}
	return c, nil
}

func hasNoBreakSpace(data []byte, line int) bool {
	text, _ := plain.Decode(data)
	lines := strings.Split(text, "\n")
	return line <= len(lines) && strings.ContainsRune(lines[line-1], '\u00a0')
}

func parse(c Config, data []byte) (_ Config, line int, err error) {
	root, err := parseYAML(data)
	if root == nil {
		return c, 0, err
	}
	var document any
	if err := yaml.NodeToValue(root, &document); err != nil || document == nil {
		return c, 0, err
	}
	if faults := schemas.Check(schemas.Load("config"), document); len(faults) > 0 {
		return c, lineOf(root, faults[0].Path), errors.New(faults[0].Message)
	}
	checked, err := json.Marshal(document)
	if err != nil {
		return c, 0, err
	}
	if err := json.Unmarshal(checked, &c); err != nil {
		return c, 0, err
	}
	for i := range c.Rubrics {
		if c.Rubrics[i], err = complete(c.Rubrics[i]); err != nil {
			return c, lineOf(root, []string{"rubrics"}), err
		}
	}
	return c, 0, nil
}

// parseYAML returns the file's one document, or nil if it has none.
func parseYAML(data []byte) (ast.Node, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("it is larger than %d KB; shorten it", MaxBytes>>10)
	}
	text, err := plain.Decode(data)
	if err != nil {
		return nil, err
	}
	return yamlfile.Parse(text)
}

// lineOf returns the line of the deepest key on path that the file spells out.
func lineOf(node ast.Node, path []string) int {
	line := node.GetToken().Position.Line
	for _, key := range path {
		if anchor, ok := node.(*ast.AnchorNode); ok {
			node = anchor.Value
		}
		mapping, ok := node.(*ast.MappingNode)
		if !ok {
			break
		}
		i := slices.IndexFunc(mapping.Values, func(v *ast.MappingValueNode) bool { return v.Key.GetToken().Value == key })
		if i < 0 {
			break
		}
		line, node = mapping.Values[i].Key.GetToken().Position.Line, mapping.Values[i].Value
	}
	return line
}
