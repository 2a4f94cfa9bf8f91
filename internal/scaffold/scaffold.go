// Package scaffold is pawl init: it writes the workflow that runs the Action, and a first configuration.
package scaffold

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/run"
)

// WorkflowPath is where the workflow goes.
const WorkflowPath = ".github/workflows/pawl.yml"

var (
	//go:embed workflow.yml
	workflow string
	//go:embed pawl.yml
	settings []byte
)

// Choices are what differs from one repository's workflow to the next.
type Choices struct {
	Action string // OWNER/NAME@REF
	Branch string // the default branch
	Spec   string // a file to keep working on, or ""
}

var actionName = regexp.MustCompile(`^\w[\w-]*/[\w.-]+(/[\w./-]+)?@\w[\w./+-]*$`)

// Workflow returns the workflow's text.
func Workflow(c Choices) ([]byte, error) {
	switch {
	case !actionName.MatchString(c.Action):
		return nil, run.Invalid("say where the Action lives, as --action OWNER/NAME@REF. Pawl is not published, so push your clone of it to a repository of your own, and name that and a commit or tag")
	case c.Spec != "" && !fs.ValidPath(c.Spec):
		return nil, run.Invalid("--spec is %q; name a file in the repository", c.Spec)
	case strings.Contains(c.Spec+c.Branch, "${{"):
		return nil, run.Invalid("a workflow would take the ${{ in a name for an expression; choose another name")
	}
	var text bytes.Buffer
	err := template.Must(template.New("").Delims("[%", "%]").Parse(workflow)).Execute(&text, c)
	return text.Bytes(), err
}

// Init writes both files into the repository that contains dir. It keeps any that is there already.
func Init(ctx context.Context, o run.Options, dir string, c Choices) error {
	repo, top, err := git.Find(ctx, o.Env, dir)
	if err != nil {
		return &run.InputError{Err: err}
	}
	if c.Spec != "" {
		if c.Spec, err = inside(top, c.Spec); err != nil {
			return run.Invalid("--spec: %w; write the file first, and give its path from the folder that you are in", err)
		}
	}
	if c.Branch == "" {
		if c.Branch, err = defaultBranch(ctx, repo); err != nil {
			return run.Invalid("no branch is checked out; name the default branch with --branch")
		}
	}
	text, err := Workflow(c)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := errors.Join(create(root, WorkflowPath, text, o.Out), create(root, config.Path, settings, o.Out)); err != nil {
		return err
	}
	_, err = fmt.Fprintf(o.Out, lastStep, c.Branch)
	return err
}

const lastStep = `
Commit both files to %s. What is then left is in the repository's settings on GitHub:
give it a model key and the label, and let its jobs open pull requests.

  gh secret set ANTHROPIC_API_KEY    # or CLAUDE_CODE_OAUTH_TOKEN, or OPENAI_API_KEY
  gh label create pawl
  gh api -X PUT 'repos/{owner}/{repo}/actions/permissions/workflow' -F can_approve_pull_request_reviews=true

From then on, an issue that you label pawl is a goal.
`

// inside returns a file's path from the top of the working tree.
func inside(top, file string) (string, error) {
	file, err := filepath.Abs(file)
	if err == nil {
		file, err = filepath.EvalSymlinks(file)
	}
	if err != nil {
		return "", err
	}
	return filepath.Rel(top, file)
}

// defaultBranch is origin's or, in a repository that was not cloned, the one that is checked out.
func defaultBranch(ctx context.Context, repo *git.Repo) (string, error) {
	if ref, err := repo.Text(ctx, "symbolic-ref", "refs/remotes/origin/HEAD"); err == nil {
		return strings.TrimPrefix(ref, "refs/remotes/origin/"), nil
	}
	return repo.Text(ctx, "symbolic-ref", "--short", "HEAD")
}

func create(root *os.Root, name string, text []byte, out io.Writer) error {
	if _, err := root.Lstat(name); err == nil {
		fmt.Fprintf(out, "Kept %s, which is there already. To start afresh, delete it and run this again.\n", name)
		return nil
	}
	if err := errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, text, 0o644)); err != nil {
		return fmt.Errorf("writing %s: %w", name, err)
	}
	fmt.Fprintln(out, "Wrote", name)
	return nil
}
