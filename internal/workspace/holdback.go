package workspace

import (
	"context"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
)

const (
	maxFileBytes = 50 << 20 // GitHub warns above this, and refuses a whole push at twice as much
	scanBatch    = 32 << 20 // how many bytes are read at once in the search for secrets
)

// holdBack takes out of tree the changes that an agent must not publish.
func (m *Manager) holdBack(ctx context.Context, commit, tree string) (string, []goal.HeldBack, error) {
	changes, err := m.Repo.Diff(ctx, commit, tree)
	if err != nil {
		return "", nil, err
	}
	reasons := map[string]string{}
	var files []git.Change
	for _, c := range changes {
		if top, _, _ := strings.Cut(c.Path, "/"); strings.EqualFold(top, ".github") {
			reasons[c.Path] = "only people may change .github"
		} else if c.After.IsFile() {
			files = append(files, c)
		}
	}
	if err := m.screen(ctx, files, reasons); err != nil || len(reasons) == 0 {
		return tree, nil, err
	}
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return reasons[c.Path] == "" })
	held := make([]goal.HeldBack, len(changes))
	for i, c := range changes {
		held[i] = goal.HeldBack{Path: c.Path, Reason: reasons[c.Path]}
	}
	tree, err = m.Repo.Undo(ctx, tree, changes)
	return tree, held, err
}

// screen adds to reasons the files that are too large or that bring in a secret.
func (m *Manager) screen(ctx context.Context, files []git.Change, reasons map[string]string) error {
	ids := make([]string, len(files))
	for i, c := range files {
		ids[i] = c.After.ID
	}
	sizes, err := m.Repo.Sizes(ctx, ids)
	if err != nil {
		return err
	}
	var batch []git.Change
	var bytes int64
	for i, c := range files {
		if sizes[i] > maxFileBytes {
			reasons[c.Path] = "it is larger than 50 MB"
			continue
		}
		if batch, bytes = append(batch, c), bytes+sizes[i]; bytes > scanBatch {
			if err := m.scan(ctx, batch, reasons); err != nil {
				return err
			}
			batch, bytes = nil, 0
		}
	}
	return m.scan(ctx, batch, reasons)
}

func (m *Manager) scan(ctx context.Context, files []git.Change, reasons map[string]string) error {
	var names []string
	for _, c := range files {
		names = append(names, c.Before.ID, c.After.ID)
	}
	contents, err := m.Repo.Read(ctx, names...)
	if err != nil {
		return err
	}
	for i, c := range files {
		found, err := m.Secrets.Added(string(contents[2*i]), string(contents[2*i+1]))
		if err != nil {
			return err
		}
		if found != "" {
			reasons[c.Path] = "it holds " + found
		}
	}
	return nil
}
