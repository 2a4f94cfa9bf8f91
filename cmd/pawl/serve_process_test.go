//go:build slow

package main

import (
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/pawl/pawl/internal/environ"
)

// A server is one run of pawl serve, with its output in the file NAME.log.
type server struct {
	cmd      *exec.Cmd
	log, url string
	ended    chan struct{}
	shown    int // how much of the log the scenario has seen
}

// until waits for a condition, for far longer than a loaded machine needs.
func (w *world) until(what string, holds func() bool) {
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (w *world) startServer(name string, flags []string) *server {
	env := environ.Vars{"XDG_CACHE_HOME": w.MkAbs("home/.cache/" + name)}
	for _, name := range strings.Fields("PATH HOME GIT_CONFIG_NOSYSTEM GITHUB_API_URL GITHUB_SERVER_URL ANTHROPIC_API_KEY ANTHROPIC_BASE_URL PAWL_DATABASE_URL") {
		env[name] = w.Getenv(name)
	}
	s := &server{log: w.MkAbs(name + ".log"), ended: make(chan struct{})}
	log := must(os.Create(s.log))
	defer log.Close()
	s.cmd = exec.Command("pawl", append([]string{"serve", "--listen", "127.0.0.1:0", "--config", "pawl.yml", "--verbose"}, flags...)...)
	s.cmd.Dir, s.cmd.Env, s.cmd.Stdout, s.cmd.Stderr = w.dir, env.List(), log, log
	w.Check(s.cmd.Start())
	go func() {
		_ = s.cmd.Wait()
		close(s.ended)
	}()
	ts := w.TestScript
	w.Defer(func() {
		if s.alive() && s.signal(syscall.SIGTERM) != 0 { // A data race, too, shows in the exit code.
			w.t.Errorf("%s: server %s did not end cleanly", ts.Name(), name)
		}
		if log, _ := os.ReadFile(s.log); w.t.Failed() {
			ts.Logf("%s.log:\n%s", name, log)
		}
	})
	s.url = "http://" + w.awaitLog(s, `"address":"([^"]+)"`)
	if link := w.awaitLog(s, `"msg":"serving"|(http://\S+key=\w+)\n`); link != "" {
		for path, want := range map[string]int{"/healthz": http.StatusOK, "/readyz": http.StatusServiceUnavailable, "/setup": http.StatusForbidden} {
			if status, _ := read(http.Get(s.url + path)); status != want {
				w.Fatalf("before the set-up, %s answers %d, want %d", path, status, want)
			}
		}
		w.register(link)
		w.awaitLog(s, `"msg":"serving"()`)
	}
	return s
}

// awaitLog waits for a match in a server's output, and returns its first group.
func (w *world) awaitLog(s *server, pattern string) string {
	var match []string
	w.until(pattern, func() bool {
		alive, log := s.alive(), w.ReadFile(s.log)
		if match = regexp.MustCompile(pattern).FindStringSubmatch(log); match == nil && !alive {
			w.Fatalf("the server has ended:\n%s", log)
		}
		return match != nil
	})
	return match[1]
}

func (s *server) alive() bool {
	select {
	case <-s.ended:
		return false
	default:
		return true
	}
}

// signal returns the exit code.
func (s *server) signal(signal syscall.Signal) int {
	_ = s.cmd.Process.Signal(signal)
	<-s.ended
	return s.cmd.ProcessState.ExitCode()
}

func read(response *http.Response, err error) (status int, body string) {
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

var registrationForm = regexp.MustCompile(`(?s)<form method="post" action="([^"]+)">.*name="manifest" value="([^"]+)"`)

// register does what the operator does in a browser, so that every scenario runs with the manifest's permissions and events.
func (w *world) register(link string) {
	_, page := read(http.Get(link + "&address=https://pawl.example.com&organization=acme"))
	form := registrationForm.FindStringSubmatch(page)
	if form == nil {
		w.Fatalf("the set-up page has no form:\n%s", page)
	}
	if _, page = read(http.PostForm(html.UnescapeString(form[1]), url.Values{"manifest": {html.UnescapeString(form[2])}})); !strings.Contains(page, "/apps/pawl/installations/new") {
		w.Fatalf("the set-up ended with:\n%s", page)
	}
}

var emptyQueue = regexp.MustCompile(`(?m)^pawl_errands\{.*\} 0$`)

// idle reports whether no server has an errand of any of the four kinds.
func (s *server) idle() bool {
	_, metrics := read(http.Get(s.url + "/metrics"))
	return len(emptyQueue.FindAllString(metrics, -1)) == 4
}

// news returns what the server has logged since it was last called, as pawl run would have printed it.
func (s *server) news() (stdout, stderr string) {
	log := string(must(os.ReadFile(s.log)))
	for line := range strings.Lines(log[s.shown:]) {
		var record struct{ Level, Msg, Error string }
		switch {
		case json.Unmarshal([]byte(line), &record) != nil:
		case record.Level == "DEBUG":
			stdout += record.Msg + "\n"
		default:
			stderr += strings.TrimSpace(record.Msg+" "+record.Error) + "\n"
		}
	}
	s.shown = len(log)
	return stdout, stderr
}
