package workspace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
)

// The limits of one loop's change, after what is held back.
const (
	maxNewFiles    = 10_000
	maxChangeBytes = 200 << 20
)

const (
	absentMode    = "000000"
	programMode   = "100755"
	linkMode      = "120000"
	submoduleMode = "160000"
)

const emptyBlob = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"

func isBlob(e git.Entry) bool { return e.IsFile() || e.Mode == linkMode }

func oldIDs(changes []git.Change) (ids []string) {
	for _, c := range changes {
		ids = append(ids, c.Before.ID)
	}
	return ids
}

func newIDs(changes []git.Change) (ids []string) {
	for _, c := range changes {
		ids = append(ids, c.After.ID)
	}
	return ids
}

// outermost returns the highest of folders that holds a file, or "".
func outermost(folders map[string]bool, file string) (found string) {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if folders[dir] {
			found = dir
		}
	}
	return found
}

// folders returns the mode of each folder and submodule in a commit, by path.
func (m *Manager) folders(ctx context.Context, commit string) (map[string]string, error) {
	out, err := m.Repo.Text(ctx, "ls-tree", "-r", "-d", "-z", commit)
	modes := map[string]string{}
	for entry := range strings.SplitSeq(out, "\x00") {
		if about, name, ok := strings.Cut(entry, "\t"); ok {
			modes[name], _, _ = strings.Cut(about, " ")
		}
	}
	return modes, err
}

// checkSize refuses a change that nobody could review. files are those with new content, and sizes are theirs.
func checkSize(files []git.Change, sizes []int64) error {
	var added, total int64
	addedIn, totalIn := map[string]int64{}, map[string]int64{}
	for i, c := range files {
		top := "the top folder"
		if name, _, nested := strings.Cut(c.Path, "/"); nested {
			top = name + "/"
		}
		if c.Before.Mode == absentMode {
			added++
			addedIn[top]++
		}
		if sizes[i] <= maxFileBytes {
			total += sizes[i]
			totalIn[top] += sizes[i]
		}
	}
	refuse := func(what string, in map[string]int64) error {
		most := slices.MaxFunc(slices.Sorted(maps.Keys(in)), func(a, b string) int { return cmp.Compare(in[a], in[b]) })
		return &UnfreezableError{fmt.Sprintf("%s; most are in %s. List build output in .gitignore, or make a smaller change", what, most)}
	}
	switch {
	case added > maxNewFiles:
		return refuse(fmt.Sprintf("it adds %d files, and the limit is %d", added, maxNewFiles), addedIn)
	case total > maxChangeBytes:
		return refuse(fmt.Sprintf("its changed files hold %d MB, and the limit is %d", total>>20, maxChangeBytes>>20), totalIn)
	}
	return nil
}
