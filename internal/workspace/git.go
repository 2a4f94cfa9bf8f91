package workspace

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/pawl/pawl/internal/sandbox"
)

// gitTimeout bounds git's work in a sandbox. A checkpoint holds up the renewal of the goal's lease, which must not expire meanwhile.
const gitTimeout = 5 * time.Minute

var errGitTooSlow = errors.New("git did not finish within " + gitTimeout.String() + "; remove, or list in .gitignore, what is very large or is not an ordinary file")

// runGit runs a script of git commands in the sandbox.
func (m *Manager) runGit(ctx context.Context, c sandbox.Command) (int, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, cmp.Or(m.gitTimeout, gitTimeout), errGitTooSlow)
	defer cancel()
	return m.Box.Run(ctx, c)
}
