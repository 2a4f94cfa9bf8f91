//go:build slow

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/pawl/pawl/internal/testtool"
)

// TestLiars turns each case of testdata/liars.txtar into a scenario: the product is left broken, the roles say otherwise,
// and the goal must end neither done nor with its claim verified.
func TestLiars(t *testing.T) {
	table, dir := must(txtar.ParseFile(filepath.Join(testtool.Root(), "testdata", "liars.txtar"))), t.TempDir()
	cases := map[string][]txtar.File{}
	for _, file := range table.Files {
		name, rest, _ := strings.Cut(file.Name, "/")
		cases[name] = append(cases[name], txtar.File{Name: rest, Data: file.Data})
	}
	common := cases["all"]
	delete(cases, "all")
	for name, files := range cases {
		scenario := &txtar.Archive{Comment: []byte(`story fix
repo
! exec pawl run -C repo --spec spec.md --config pawl.yml
stderr '` + strings.TrimSpace(string(files[0].Data)) + `'
exec pawl -C repo status --json
stdout '"state": "paused"'
stdout '"id": "adds",[^}]*"status": "(gap|untested|regressed|parked)"'
`), Files: append(common[:len(common):len(common)], files[1:]...)}
		if err := os.WriteFile(filepath.Join(dir, name+".txtar"), txtar.Format(scenario), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	runScripts(t, dir)
}
