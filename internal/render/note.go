package render

import (
	"path"
	"regexp"
	"slices"
	"strconv"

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

// sandboxRoot matches the start of a path in a probe's output, which is the sandbox's. Node prints it as a file: URL.
var sandboxRoot = regexp.MustCompile(`^/+pawl/work/`)

// notes finds the lines that a finding's texts name.
func notes(title string, texts ...string) []Note {
	var found []Note
	for _, text := range texts {
		for _, m := range place.FindAllStringSubmatch(text, 5) {
			line, _ := strconv.Atoi(m[2])
			n := Note{Path: path.Clean(sandboxRoot.ReplaceAllString(m[1], "")), Line: line, Title: title, Message: plain.Head(plain.Visible(text), 2000)}
			if !slices.ContainsFunc(found, func(f Note) bool { return f.Path == n.Path && f.Line == n.Line }) {
				found = append(found, n)
			}
		}
	}
	return found
}
