package workspace

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
)

const (
	maxFileBytes = 50 << 20 // GitHub warns above this, and refuses a whole push at twice as much
	scanBatch    = 32 << 20 // how many bytes are read at once in the search for secrets
	linkMode     = "120000"
)

// holdBack takes out of tree the changes that an agent must not publish. w is the workspace that tree was made of.
func (m *Manager) holdBack(ctx context.Context, w *Workspace, commit, tree string) (string, []goal.HeldBack, error) {
	changes, diffErr := m.Repo.Diff(ctx, commit, tree)
	folders, foldersErr := m.folders(ctx, commit)
	held, submodulesErr := writtenSubmodules(filepath.Join(w.root, "work"), folders)
	if err := cmp.Or(diffErr, foldersErr, submodulesErr); err != nil {
		return "", nil, err
	}
	built, reasons := builtFolders(changes, folders), map[string]string{}
	var files []git.Change
	var deleted []string
	for _, c := range changes {
		switch top, _, _ := strings.Cut(c.Path, "/"); {
		case strings.EqualFold(top, ".github"):
			reasons[c.Path] = "only people may change .github"
		case outermost(built, c.Path) != "":
			reasons[c.Path] = "a build tool made it; list it in .gitignore"
		case c.After.Mode == submoduleMode: // The commit that it names may exist nowhere but in the workspace.
			reasons[c.Path] = "only people may move a submodule"
		case c.After.IsFile() || c.After.Mode == linkMode:
			files = append(files, c)
		case c.Before.IsFile():
			deleted = append(deleted, c.Before.ID)
		}
	}
	if err := m.screen(ctx, w, files, deleted, reasons); err != nil || len(reasons) == 0 {
		return tree, held, err
	}
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return reasons[c.Path] == "" })
	for _, c := range changes {
		held = append(held, goal.HeldBack{Path: cmp.Or(outermost(built, c.Path), c.Path), Reason: reasons[c.Path]})
	}
	tree, err := m.Repo.Undo(ctx, tree, changes)
	return tree, slices.Compact(held), err
}

// screen adds to reasons the files that are too large, need a filter or bring in a secret.
// A file that was only moved is let through: to hold it back would lose it.
func (m *Manager) screen(ctx context.Context, w *Workspace, files []git.Change, deleted []string, reasons map[string]string) error {
	slices.Sort(deleted)
	files = slices.DeleteFunc(files, func(c git.Change) bool {
		_, moved := slices.BinarySearch(deleted, c.After.ID)
		return moved || c.After.ID == c.Before.ID
	})
	if len(files) == 0 {
		return nil
	}
	ids := make([]string, len(files))
	for i, c := range files {
		ids[i] = c.After.ID
	}
	sizes, err := m.Repo.Sizes(ctx, ids)
	if err != nil {
		return err
	}
	if err := cmp.Or(checkSize(files, sizes), m.screenFiltered(ctx, w, files, reasons)); err != nil {
		return err
	}
	gone, err := m.readSome(ctx, deleted)
	if err != nil {
		return err
	}
	var batch []git.Change
	var total int64
	for i, c := range files {
		if sizes[i] > maxFileBytes {
			reasons[c.Path] = "it is larger than 50 MB"
			continue
		}
		if batch, total = append(batch, c), total+sizes[i]; total > scanBatch {
			if err := m.scan(ctx, batch, gone, reasons); err != nil {
				return err
			}
			batch, total = nil, 0
		}
	}
	return m.scan(ctx, batch, gone, reasons)
}

// readSome returns the text of as many of the objects as fit in one batch.
func (m *Manager) readSome(ctx context.Context, ids []string) (string, error) {
	sizes, err := m.Repo.Sizes(ctx, ids)
	var fit []string
	var total int64
	for i, size := range sizes {
		if total+size <= scanBatch {
			fit, total = append(fit, ids[i]), total+size
		}
	}
	if err != nil {
		return "", err
	}
	texts, err := m.Repo.Read(ctx, fit...)
	return string(bytes.Join(texts, []byte("\n"))), err
}

// scan looks for new secrets. One in gone, the text of deleted files, is not new: to hold back a moved file would lose it.
func (m *Manager) scan(ctx context.Context, files []git.Change, gone string, reasons map[string]string) error {
	var names []string
	for _, c := range files {
		names = append(names, c.Before.ID, c.After.ID)
	}
	contents, err := m.Repo.Read(ctx, names...)
	if err != nil {
		return err
	}
	for i, c := range files {
		before, after := string(contents[2*i]), string(contents[2*i+1])
		found, err := m.Secrets.Added(before, after)
		if found != "" && gone != "" {
			found, err = m.Secrets.Added(before+"\n"+gone, after)
		}
		if err != nil {
			return err
		}
		if found != "" {
			reasons[c.Path] = "it holds " + found
		}
	}
	return nil
}
