package workspace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
)

// The limits of one loop's change, after what is held back.
const (
	maxNewFiles    = 10_000
	maxChangeBytes = 200 << 20
)

const (
	absentMode    = "000000"
	submoduleMode = "160000"
)

// toolMarks are files that a tool puts at the top of a folder that it has filled. A folder's name alone
// would not do: a test's fixture may be called node_modules.
var toolMarks = []string{"CACHEDIR.TAG", "pyvenv.cfg", ".package-lock.json", ".yarn-integrity", ".yarn-state.yml", ".modules.yaml"}

// builtFolders returns the folders that changes show a tool to have filled, unless the repository keeps them on purpose.
func builtFolders(changes []git.Change, tracked map[string]string) map[string]bool {
	built := map[string]bool{}
	for _, c := range changes {
		dir := path.Dir(c.Path)
		if dir != "." && tracked[dir] == "" && (slices.Contains(toolMarks, path.Base(c.Path)) || path.Base(dir) == "__pycache__") {
			built[dir] = true
		}
	}
	return built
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

// writtenSubmodules reports the submodules whose folders hold files but no clone. Git passes over those without a word.
func writtenSubmodules(work string, folders map[string]string) (held []goal.HeldBack, err error) {
	root, err := os.OpenRoot(work)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		if folders[name] != submoduleMode {
			continue
		}
		if info, err := root.Lstat(name); err != nil || !info.IsDir() {
			continue
		}
		if folder, names, err := openFolder(root, name); err == nil {
			if _ = folder.Close(); len(names) > 0 && !slices.Contains(names, ".git") {
				held = append(held, goal.HeldBack{Path: name, Reason: "it is a submodule, whose files belong to another repository"})
			}
		}
	}
	return held, nil
}

// storingFilters start the names of the git filters that keep a file's content out of the repository: LFS, git-crypt and transcrypt.
var storingFilters = []string{"lfs", "git-crypt", "crypt"}

// screenFiltered adds to reasons the files that the checked-out attributes send through such a filter. Pawl runs none, and would commit them bare.
func (m *Manager) screenFiltered(ctx context.Context, w *Workspace, files []git.Change, reasons map[string]string) error {
	if !w.checkedOut.stamps.has(".gitattributes") {
		return nil
	}
	env := environ.Vars{"GIT_INDEX_FILE": filepath.Join(w.root, "index")}
	var paths strings.Builder
	for _, c := range files {
		paths.WriteString(c.Path + "\x00")
	}
	out, err := m.Repo.Run(ctx, git.Call{Args: []string{"check-attr", "--cached", "-z", "--stdin", "filter"}, Env: env, Stdin: strings.NewReader(paths.String())})
	for f := strings.Split(string(out), "\x00"); len(f) > 3; f = f[3:] {
		if i := slices.IndexFunc(storingFilters, func(name string) bool { return strings.HasPrefix(f[2], name) }); i >= 0 {
			reasons[f[0]] = "it must go through the git filter " + storingFilters[i] + ", which Pawl does not run"
		}
	}
	return err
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
