package workspace

import (
	"context"
	"fmt"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/sandbox"
)

// resumeScript exits with 1 for a clash. A file whose stored line endings go against its attributes looks edited from
// the start, and git would refuse to merge into it. So it is removed first, and put back if the merge does not write it.
const resumeScript = `
git diff-tree -r -z --no-commit-id --name-only "$1" | xargs -0 -r git --literal-pathspecs ls-files -z --modified -- | xargs -0 rm -f --
git cherry-pick --no-commit "$1"
code=$?
git checkout-index --all --quiet
exit $code
`

// Resume puts a checkpoint's changes into a workspace that nothing has run in yet.
// Where they clash with newer commits, it leaves conflict markers and reports so.
func (m *Manager) Resume(ctx context.Context, w *Workspace, checkpoint string) (clashed bool, err error) {
	output := plain.NewBuffer(4 << 10)
	place := w.Place
	place.Env = place.Env.With(git.Isolated())
	code, err := m.runGit(ctx, sandbox.Command{Place: place, Args: []string{"sh", "-c", resumeScript, "sh", checkpoint}, Stdout: output, Stderr: output})
	if err == nil && code > 1 {
		err = fmt.Errorf("restoring the Developer's checkpoint: %s", output)
	}
	return code == 1, err
}
