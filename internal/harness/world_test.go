package harness_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/gateway"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/harness"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/standin/model"
	"github.com/pawl/pawl/internal/testtool"
	"github.com/pawl/pawl/schemas"
)

func TestMain(m *testing.M) {
	sandbox.BecomeBridge()
	m.Run()
}

// A world is an operator, a configuration and a workspace, to be changed at will before a call.
type world struct {
	*testing.T
	env        environ.Vars
	config     config.Config
	noSandbox  bool
	call       harness.Call
	work, home string

	mu      sync.Mutex
	spent   goal.Spend
	reached []string // hosts that the gateway tried to reach
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, env: testtool.Env(t), config: config.Default(), work: t.TempDir(), home: t.TempDir()}
	w.call = harness.Call{Role: goal.Developer, Loop: 2, Attempt: 1, Prompt: "Do the work.", Left: goal.Spend{Tokens: 1e6, USD: 10}, Spent: func(s goal.Spend) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.spent = w.spent.Plus(s)
	}}
	// The operator's proxy lets nothing through, so that no test can leave the machine.
	proxy := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.reached = append(w.reached, r.Host)
		reply.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	w.env["HTTP_PROXY"], w.env["HTTPS_PROXY"] = proxy.URL, proxy.URL
	return w
}

// script makes the operator's providers a model that gives the replies in turn, by the number of tool results so far, and then repeats the last.
func (w *world) script(replies ...model.Reply) *model.Server {
	return w.serve(func(r model.Request) model.Reply { return replies[min(len(r.Results), len(replies)-1)] })
}

func (w *world) serve(script func(model.Request) model.Reply) *model.Server {
	server, err := model.Start(script)
	w.must(err)
	w.Cleanup(server.Close)
	w.env = w.env.With(server.Env())
	return server
}

func (w *world) runner() *harness.Runner {
	box := sandbox.None(w.env)
	if !w.noSandbox {
		testtool.Program(w, "bwrap")
		var err error
		box, err = sandbox.New(w.Context(), w.env, w.TempDir())
		w.must(err)
	}
	gate, err := gateway.New(w.env, w.config)
	w.must(err)
	return &harness.Runner{Box: box, Gateway: gate, Config: w.config, Env: w.env, Dir: w.TempDir()}
}

func (w *world) place(box *sandbox.Box) sandbox.Place {
	work := sandbox.Mount{Host: w.work, Guest: sandbox.Work, Access: sandbox.Writable}
	return box.Show(box.Show(sandbox.Place{Dir: box.Path(work)}, "", work), "HOME", sandbox.Mount{Host: w.home, Guest: sandbox.Home, Access: sandbox.Writable})
}

func (w *world) run() (harness.Result, error) {
	r := w.runner()
	w.must(r.Check())
	w.call.Place, w.call.Schema = w.place(r.Box), schemas.Text(string(w.call.Role))
	return r.Run(w.Context(), w.call)
}

func (w *world) answer() string {
	w.Helper()
	result, err := w.run()
	w.must(err)
	return result.Answer
}

// fails makes the call, which must fail in a class and with a reason that has the words.
func (w *world) fails(class harness.Class, words string) harness.Failure {
	w.Helper()
	result, err := w.run()
	var failure *harness.Failure
	if !errors.As(err, &failure) || failure.Class != class || !strings.Contains(failure.Reason, words) {
		w.Fatalf("got %.200q and %#v, want a failure of class %d that says %q", result.Answer, err, class, words)
	}
	return *failure
}

func (w *world) write(dir string, files map[string]string) {
	for name, text := range files {
		w.must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		w.must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o755))
	}
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}
