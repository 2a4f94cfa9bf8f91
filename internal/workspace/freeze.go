package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/sandbox"
)

// freezeScript prints the id of the workspace's tree, then a pack of its new objects.
//
// Its input lists the files that were not touched. Git does not read those, since a file's bytes do not always
// convert back to what is stored: line endings may have been committed against the repository's attributes.
// The index has no times, so git reads every other file.
//
// Project generators often leave a .git in a subfolder, and git would record that folder as a submodule and lose
// its files. A made-up index entry inside the folder makes git treat it as any other; "add" then drops the entry.
// Before that, entries that are gone or have changed kind are dropped, since one may have become such a folder.
//
// A tracked file stays so when it moves to an ignored path. If any file is gone, the file "moved" lists where it may be,
// and the Developer's own index, if it can be read, adds what "git mv" did.
const freezeScript = `
git read-tree HEAD
git update-index -z --assume-unchanged --stdin
git diff-files -z --name-only --diff-filter=DT --ignore-submodules=dirty | git update-index -z --force-remove --stdin
nothing=$(git hash-object -w --stdin </dev/null)
while nested=$(git ls-files --others --exclude-standard | sed -n "s|^\(.*/\)\(\"\{0,1\}\)\$|100644 $nothing	\1.pawl-nested\2|p") && [ -n "$nested" ]; do
	printf '%s\n' "$nested" | git update-index --add --replace --index-info
	[ "$nested" != "$before" ] || break
	before=$nested
done
git -c core.safecrlf=false -c core.fsmonitor=false add --all
if [ -e "$GIT_DIR/moved" ]; then
	GIT_INDEX_FILE=.git/index GIT_ALTERNATE_OBJECT_DIRECTORIES=.git/objects \
		git diff-index --cached -z --name-only --find-renames --diff-filter=R HEAD -- 2>/dev/null >>"$GIT_DIR/moved" || true
	xargs -0 -r git --literal-pathspecs ls-files -z --others -- <"$GIT_DIR/moved" | git -c core.safecrlf=false update-index -z --add --remove --replace --stdin
fi
tree=$(git write-tree)
echo "$tree"
printf '%s\n^HEAD^{tree}\n' "$tree" | git pack-objects --quiet --revs --local --window=0 --stdout
`

// UnfreezableError reports files that git cannot store, or too many of them, which only the Developer can put right.
type UnfreezableError struct{ Output string }

func (e *UnfreezableError) Error() string { return "the workspace cannot be committed: " + e.Output }

// Frozen is a workspace's files, as stored.
type Frozen struct {
	Tree     string
	Held     []goal.HeldBack // changes that Tree leaves out
	Doubtful []string        // new folders and files in Tree that look like build output
}

// Freeze stores the files of a workspace that was checked out at commit, less those that are ignored or held back.
// It changes nothing in the workspace, so it may run beside the Developer.
//
// Git runs in the sandbox, in a git directory that the Developer has never seen: its hooks, settings and history are not used.
func (m *Manager) Freeze(ctx context.Context, w *Workspace, commit string) (Frozen, error) {
	found, err := w.checkedOut.stamps.survey(filepath.Join(w.root, "work"))
	if err != nil {
		return Frozen{}, err
	}
	if len(found.pipes) > 0 {
		return Frozen{}, &UnfreezableError{"git would wait for ever on a named pipe; remove " + plain.Some(found.pipes)}
	}
	tree, err := m.store(ctx, w, commit, found)
	if err != nil {
		return Frozen{}, err
	}
	return m.holdBack(ctx, w, commit, tree, found.moved)
}

// store returns the tree of a workspace's files.
func (m *Manager) store(ctx context.Context, w *Workspace, commit string, found survey) (string, error) {
	dir, err := os.MkdirTemp(m.Dir, "freeze")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	gitDir := sandbox.Mount{Host: filepath.Join(dir, "git"), Guest: "/pawl/git", Access: sandbox.Writable}
	if err := m.gitDir(gitDir.Host, commit, m.objects()); err != nil {
		return "", err
	}
	pack, err := os.Create(filepath.Join(dir, "pack"))
	if err != nil {
		return "", err
	}
	defer pack.Close()
	if len(found.gone) > 0 {
		if err := os.WriteFile(filepath.Join(gitDir.Host, "moved"), nulList(slices.Collect(maps.Values(found.moved))), 0o644); err != nil {
			return "", err
		}
	}
	work := sandbox.Mount{Host: filepath.Join(w.root, "work"), Guest: sandbox.Work}
	complaints := plain.NewBuffer(4 << 10)
	code, err := m.runGit(ctx, sandbox.Command{
		Place: sandbox.Place{
			Dir: m.Box.Path(work), Mounts: []sandbox.Mount{work, gitDir, m.objects()},
			Env: git.Isolated().With(environ.Vars{"GIT_DIR": m.Box.Path(gitDir), "GIT_WORK_TREE": m.Box.Path(work)}),
		},
		Args: []string{"sh", "-ec", freezeScript}, Stdin: bytes.NewReader(nulList(found.untouched)), Stdout: pack, Stderr: complaints,
	})
	switch said := strings.TrimSpace(complaints.String()); {
	case errors.Is(err, errGitTooSlow):
		return "", &UnfreezableError{err.Error()}
	case err != nil:
		return "", err
	case code == notFound:
		return "", fmt.Errorf("git does not run in the sandbox (%s); install it with the system's package manager", said)
	case code != 0 || strings.Contains(said, "Permission denied"): // Of a folder that it cannot read, git only warns.
		return "", &UnfreezableError{said}
	}
	return m.receive(ctx, pack)
}

func nulList(paths []string) (list []byte) {
	for _, path := range paths {
		list = append(append(list, path...), 0)
	}
	return list
}

// notFound is a shell's exit code for a program that does not exist.
const notFound = 127

var treeLine = regexp.MustCompile(`^[0-9a-f]{40}\n$`)

// receive stores what freezeScript printed. None of it is trusted: git may have obeyed a submodule's own settings.
func (m *Manager) receive(ctx context.Context, output io.ReaderAt) (string, error) {
	line := make([]byte, 41)
	if _, err := output.ReadAt(line, 0); err != nil || !treeLine.Match(line) {
		return "", &UnfreezableError{"it named no tree"}
	}
	err := m.Repo.Receive(ctx, io.NewSectionReader(output, int64(len(line)), math.MaxInt64))
	if refused := (*git.Error)(nil); errors.As(err, &refused) && strings.Contains(refused.Stderr, "fsck error") {
		return "", &UnfreezableError{refused.Stderr}
	}
	if err != nil {
		return "", fmt.Errorf("storing the Developer's work: %w", err)
	}
	return string(line[:40]), nil
}
