// Package git runs the git program. No call can prompt, run a hook, or wait for ever.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/plain"
)

// timeout is enough to fetch the largest repository that GitHub recommends.
const timeout = time.Hour

// A Repo is a repository that no agent can write to.
type Repo struct {
	Dir string       // the git directory
	env environ.Vars // for every call
	own bool         // it is Pawl's, so the user's git settings must not apply
	key string       // the SSH key file that signs its commits, if any
}

// A Call is one run of git.
type Call struct {
	Args   []string
	Stdin  io.Reader
	Stdout io.Writer // if set, it gets what git prints, and [Repo.Run] returns none of that
	Env    environ.Vars
	Config []string // key=value. Passed in the environment, so that no other user can see a token
	remote bool     // it reaches another repository, and needs the user's proxy and certificate settings
}

// Error is a call that git itself refused.
type Error struct {
	Command string
	Code    int
	Stderr  string
}

func (e *Error) Error() string { return fmt.Sprintf("git %s: %s", e.Command, e.Stderr) }

// exitedWith reports whether err is git answering with the given code.
func exitedWith(err error, code int) bool {
	var e *Error
	return errors.As(err, &e) && e.Code == code
}

// hostEnv keeps of the caller's environment what git needs, and drops what would point it at another repository.
func hostEnv(env environ.Vars) environ.Vars {
	return env.Only("PATH", "HOME", "XDG_CONFIG_HOME", "TMPDIR", "GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM",
		"GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "SUDO_UID", "SSH_AUTH_SOCK", "GIT_CEILING_DIRECTORIES",
		"http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY",
	).With(environ.Vars{
		"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "true", "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_REPLACE_OBJECTS": "1",
	}, identity("Pawl", "pawl@pawl.invalid"))
}

// Isolated makes git ignore the settings of the user and of the machine.
func Isolated() environ.Vars {
	return environ.Vars{"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1", "XDG_CONFIG_HOME": os.DevNull}
}

// Run carries out a call and returns what git printed, also when it fails.
func (r *Repo) Run(ctx context.Context, c Call) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var stdout bytes.Buffer
	stderr := plain.NewBuffer(4 << 10)
	cmd := exec.CommandContext(ctx, "git", c.Args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = r.environment(c).List(), c.Stdin, &stdout, stderr
	if c.Stdout != nil {
		cmd.Stdout = c.Stdout
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // With no terminal, nothing that git starts can prompt.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	err := cmd.Run()
	var exit *exec.ExitError
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = fmt.Errorf("git %s: %w", c.Args[0], context.Cause(ctx))
	case errors.As(err, &exit):
		err = &Error{Command: c.Args[0], Code: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
	case errors.Is(err, exec.ErrNotFound):
		err = errors.New("git is not on the PATH; install git 2.38 or later")
	}
	return stdout.Bytes(), err
}

func (r *Repo) environment(c Call) environ.Vars {
	env := r.env.With(c.Env)
	if r.Dir != "" && env["GIT_DIR"] == "" {
		env["GIT_DIR"] = r.Dir
	}
	if r.own && !c.remote {
		env = env.With(Isolated())
	}
	config := slices.Concat([]string{"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "gc.autoDetach=false"}, c.Config)
	env["GIT_CONFIG_COUNT"] = strconv.Itoa(len(config))
	for i, setting := range config {
		key, value, _ := strings.Cut(setting, "=")
		env[fmt.Sprint("GIT_CONFIG_KEY_", i)], env[fmt.Sprint("GIT_CONFIG_VALUE_", i)] = key, value
	}
	return env
}

// Text runs git with args and returns its output without the last newline.
func (r *Repo) Text(ctx context.Context, args ...string) (string, error) {
	return r.text(ctx, Call{Args: args})
}

func (r *Repo) text(ctx context.Context, c Call) (string, error) {
	out, err := r.Run(ctx, c)
	return strings.TrimSuffix(string(out), "\n"), err
}
