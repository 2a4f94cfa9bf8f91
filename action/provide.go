package action

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/browser"
	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/gateway"
	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/harness"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/secret"
)

// provide installs what the runner lacks. The engine calls it only when there is work, so an idle job installs nothing.
func (j *job) provide(ctx context.Context, need run.Need) (err error) {
	var packages []string
	if need.Agents {
		if packages, err = j.missingCLIs(need.Config); err == nil && j.before == nil {
			err = j.begin(ctx)
		}
		if err != nil {
			return err
		}
	}
	if !j.options.NoSandbox {
		if err := j.installSandbox(ctx); err != nil {
			return err
		}
	}
	if !j.has("playwright-mcp") && slices.ContainsFunc(browser.Programs(), j.has) {
		packages = append(packages, harness.BrowserPackage)
	}
	if len(packages) == 0 {
		return nil
	}
	j.options.Progress.Note("installing " + strings.Join(packages, " and "))
	if err := j.execute(ctx, append([]string{"npm", "install", "--global", "--prefix", j.tools, "--no-audit", "--no-fund"}, packages...)...); err != nil {
		return fmt.Errorf("%w\nPut Node.js 22.19 or later on PATH, as actions/setup-node does, or install %s in an earlier step", err, strings.Join(packages, " and "))
	}
	return nil
}

func (j *job) missingCLIs(c config.Config) (packages []string, err error) {
	env := j.options.Env
	gate, err := gateway.New(env, c)
	if err != nil {
		return nil, &run.InputError{Err: err}
	}
	if packages, err = (&harness.Runner{Box: sandbox.None(env), Gateway: gate, Config: c, Env: env}).Missing(); err != nil {
		return nil, run.Invalid("%w\nIn a workflow, a key comes from a secret: see Settings > Secrets and variables > Actions", err)
	}
	return packages, nil
}

// begin comes before the job's first step. It checks the token, and notes where the goals stand.
func (j *job) begin(ctx context.Context) error {
	if err := j.repo.Client.CheckAccess(ctx); err != nil {
		return run.Invalid("nothing was spent, because the token cannot do all that a goal needs:\n%w", err)
	}
	j.withWorkflow(ctx, (*github.Client).CheckDispatch)
	view, err := run.Ledger(ctx, j.options, "", j.options.Env["GITHUB_REPOSITORY"])
	if err == nil {
		j.before = positions(view.Goals())
	}
	return err
}

func (j *job) installSandbox(ctx context.Context) error {
	var root []string
	if j.has("sudo") { // In a container there is none, and no need for it.
		root = []string{"sudo", "-n"}
	}
	if !j.has("bwrap") {
		j.options.Progress.Note("installing bubblewrap")
		_ = j.execute(ctx, append(root, "apt-get", "update", "-qq")...) // It fails if any source does, even one that is not needed.
		if err := j.execute(ctx, append(root, "apt-get", "install", "-qq", "--yes", "-o", "DPkg::Lock::Timeout=120", "bubblewrap")...); err != nil {
			return fmt.Errorf("%w\nUse a runner with Ubuntu 24.04 or later, or install bubblewrap 0.8 or later on yours", err)
		}
	}
	// This loosens the whole machine, so it is only for one that is thrown away. If it was needed and fails, the sandbox says so.
	if j.options.Env["RUNNER_ENVIRONMENT"] == "github-hosted" {
		_ = j.execute(ctx, append(root, "sysctl", "-w", "kernel.apparmor_restrict_unprivileged_userns=0")...)
	}
	return nil
}

func (j *job) has(program string) bool { return sandbox.None(j.options.Env).LookPath(program) != "" }

// execute runs an installer, away from any checkout, and with none of the job's credentials or command files in its environment.
func (j *job) execute(ctx context.Context, args ...string) error {
	env, secrets := j.options.Env.With(), secret.FromEnv(j.options.Env)
	maps.DeleteFunc(env, func(name, value string) bool {
		return strings.HasPrefix(name, "GITHUB_") || strings.HasPrefix(name, "ACTIONS_") || strings.HasPrefix(name, "PAWL_") || secrets.Redact(value) != value
	})
	program := sandbox.None(env).LookPath(args[0])
	if program == "" {
		return fmt.Errorf("this runner has no %s", args[0])
	}
	if err := os.MkdirAll(j.tools, 0o755); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program, args[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = j.tools, env.List(), time.Second
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, plain.Tail(strings.TrimSpace(string(output)), 2000))
	}
	return nil
}
