package workspace

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
)

const (
	gitmodules       = ".gitmodules"
	maxSettingsBytes = 256 << 10
)

// screenSubmodules returns, by path, the reasons to hold back changes to submodules. A new commit may exist nowhere but
// in the workspace, and a submodule's empty folder is easily lost. Only a removal that .gitmodules confirms is let through.
func (m *Manager) screenSubmodules(ctx context.Context, changes []git.Change, submodules []string) (map[string]string, error) {
	reasons := map[string]string{}
	removed, pointed := map[string]bool{}, false
	var before, after []string
	for _, c := range changes {
		switch {
		case c.After.Mode == submoduleMode:
			pointed = true
		case c.Before.Mode == submoduleMode:
			removed[c.Path] = true
		case c.Path == gitmodules:
			var beforeErr, afterErr error
			before, beforeErr = m.settings(ctx, c.Before)
			after, afterErr = m.settings(ctx, c.After)
			if err := cmp.Or(beforeErr, afterErr); err != nil {
				return nil, err
			}
		default:
			continue
		}
		reasons[c.Path] = "only people may add or move a submodule; to remove one, delete both its folder and its part of .gitmodules"
	}
	if !pointed && onlyRemoves(submodules, removed, before, after) {
		clear(reasons)
	}
	return reasons, nil
}

// settings returns those of a .gitmodules file, each as its key, a newline and its value.
func (m *Manager) settings(ctx context.Context, file git.Entry) ([]string, error) {
	if !file.IsFile() {
		return nil, nil
	}
	out := plain.NewBuffer(maxSettingsBytes)
	_, err := m.Repo.Run(ctx, git.Call{Args: []string{"config", "-z", "--no-includes", "--list", "--blob", file.ID}, Stdout: out})
	if errors.As(err, new(*git.Error)) || out.Cut() {
		return []string{"unreadable " + file.ID}, nil
	}
	return strings.FieldsFunc(out.String(), func(r rune) bool { return r == 0 }), err
}

// onlyRemoves reports whether the settings gain nothing, and lose just the submodules that are removed.
func onlyRemoves(submodules []string, removed map[string]bool, before, after []string) bool {
	lists := func(settings []string, folder string) bool {
		return slices.ContainsFunc(settings, func(s string) bool { return strings.HasSuffix(s, ".path\n"+folder) })
	}
	return !slices.ContainsFunc(after, func(s string) bool { return !slices.Contains(before, s) }) &&
		!slices.ContainsFunc(submodules, func(s string) bool { return removed[s] != (lists(before, s) && !lists(after, s)) })
}

func submodulesOf(folders map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(folders)), func(name string) bool { return folders[name] != submoduleMode })
}

// writtenSubmodules reports the submodules whose folders hold files but no clone. Git passes over those without a word.
func writtenSubmodules(work string, folders map[string]string) (held []goal.HeldBack, err error) {
	root, err := os.OpenRoot(work)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, name := range submodulesOf(folders) {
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
