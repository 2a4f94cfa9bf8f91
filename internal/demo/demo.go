// Package demo runs the real engine against the stand-in GitHub, with agents that follow a script.
package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/intake"
	"github.com/pawl/pawl/internal/progress"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/standin/hub"
	"github.com/pawl/pawl/internal/workspace"
)

const (
	repoName   = "acme/todo"
	maintainer = "you"
)

const introduction = `This is Pawl's real engine: real git, a real ledger, and probes that really run.
The agents are scripted and GitHub is a stand-in on this machine, so no model is
called and nothing is spent. It shows how Pawl works, not how well a model does.
`

// Run plays the demo. It takes only PATH and TMPDIR from env, and leaves one file behind: its report, in the temporary folder.
func Run(ctx context.Context, env environ.Vars, noSandbox bool, out io.Writer) error {
	dir, err := os.MkdirTemp(env["TMPDIR"], "pawl-demo")
	if err != nil {
		return err
	}
	defer func() { _ = workspace.RemoveAll(dir) }()
	d := &demo{dir: dir, out: out, env: env.Only("PATH").With(environ.Vars{"HOME": filepath.Join(dir, "home")})}
	fmt.Fprint(out, introduction)
	if !noSandbox {
		if _, err := sandbox.New(ctx, d.env, dir); err != nil {
			noSandbox = true
			fmt.Fprintln(out, "There is no sandbox here. The demo goes without, since its agents are Pawl's own.")
		}
	}
	github, err := hub.Start(hub.Options{Dir: filepath.Join(dir, "github"), Env: d.env})
	if err != nil {
		return err
	}
	defer github.Close()
	if err := d.ask(ctx, github); err != nil {
		return err
	}
	if err := d.work(ctx, github.URL, noSandbox); err != nil {
		return err
	}
	d.showTimeline()
	d.showRegression()
	if err := d.tryProduct(ctx); err != nil {
		return err
	}
	return d.writeReport(ctx, env["TMPDIR"])
}

type demo struct {
	dir  string
	out  io.Writer
	env  environ.Vars
	repo *hub.Repo
	git  *git.Repo // the stand-in's own copy of the repository
}

// ask makes a repository with only a README, and labels an issue there.
func (d *demo) ask(ctx context.Context, github *hub.Hub) (err error) {
	if d.repo, err = github.CreateRepo(repoName, ""); err != nil {
		return err
	}
	if d.git, err = git.Bare(ctx, d.env, d.repo.GitDir); err != nil {
		return err
	}
	commits, err := d.git.Append(ctx, "", git.Edit{Message: "Start\n", Files: git.Files{"README.md": []byte("# todo\n")}})
	if err != nil {
		return err
	}
	if _, err := d.git.Text(ctx, "update-ref", "refs/heads/main", commits[0]); err != nil {
		return err
	}
	d.repo.Grant(maintainer, "admin")
	request := string(scene(".")["issue.md"])
	d.section("You open an issue, and label it "+intake.Label, request)
	return d.repo.Label(maintainer, d.repo.OpenIssue(maintainer, "A to-do list", request), intake.Label)
}

func (d *demo) work(ctx context.Context, url string, noSandbox bool) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	settings, err := json.Marshal(map[string][]string{"command": {self, "demo", "agent"}})
	if err != nil {
		return err
	}
	config := filepath.Join(d.dir, "pawl.yml")
	if err := os.WriteFile(config, settings, 0o644); err != nil {
		return err
	}
	d.section("Pawl works", "")
	start := time.Now()
	err = run.GitHub(ctx, run.Options{
		Env:    d.env.With(environ.Vars{"GITHUB_TOKEN": d.repo.ActionToken(), "GITHUB_API_URL": url, "GITHUB_SERVER_URL": url}),
		Config: config, NoSandbox: noSandbox, Out: d.out, Progress: progress.New(d.out, "dumb"),
	}, repoName, 0)
	fmt.Fprintf(d.out, "That took %s.\n", time.Since(start).Round(100*time.Millisecond))
	return err
}
