package export

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/pawl/pawl/internal/run"
)

// A change is the new content of one file.
type change struct {
	path, content string
	target        string // where the path leads, from the repository's top
	same, loses   bool
}

// place writes files into the repository at top. It looks at all of them before it writes any.
func place(top string, files []file, force bool, out io.Writer) error {
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer root.Close()
	changes, edited := make([]change, len(files)), []string{}
	for i, f := range files {
		if changes[i], err = plan(root, f); err != nil {
			return run.Invalid("cannot write %s: %w", f.path, err)
		}
		if changes[i].loses {
			edited = append(edited, f.path)
		}
	}
	if len(edited) > 0 && !force {
		return run.Invalid("nothing was written, since it would replace text that pawl export did not write, in %s; move that text, or replace it with --force", strings.Join(edited, ", "))
	}
	for _, c := range changes {
		if c.same {
			fmt.Fprintln(out, c.path, "is up to date")
			continue
		}
		if err := c.write(root); err != nil {
			return fmt.Errorf("writing %s: %w", c.path, err)
		}
		if c.loses {
			fmt.Fprintln(out, "Wrote", c.path, "over your edits")
		} else {
			fmt.Fprintln(out, "Wrote", c.path)
		}
	}
	return nil
}

func plan(root *os.Root, f file) (c change, err error) {
	c = change{path: f.path, target: f.path}
	old, err := root.ReadFile(f.path) // A link that leads out of the repository is an error.
	if _, missing := root.Lstat(f.path); errors.Is(missing, fs.ErrNotExist) {
		err = nil
	} else if err == nil {
		c.target, err = follow(root, f.path)
	}
	if err != nil {
		return c, err
	}
	c.content, c.loses, err = f.over(string(old))
	c.same = c.content == string(old)
	return c, err
}

// follow finds the file behind any links, so that they stay links: AGENTS.md is often one to CLAUDE.md.
func follow(root *os.Root, path string) (string, error) {
	target, err := filepath.EvalSymlinks(filepath.Join(root.Name(), path))
	if err != nil {
		return "", err
	}
	return filepath.Rel(root.Name(), target)
}

// write replaces the file in one step, so that a full disk cannot cut a person's text short.
func (c change) write(root *os.Root) error {
	if err := root.MkdirAll(filepath.Dir(c.target), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(c.target, []byte(c.content), 0o644, renameio.WithRoot(root))
}
