package workspace

import (
	"context"
	"io"
	"slices"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/secret"
)

// maxFoundBytes bounds the secrets that are remembered, to be looked for in older text. Any beyond it count as new.
const maxFoundBytes = 16 << 20

// screenSecrets adds to reasons the files that bring in a secret. One that the file had before is not new,
// and nor is one from a deleted file, which may have been moved. Older text is read only if there is a secret to look for.
func (m *Manager) screenSecrets(ctx context.Context, files, deleted []git.Change, reasons map[string]string) error {
	var edited []git.Change
	var inEdited, inAll []*[]secret.Finding
	byPath, remembered := map[string]*[]secret.Finding{}, 0
	err := m.Repo.Stream(ctx, newIDs(files), func(i int, text io.Reader) error {
		found, err := m.Secrets.Find(text)
		for _, f := range found {
			remembered += len(f.Value)
		}
		switch c := files[i]; {
		case len(found) == 0:
		case remembered > maxFoundBytes:
			reasons[c.Path] = "it holds " + found[0].Kind
		default:
			if byPath[c.Path], inAll = &found, append(inAll, &found); isBlob(c.Before) {
				edited, inEdited = append(edited, c), append(inEdited, &found)
			}
		}
		return err
	})
	if err == nil {
		err = m.Repo.Stream(ctx, oldIDs(edited), func(i int, text io.Reader) error { return secret.Strike(text, inEdited[i]) })
	}
	if inAll = slices.DeleteFunc(inAll, func(found *[]secret.Finding) bool { return len(*found) == 0 }); err == nil && len(inAll) > 0 {
		err = m.strikeDeleted(ctx, deleted, inAll)
	}
	for file, found := range byPath {
		if len(*found) > 0 {
			reasons[file] = "it holds " + (*found)[0].Kind
		}
	}
	return err
}

// strikeDeleted strikes the findings that deleted files held, in as many of those as fit in the size of one file.
func (m *Manager) strikeDeleted(ctx context.Context, deleted []git.Change, findings []*[]secret.Finding) error {
	sizes, err := m.Repo.Sizes(ctx, oldIDs(deleted))
	if err != nil {
		return err
	}
	var fit []string
	var total int64
	for i, size := range sizes {
		if total+size <= maxFileBytes {
			fit, total = append(fit, deleted[i].Before.ID), total+size
		}
	}
	return m.Repo.Stream(ctx, fit, func(_ int, text io.Reader) error { return secret.Strike(text, findings...) })
}
