package render

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/plain"
)

// A Note is a finding at a line. The path is as the finding gave it, and may not exist.
type Note struct {
	Path           string
	Line           int
	Title, Message string
}

// place matches "src/a.go:12", "a.py line 12" and a Python traceback's `"a.py", line 12`.
var place = regexp.MustCompile("([\\w./@+-]*\\w\\.\\w+)[`\"]?(?::|,? line )([1-9]\\d{0,6})\\b")

// notes finds the lines that a finding's texts name.
func notes(title string, texts ...string) []Note {
	var found []Note
	for _, text := range texts {
		for _, m := range place.FindAllStringSubmatch(text, 5) {
			line, _ := strconv.Atoi(m[2])
			// A probe's output has the paths of the sandbox.
			n := Note{Path: path.Clean(strings.TrimPrefix(m[1], "/pawl/work/")), Line: line, Title: title, Message: plain.Head(plain.Visible(text), 2000)}
			if !slices.ContainsFunc(found, func(f Note) bool { return f.Path == n.Path && f.Line == n.Line }) {
				found = append(found, n)
			}
		}
	}
	return found
}
