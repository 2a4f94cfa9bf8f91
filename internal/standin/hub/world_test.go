package hub_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/standin/hub"
	"github.com/pawl/pawl/internal/standin/hubtest"
	"github.com/pawl/pawl/internal/testtool"
)

// A world is a hub with the repository acme/todo, where alice is a writer, and a working copy of it.
type world struct {
	*hub.Repo
	t      *testing.T
	hub    *hub.Hub
	bot    client // with the default GITHUB_TOKEN
	dir    string
	env    environ.Vars
	unruly atomic.Bool // requests may break the description; replies still may not
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, dir: t.TempDir(), env: testtool.Env(t).With(git.Isolated(), environ.Vars{
		"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C",
		"GIT_AUTHOR_NAME": "A", "GIT_AUTHOR_EMAIL": "a@example.com", "GIT_COMMITTER_NAME": "A", "GIT_COMMITTER_EMAIL": "a@example.com",
	})}
	var err error
	w.hub, err = hub.Start(hub.Options{Dir: t.TempDir(), Env: w.env, Wrap: hubtest.Validator(t, func(err error) {
		if !w.unruly.Load() || !strings.Contains(err.Error(), "the request does not match") {
			t.Error(err)
		}
	})})
	w.ok(err)
	t.Cleanup(w.hub.Close)
	w.git("init", "--quiet", "--initial-branch=trunk")
	w.commit("README.md", "todo\n", "Start")
	w.Repo, err = w.hub.CreateRepo("acme/todo", w.dir)
	w.ok(err)
	w.Grant("alice", "write")
	w.bot = w.as(w.ActionToken())
	return w
}

func (w *world) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) fails(err error, want string) {
	w.t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		w.t.Errorf("got error %v; want one with %q", err, want)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func (w *world) tryGit(args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = w.dir, w.env.List()
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("git %v: %w: %s", args, err, out)
	}
	return strings.TrimSpace(string(out)), err
}

func (w *world) git(args ...string) string {
	w.t.Helper()
	out, err := w.tryGit(args...)
	w.ok(err)
	return out
}

func (w *world) commit(name, content, message string) (sha string) {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	w.ok(os.MkdirAll(filepath.Dir(path), 0o755))
	w.ok(os.WriteFile(path, []byte(content), 0o644))
	w.git("add", ".")
	w.git("commit", "--quiet", "-m", message)
	return w.git("rev-parse", "HEAD")
}

func (w *world) issue(number int) hub.Issue {
	w.t.Helper()
	for _, i := range w.Issues() {
		if i.Number == number {
			return i
		}
	}
	w.t.Fatalf("there is no #%d", number)
	return hub.Issue{}
}

func (w *world) story() (lines []string) {
	for _, e := range w.Timeline() {
		lines = append(lines, e.String())
	}
	return lines
}

// A client speaks plain HTTP, and runs git, with one token.
type client struct {
	w     *world
	token string
	etag  string
}

func (w *world) as(token string) client { return client{w: w, token: token} }

func (w *world) person(login, role string) client {
	w.Grant(login, role)
	return w.as(w.hub.PersonalToken(login))
}

func (c client) remote() string {
	return strings.Replace(c.w.URL, "://", "://x-access-token:"+c.token+"@", 1)
}

func (c client) push(args ...string) error {
	_, err := c.w.tryGit(append([]string{"push", c.remote()}, args...)...)
	return err
}

type response struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// try sends a request such as "GET /user". In its path, "~" stands for the repository.
func (c client) try(request, body string) (response, error) {
	method, path, _ := strings.Cut(request, " ")
	req, err := http.NewRequest(method, c.w.hub.URL+strings.Replace(path, "~", "/repos/acme/todo", 1), strings.NewReader(body))
	c.w.ok(err)
	req.Close = true // On a connection that it has used before, Go repeats a GET that was reset.
	req.Header.Set("Authorization", "Bearer "+c.token)
	req.Header.Set("If-None-Match", c.etag)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return response{}, err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	return response{c.w.t, resp.StatusCode, resp.Header, string(text)}, err
}

// want sends a request, whose body is a format, and checks the status.
func (c client) want(status int, request, body string, args ...any) response {
	c.w.t.Helper()
	r, err := c.try(request, fmt.Sprintf(body, args...))
	c.w.ok(err)
	if r.status != status {
		c.w.t.Fatalf("%s: got %d %.300s; want %d", request, r.status, r.body, status)
	}
	return r
}

func (c client) get(path string) response {
	c.w.t.Helper()
	return c.want(http.StatusOK, "GET "+path, "")
}

// at returns the values at a dotted path, with spaces between. A list stands for each of its elements.
func (r response) at(path string) string {
	decoder := json.NewDecoder(strings.NewReader(r.body))
	decoder.UseNumber()
	var root any
	if err := decoder.Decode(&root); err != nil {
		r.t.Fatal(err)
	}
	var walk func(v any, names []string) []string
	walk = func(v any, names []string) (found []string) {
		switch v := v.(type) {
		case []any:
			for _, element := range v {
				found = append(found, walk(element, names)...)
			}
			return found
		case map[string]any:
			return walk(v[names[0]], names[1:])
		case nil:
			return []string{"null"}
		}
		return []string{fmt.Sprint(v)}
	}
	return strings.Join(walk(root, strings.Split(path, ".")), " ")
}

func (r response) has(path, want string) response {
	r.t.Helper()
	if got := r.at(path); got != want {
		r.t.Errorf("%s is %.200q; want %.200q", path, got, want)
	}
	return r
}

func (r response) says(want string) {
	r.t.Helper()
	if !strings.Contains(r.body, want) {
		r.t.Errorf("%.300s does not say %q", r.body, want)
	}
}
