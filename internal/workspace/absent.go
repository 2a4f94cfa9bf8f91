package workspace

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/plain"
)

const (
	lfsPointer      = "version https://git-lfs.github.com/spec/v1\n"
	maxPointerBytes = 1024
	maxAttributes   = 1 << 20
)

// Absent is what a commit only points to, and so what its checkout lacks. Pawl fetches neither kind:
// the repository names the hosts, and they may want credentials.
type Absent struct{ Submodules, LFS []string }

// Any reports whether anything is absent.
func (a Absent) Any() bool { return len(a.Submodules)+len(a.LFS) > 0 }

// absent looks at a checkout that nothing has run in. A repository that uses neither costs no git call.
func (m *Manager) absent(ctx context.Context, commit, work string, found stamps) (a Absent, err error) {
	if _, ok := found[gitmodules]; ok {
		var folders map[string]string
		folders, err = m.folders(ctx, commit)
		a.Submodules = submodulesOf(folders)
	}
	if !usesLFS(work, found) {
		return a, err
	}
	for file, s := range found {
		if s.size < maxPointerBytes && s.mode.IsRegular() && startsWith(work, file, lfsPointer) {
			a.LFS = append(a.LFS, file)
		}
	}
	slices.Sort(a.LFS)
	return a, err
}

func usesLFS(work string, found stamps) bool {
	for file := range found {
		if path.Base(file) == gitattributes {
			if text, _ := ReadIn(work, file, maxAttributes); bytes.Contains(text, []byte("filter=lfs")) {
				return true
			}
		}
	}
	return false
}

// String names the first few of each kind, on one line.
func (a Absent) String() string {
	var parts []string
	if len(a.Submodules) > 0 {
		parts = append(parts, "submodules are empty folders ("+plain.Some(a.Submodules)+")")
	}
	if len(a.LFS) > 0 {
		parts = append(parts, "Git LFS files are only pointers ("+plain.Some(a.LFS)+")")
	}
	return strings.Join(parts, ", and ")
}
