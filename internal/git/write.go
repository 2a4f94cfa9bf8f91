package git

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/environ"
)

// EmptyTree is the tree with no files, which every repository knows.
const EmptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

// Files are contents by path. A nil content deletes the path.
type Files map[string][]byte

// An Edit is a commit, described by how it differs from its parent.
type Edit struct {
	Message string
	Files   Files
}

// Append commits edits one after another on top of parent, or from nothing if parent is "".
// It moves no ref, and returns the new commits.
func (r *Repo) Append(ctx context.Context, parent string, edits ...Edit) ([]string, error) {
	const scratch = "refs/pawl/scratch"
	var in bytes.Buffer
	for i, edit := range edits {
		fmt.Fprintf(&in, "commit %s\nmark :%d\ncommitter %s <%s> %d +0000\n", scratch, i+1, r.env["GIT_COMMITTER_NAME"], r.env["GIT_COMMITTER_EMAIL"], time.Now().Unix())
		fmt.Fprintf(&in, "data %d\n%s\n", len(edit.Message), edit.Message)
		if i == 0 && parent != "" {
			fmt.Fprintf(&in, "from %s\n", parent)
		}
		for _, path := range slices.Sorted(maps.Keys(edit.Files)) {
			if content := edit.Files[path]; content == nil {
				fmt.Fprintf(&in, "D %s\n", quote(path))
			} else {
				fmt.Fprintf(&in, "M 100644 inline %s\ndata %d\n%s\n", quote(path), len(content), content)
			}
		}
		fmt.Fprintf(&in, "\nget-mark :%d\n", i+1)
	}
	fmt.Fprintf(&in, "reset %s\n\ndone\n", scratch) // A ref that ends with no commit is never written.
	out, err := r.text(ctx, Call{Args: []string{"fast-import", "--quiet", "--done"}, Stdin: &in})
	if err != nil || r.key == "" {
		return strings.Fields(out), err
	}
	return r.signed(ctx, parent, strings.Fields(out), edits)
}

var quote = func() func(string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	return func(path string) string { return `"` + escape.Replace(path) + `"` }
}()

// Commit makes a commit of tree. The same arguments give the same commit.
func (r *Repo) Commit(ctx context.Context, tree, message string, at time.Time, parents ...string) (string, error) {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	if r.key != "" {
		args = append(args, "--gpg-sign="+r.key)
	}
	date := fmt.Sprintf("@%d +0000", at.Unix())
	return r.text(ctx, Call{
		Args: args, Stdin: strings.NewReader(strings.TrimSuffix(message, "\n") + "\n"), Config: []string{"gpg.format=ssh"},
		Env: environ.Vars{"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date, "SSH_ASKPASS": "false", "SSH_ASKPASS_REQUIRE": "force"},
	})
}

// Receive stores the objects of a pack that comes from an untrusted place. Git checks each one.
func (r *Repo) Receive(ctx context.Context, pack io.Reader) error {
	_, err := r.Run(ctx, Call{Args: []string{"unpack-objects", "-q", "--strict"}, Stdin: pack})
	return err
}

// Undo returns tree with the given changes taken back.
func (r *Repo) Undo(ctx context.Context, tree string, changes []Change) (string, error) {
	dir, err := os.MkdirTemp(r.Dir, "index")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	var entries strings.Builder
	for _, c := range changes {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", c.Before.Mode, c.Before.ID, c.Path)
	}
	env := environ.Vars{"GIT_INDEX_FILE": filepath.Join(dir, "index")}
	if _, err := r.Run(ctx, Call{Args: []string{"read-tree", tree}, Env: env}); err != nil {
		return "", err
	}
	if _, err := r.Run(ctx, Call{Args: []string{"update-index", "--replace", "-z", "--index-info"}, Env: env, Stdin: strings.NewReader(entries.String())}); err != nil {
		return "", err
	}
	return r.text(ctx, Call{Args: []string{"write-tree"}, Env: env})
}

// Export makes dir hold the files of tree. The file index remembers what is there, so that a second export writes only what differs.
func (r *Repo) Export(ctx context.Context, tree, dir, index string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	_, err := r.Run(ctx, Call{
		Args: []string{"-C", dir, "read-tree", "--reset", "-u", tree}, Config: []string{"checkout.workers=0"},
		Env: environ.Vars{"GIT_WORK_TREE": dir, "GIT_INDEX_FILE": index},
	})
	return err
}
