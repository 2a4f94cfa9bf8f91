package testtool

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPathKeepsTheOrderOfTheUsersTools(t *testing.T) {
	var dirs []string
	for _, programs := range []string{"node", "editor", "git node"} {
		dir := t.TempDir()
		for program := range strings.FieldsSeq(programs) {
			if err := os.WriteFile(filepath.Join(dir, program), nil, 0o755); err != nil {
				t.Fatal(err)
			}
		}
		dirs = append(dirs, dir)
	}
	t.Setenv("PATH", strings.Join(dirs, ":"))
	if got, want := path(), dirs[0]+":"+dirs[2]+":"; !strings.Contains(got, want) {
		t.Errorf("the tests' PATH is %s, and should have %s", got, want)
	}
}
