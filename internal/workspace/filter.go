package workspace

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/git"
)

const gitattributes = ".gitattributes"

// storingFilters start the names of the git filters that keep a file's content out of the repository: LFS, git-crypt and transcrypt.
var storingFilters = []string{"lfs", "git-crypt", "crypt"}

func changesAttributes(c git.Change) bool { return path.Base(c.Path) == gitattributes }

// screenFiltered adds to reasons the files that the old or the new attributes send through such a filter. Pawl runs none,
// and would commit them bare. Stored content may move, but only to where the same filter will read it.
func (m *Manager) screenFiltered(ctx context.Context, w *Workspace, tree string, files, deleted []git.Change, reasons map[string]string) (err error) {
	all := slices.Concat(files, deleted)
	var before map[string]string
	if len(files) > 0 && w.checkedOut.stamps.has(gitattributes) {
		before, err = m.filters(ctx, filepath.Join(w.root, "index"), all)
	}
	after := before
	if err == nil && len(files) > 0 && slices.ContainsFunc(all, changesAttributes) {
		after, err = m.filtersIn(ctx, tree, files)
	}
	stored := map[string]string{} // the filter that deleted content went through
	for _, c := range deleted {
		stored[c.Before.ID] = before[c.Path]
	}
	for _, c := range files {
		filter := cmp.Or(after[c.Path], before[c.Path])
		if was, moved := stored[c.After.ID]; moved && was == after[c.Path] {
			continue
		} else if moved && c.After.ID != emptyBlob {
			filter = cmp.Or(filter, was)
		}
		if filter != "" {
			reasons[c.Path] = "it must go through the git filter " + filter + ", which Pawl does not run"
		}
	}
	return err
}

// filters returns the storing filter of each path that has one, by the attributes in an index.
func (m *Manager) filters(ctx context.Context, index string, changes []git.Change) (map[string]string, error) {
	var paths strings.Builder
	for _, c := range changes {
		paths.WriteString(c.Path + "\x00")
	}
	out, err := m.Repo.Run(ctx, git.Call{
		Args: []string{"check-attr", "--cached", "-z", "--stdin", "filter"}, Env: environ.Vars{"GIT_INDEX_FILE": index}, Stdin: strings.NewReader(paths.String()),
	})
	found := map[string]string{}
	for f := strings.Split(string(out), "\x00"); len(f) > 3; f = f[3:] {
		if i := slices.IndexFunc(storingFilters, func(name string) bool { return strings.HasPrefix(f[2], name) }); i >= 0 {
			found[f[0]] = storingFilters[i]
		}
	}
	return found, err
}

// filtersIn is [Manager.filters] by the attributes in a tree.
func (m *Manager) filtersIn(ctx context.Context, tree string, changes []git.Change) (map[string]string, error) {
	dir, err := os.MkdirTemp(m.Dir, "attributes")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	index := filepath.Join(dir, "index")
	if _, err := m.Repo.Run(ctx, git.Call{Args: []string{"read-tree", tree}, Env: environ.Vars{"GIT_INDEX_FILE": index}}); err != nil {
		return nil, err
	}
	return m.filters(ctx, index, changes)
}
