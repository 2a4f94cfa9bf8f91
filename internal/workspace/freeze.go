package workspace

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/sandbox"
)

// freezeScript prints the id of the workspace's tree, then a pack of its new objects.
//
// Project generators often leave a .git in a subfolder, and git would record that folder as a submodule and lose
// its files. A made-up index entry inside the folder makes git treat it as any other; "add" then drops the entry.
const freezeScript = `
nothing=$(git hash-object -w --stdin </dev/null)
while nested=$(git ls-files --others --exclude-standard | sed -n "s|^\(.*/\)\(\"\{0,1\}\)\$|100644 $nothing	\1.pawl-nested\2|p") && [ -n "$nested" ]; do
	printf '%s\n' "$nested" | git update-index --add --replace --index-info
	[ "$nested" != "$before" ] || break
	before=$nested
done
git add --all
tree=$(git write-tree)
echo "$tree"
printf '%s\n^HEAD^{tree}\n' "$tree" | git pack-objects --quiet --revs --local --window=0 --stdout
`

// UnfreezableError reports files that git cannot store, which only the Developer can put right.
type UnfreezableError struct{ Output string }

func (e *UnfreezableError) Error() string { return "git cannot store the workspace: " + e.Output }

// Freeze stores the files of a workspace that was checked out at commit, less those that are ignored or held back.
// It changes nothing in the workspace, so it may run beside the Developer.
//
// Git runs in the sandbox, in a git directory that the Developer has never seen: its hooks, settings and history are not used.
func (m *Manager) Freeze(ctx context.Context, w *Workspace, commit string) (tree string, held []goal.HeldBack, err error) {
	dir, err := os.MkdirTemp(m.Dir, "freeze")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(dir)
	gitDir := sandbox.Mount{Host: filepath.Join(dir, "git"), Guest: "/pawl/git", Access: sandbox.Writable}
	if err := m.gitDir(gitDir.Host, commit, filepath.Join(w.root, "index")); err != nil {
		return "", nil, err
	}
	pack, err := os.Create(filepath.Join(dir, "pack"))
	if err != nil {
		return "", nil, err
	}
	defer pack.Close()
	work := sandbox.Mount{Host: filepath.Join(w.root, "work"), Guest: guestWork}
	complaints := plain.NewBuffer(4 << 10)
	code, err := m.Box.Run(ctx, sandbox.Command{
		Place: sandbox.Place{
			Dir: m.Box.Path(work), Mounts: []sandbox.Mount{work, gitDir, m.objects()},
			Env: git.Isolated().With(environ.Vars{"GIT_DIR": m.Box.Path(gitDir), "GIT_WORK_TREE": m.Box.Path(work)}),
		},
		Args: []string{"sh", "-ec", freezeScript}, Stdout: pack, Stderr: complaints,
	})
	if err != nil {
		return "", nil, err
	}
	if code != 0 {
		return "", nil, &UnfreezableError{strings.TrimSpace(complaints.String())}
	}
	if tree, err = m.receive(ctx, pack); err != nil {
		return "", nil, fmt.Errorf("storing the Developer's work: %w", err)
	}
	return m.holdBack(ctx, commit, tree)
}

func (m *Manager) receive(ctx context.Context, pack io.ReadSeeker) (string, error) {
	if _, err := pack.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	in := bufio.NewReader(pack)
	tree, err := in.ReadString('\n')
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(tree), m.Repo.Receive(ctx, in)
}

// Resume puts a checkpoint's changes into a workspace that nothing has run in yet.
// Where they clash with newer commits, it leaves conflict markers and reports so.
func (m *Manager) Resume(ctx context.Context, w *Workspace, checkpoint string) (clashed bool, err error) {
	output := plain.NewBuffer(4 << 10)
	place := w.Place
	place.Env = place.Env.With(git.Isolated())
	code, err := m.Box.Run(ctx, sandbox.Command{Place: place, Args: []string{"git", "cherry-pick", "--no-commit", checkpoint}, Stdout: output, Stderr: output})
	if err == nil && code > 1 {
		err = fmt.Errorf("restoring the Developer's checkpoint: %s", output)
	}
	return code == 1, err
}
