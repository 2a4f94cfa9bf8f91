package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testtool"
)

func TestSecurityPageNamesRealTests(t *testing.T) {
	root, exists := os.DirFS(testtool.Root()), map[string]bool{}
	declaration := regexp.MustCompile(`(?m)^func (\w+)\(\w \*testing\.[TF]\)`)
	for _, pattern := range []string{"*/*_test.go", "*/*/*_test.go", "testdata/script/*.txtar", "testdata/reliability/*.txtar"} {
		for _, file := range must(fs.Glob(root, pattern)) {
			exists[filepath.Base(file)] = true
			for _, found := range declaration.FindAllSubmatch(must(fs.ReadFile(root, file)), -1) {
				exists[string(found[1])] = true
			}
		}
	}
	for line := range strings.Lines(string(must(fs.ReadFile(root, "docs/security.md")))) {
		cells := strings.Split(line, " | ")
		if len(cells) != 2 || cells[0] == "| Promise" {
			continue
		}
		for name := range strings.SplitSeq(cells[1], ",") {
			if name = strings.Trim(name, "`| \n"); !exists[name] {
				t.Errorf("docs/security.md names %q, which is no test", name)
			}
		}
	}
}
