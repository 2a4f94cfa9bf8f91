package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// CheckRepository finds out, before anything is spent, whether work on a commit could be stored.
// It tries: it checks the commit out, adds a file, and freezes the result. It returns what the checkout lacks.
func (m *Manager) CheckRepository(ctx context.Context, commit string) (Absent, error) {
	w, err := m.Checkout(ctx, commit)
	if err != nil {
		return Absent{}, err
	}
	defer w.Close()
	if err := os.WriteFile(filepath.Join(w.root, "work", rand.Text()), nil, 0o644); err != nil {
		return Absent{}, err
	}
	_, err = m.Freeze(ctx, w, commit)
	if unfreezable, ok := errors.AsType[*UnfreezableError](err); ok {
		return Absent{}, fmt.Errorf("no change to this repository could be committed; mend what git objects to: %s", unfreezable.Output)
	}
	return w.Absent, err
}
