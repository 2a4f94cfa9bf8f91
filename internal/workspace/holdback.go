package workspace

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
)

const maxFileBytes = 50 << 20 // GitHub warns above this, and refuses a whole push at twice as much

// holdBack takes out of tree the changes that an agent must not publish. w is the workspace that tree was made of,
// and moved says where the files that left their places went, as far as that is known.
func (m *Manager) holdBack(ctx context.Context, w *Workspace, commit, tree string, moved map[string]string) (Frozen, error) {
	changes, diffErr := m.Repo.Diff(ctx, commit, tree)
	folders, foldersErr := m.folders(ctx, commit)
	held, writtenErr := writtenSubmodules(filepath.Join(w.root, "work"), folders)
	reasons, submodulesErr := m.screenSubmodules(ctx, changes, submodulesOf(folders))
	if err := cmp.Or(diffErr, foldersErr, writtenErr, submodulesErr); err != nil {
		return Frozen{}, err
	}
	built := builtFolders(changes, folders)
	var files, deleted []git.Change
	for _, c := range changes {
		switch top, _, _ := strings.Cut(c.Path, "/"); {
		case reasons[c.Path] != "":
		case strings.EqualFold(top, ".github"):
			reasons[c.Path] = "only people may change .github"
		case outermost(built, c.Path) != "":
			reasons[c.Path] = "a build tool made it; list it in .gitignore"
		case isBlob(c.After):
			files = append(files, c)
		case isBlob(c.Before):
			deleted = append(deleted, c)
		}
	}
	if err := m.screen(ctx, w, tree, files, deleted, reasons); err != nil {
		return Frozen{}, err
	}
	held = slices.DeleteFunc(held, func(h goal.HeldBack) bool { return reasons[h.Path] != "" })
	for n := 0; n < len(reasons); { // Each may give the other more to hold.
		n = len(reasons)
		holdOrigins(changes, moved, built, reasons)
		holdDisplaced(changes, reasons)
	}
	var kept, undone []git.Change
	for _, c := range changes {
		if reasons[c.Path] == "" {
			kept = append(kept, c)
			continue
		}
		undone, held = append(undone, c), append(held, goal.HeldBack{Path: cmp.Or(outermost(built, c.Path), c.Path), Reason: reasons[c.Path]})
	}
	frozen := Frozen{Tree: tree, Held: slices.Compact(held), Doubtful: doubtful(kept, folders, w.isProgram)}
	var err error
	if len(undone) > 0 {
		frozen.Tree, err = m.Repo.Undo(ctx, tree, undone)
	}
	return frozen, err
}

// screen adds to reasons the files that are too large, need a filter or bring in a secret. Content that was only moved is not new.
func (m *Manager) screen(ctx context.Context, w *Workspace, tree string, files, deleted []git.Change, reasons map[string]string) error {
	origins := map[string]string{}
	for _, c := range deleted {
		origins[c.Before.ID] = c.Path
	}
	files = slices.DeleteFunc(files, func(c git.Change) bool { return c.After.ID == c.Before.ID })
	fresh := slices.DeleteFunc(slices.Clone(files), func(c git.Change) bool { return origins[c.After.ID] != "" })
	sizes, err := m.Repo.Sizes(ctx, newIDs(fresh))
	if err != nil {
		return err
	}
	if err := cmp.Or(checkSize(fresh, sizes), m.screenFiltered(ctx, w, tree, files, deleted, reasons)); err != nil {
		return err
	}
	for i, c := range fresh {
		if sizes[i] > maxFileBytes {
			reasons[c.Path] = "it is larger than 50 MB"
		}
	}
	return m.screenSecrets(ctx, slices.DeleteFunc(fresh, func(c git.Change) bool { return reasons[c.Path] != "" }), deleted, reasons)
}

// holdOrigins holds back the deletion of a file whose new place is held back, since half of a move would lose it.
// Where moved does not know better, a moved file has the same content or, outside built folders, the same name.
func holdOrigins(changes []git.Change, moved map[string]string, built map[string]bool, reasons map[string]string) {
	ids, names := map[string]bool{}, map[string]bool{}
	for _, c := range changes {
		if reasons[c.Path] == "" || !isBlob(c.After) {
			continue
		}
		if ids[c.After.ID] = c.After.ID != emptyBlob; c.Before.Mode == absentMode && outermost(built, c.Path) == "" {
			names[path.Base(c.Path)] = true
		}
	}
	for _, c := range changes {
		if reasons[c.Path] != "" || c.After.Mode != absentMode {
			continue
		}
		if to := moved[c.Path]; reasons[to] != "" || to == "" && (ids[c.Before.ID] || names[path.Base(c.Path)]) {
			reasons[c.Path] = "it was moved to a place that is held back"
		}
	}
}

// holdDisplaced holds back the new files that cannot stand beside what is put back: those above it or below it.
func holdDisplaced(changes []git.Change, reasons map[string]string) {
	restored, above := map[string]bool{}, map[string]bool{}
	for _, c := range changes {
		if reasons[c.Path] != "" && c.After.Mode == absentMode {
			restored[c.Path] = true
			for dir := path.Dir(c.Path); dir != "."; dir = path.Dir(dir) {
				above[dir] = true
			}
		}
	}
	for _, c := range changes {
		if reasons[c.Path] == "" && (above[c.Path] || outermost(restored, c.Path) != "") {
			reasons[c.Path] = "it takes the place of something whose removal is held back"
		}
	}
}
