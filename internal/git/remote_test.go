package git_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/testtool"
)

// A user has a home with git settings and programs in it, and a mirror with one commit.
type user struct {
	t      *testing.T
	env    environ.Vars
	mirror *git.Repo
	commit string
}

func newUser(t *testing.T) *user {
	t.Parallel()
	u := &user{t: t, env: testtool.Env(t)}
	u.env["PATH"], u.env["GIT_CONFIG_NOSYSTEM"] = u.env["HOME"]+":"+u.env["PATH"], "1"
	var err error
	u.mirror, err = git.Bare(t.Context(), u.env, t.TempDir())
	u.must(err)
	u.commit, err = u.mirror.Commit(t.Context(), git.EmptyTree, "One", time.Now())
	u.must(err)
	return u
}

func (u *user) must(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

// sh runs a script in the user's home, as the user would, and returns its output.
func (u *user) sh(script string) string {
	u.t.Helper()
	cmd := exec.CommandContext(u.t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = u.env["HOME"], u.env.List()
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v: %s", script, err, out)
	}
	return string(out)
}

func (u *user) program(name, script string) {
	u.sh(fmt.Sprintf("cat >%[1]s <<'EOF'\n#!/bin/sh\n%[2]s\nEOF\nchmod +x %[1]s", name, script))
}

// reach fetches from a remote and pushes to it, and returns the two errors.
func (u *user) reach(ctx context.Context, url string) []error {
	_, err := u.mirror.Fetch(ctx, git.Remote{URL: url}, "refs/heads/*")
	return []error{err, u.mirror.Push(ctx, git.Remote{URL: url}, git.Update{Ref: "refs/heads/new", New: u.commit})}
}

func TestNothingAsksForAPassword(t *testing.T) {
	u := newUser(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	u.program("ask", `echo "$@" >>"$HOME/asked"`)
	u.sh(`: >asked; for key in core.askPass credential.helper credential.` + server.URL + `.helper; do git config --global $key "$HOME/ask"; done`)
	ask := filepath.Join(u.env["HOME"], "ask")
	u.env = u.env.With(environ.Vars{"GIT_ASKPASS": ask, "SSH_ASKPASS": ask, "DISPLAY": ":0"})
	var err error
	u.mirror, err = git.Bare(t.Context(), u.env, u.mirror.Dir)
	u.must(err)

	for _, err := range u.reach(t.Context(), server.URL+"/app") {
		if err == nil || !strings.Contains(err.Error(), "Authentication failed") {
			t.Errorf("got %v, want a failure to authenticate", err)
		}
	}
	if asked := u.sh("cat asked"); asked != "" {
		t.Errorf("the user was asked: %s", asked)
	}
	if asked := u.sh("git ls-remote " + server.URL + "/app 2>/dev/null || cat asked"); !strings.Contains(asked, "get") || !strings.Contains(asked, "Username") {
		t.Errorf("the control failed: plain git asked only %q", asked)
	}
}

func TestSSHCannotPrompt(t *testing.T) {
	u := newUser(t)
	u.program("ssh", `echo "$* session=$(cut -d ' ' -f 6 /proc/$$/stat) askpass=$SSH_ASKPASS." >&2; (: </dev/tty) 2>/dev/null || echo no terminal >&2; exit 255`)
	u.sh("git config --global core.sshCommand false; git config --global url.ssh://127.0.0.1/.insteadOf /remote/")
	own := strings.TrimSpace(u.sh("cut -d ' ' -f 6 /proc/$$/stat || echo unknown"))
	for _, err := range u.reach(t.Context(), "/remote/app") {
		said := fmt.Sprint(err)
		for _, want := range []string{"BatchMode=yes", "ConnectTimeout=", "ServerAliveInterval=", "askpass=.", "no terminal"} {
			if !strings.Contains(said, want) {
				t.Errorf("ssh saw no %q: %s", want, said)
			}
		}
		if strings.Contains(said, "session="+own+" ") {
			t.Errorf("ssh ran in the caller's session, and so with any terminal of its: %s", said)
		}
	}
}

func TestCallToASilentServerEndsWithItsContext(t *testing.T) {
	u := newUser(t)
	ctx, cancel := context.WithCancel(t.Context())
	hungUp := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
		close(hungUp)
	}))
	defer server.Close()
	if _, err := u.mirror.Fetch(ctx, git.Remote{URL: server.URL + "/app"}, "refs/heads/*"); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want the context's error", err)
	}
	<-hungUp // Git's helper, which holds the connection, has ended too.
}

func TestUsersSettingsDoNotBreakPushOrFetch(t *testing.T) {
	u := newUser(t)
	u.sh(`git init -q app
for setting in push.pushOption=ci.skip push.negotiate=true push.gpgSign=true push.followTags=true push.default=nothing push.recurseSubmodules=only \
	push.useForceIfIncludes=true fetch.pruneTags=true fetch.recurseSubmodules=true fetch.writeCommitGraph=true submodule.recurse=true \
	protocol.allow=never protocol.file.allow=never protocol.version=0 transfer.fsckObjects=true safe.bareRepository=explicit \
	receive.denyNonFastForwards=true receive.denyDeletes=true color.ui=always core.abbrev=4 core.logAllRefUpdates=always
do git config --global "${setting%%=*}" "${setting#*=}"; done`)
	remote := git.Remote{URL: filepath.Join(u.env["HOME"], "app", ".git")}
	u.must(errors.Join(u.reach(t.Context(), remote.URL)...))
	refs, err := u.mirror.Fetch(t.Context(), remote, "refs/heads/*")
	if u.must(err); refs["refs/heads/new"] != u.commit {
		t.Errorf("got %v, want the branch that was pushed", refs)
	}
}

func TestFindTakesAnyPath(t *testing.T) {
	u := newUser(t)
	home, err := filepath.EvalSymlinks(u.env["HOME"])
	u.must(err)
	u.sh("git init -q 'a\nb\n'; mkdir 'a\nb\n/c'")
	want := filepath.Join(home, "a\nb\n")
	repo, top, err := git.Find(t.Context(), u.env, filepath.Join(want, "c"))
	if u.must(err); top != want || repo.Dir != filepath.Join(want, ".git") {
		t.Errorf("got %q in %q, want %q", repo.Dir, top, want)
	}
}

func TestStream(t *testing.T) {
	u := newUser(t)
	commits, err := u.mirror.Append(t.Context(), "", git.Edit{Message: "Files", Files: git.Files{"a": []byte("\n12\n345"), "empty": {}, "long": make([]byte, 1<<20)}})
	u.must(err)
	a, empty, long := commits[0]+":a", commits[0]+":empty", commits[0]+":long"
	var got []string
	head := func(_ int, content io.Reader) error {
		text, err := io.ReadAll(io.LimitReader(content, 4))
		got = append(got, string(text))
		return err
	}
	if u.must(u.mirror.Stream(t.Context(), []string{a, empty, long, a}, head)); strings.Join(got, "|") != "\n12\n||\x00\x00\x00\x00|\n12\n" {
		t.Errorf("got %q", got)
	}
	if err := u.mirror.Stream(t.Context(), []string{commits[0] + ":none"}, head); err == nil {
		t.Error("a missing object gave no error")
	}
	if err := u.mirror.Stream(t.Context(), []string{long, long}, func(int, io.Reader) error { return os.ErrClosed }); !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v, want the visitor's error", err)
	}
}
