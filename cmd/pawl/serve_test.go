//go:build slow

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/pawl/pawl/internal/standin/hub"
	"github.com/pawl/pawl/internal/testtool"
)

// bothDoors names the scenarios in testdata/script that also run through the App. One that needs a personal token,
// or changes the environment after its github line, cannot: the server starts there.
var bothDoors = []string{"github", "writers", "people", "guard", "required-checks", "ci", "review"}

var (
	startsGitHub = regexp.MustCompile(`(?m)^github( .*)?$`)
	runsPawl     = regexp.MustCompile(`(?m)^(exec|exits \d) pawl run --repo acme/app.*$`)
)

// TestBothDoors runs copies of those scenarios in which webhooks to pawl serve take the place of pawl run.
func TestBothDoors(t *testing.T) {
	t.Parallel()
	runScripts(t, rewrite(t, "script", bothDoors, func(text string) string {
		text = startsGitHub.ReplaceAllString(text, "$0\nserve a\ninstall\ndeliver\nwrites")
		text = runsPawl.ReplaceAllString(text, "deliver")
		return strings.NewReplacer("github-actions[bot]", "pawl[bot]", `github-actions\[bot\]`, `pawl\[bot\]`).Replace(text)
	}), serveVerbs())
}

// TestServe runs the App's own scenarios.
func TestServe(t *testing.T) {
	t.Parallel()
	runScripts(t, filepath.Join(testtool.Root(), "testdata", "app"), serveVerbs())
}

// TestServeOnPostgres runs those that lean on the queue again, on PostgreSQL.
func TestServeOnPostgres(t *testing.T) {
	t.Parallel()
	runScripts(t, rewrite(t, "app", []string{"killed", "commands"}, func(text string) string {
		return startsGitHub.ReplaceAllString(text, "$0\npostgres")
	}), serveVerbs())
}

// rewrite returns a folder with changed copies of some scenarios.
func rewrite(t *testing.T, from string, names []string, change func(string) string) string {
	dir := t.TempDir()
	for _, name := range names {
		text := must(os.ReadFile(filepath.Join(testtool.Root(), "testdata", from, name+".txtar")))
		if err := os.WriteFile(filepath.Join(dir, name+".txtar"), []byte(change(string(text))), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// A fleet is a scenario's servers.
type fleet struct {
	*world
	servers map[string]*server
	current *server // the one that gets the webhooks
	last    []hub.Delivery
}

func serveVerbs() verbs {
	var fleets sync.Map
	all := verbs{}
	for name, verb := range map[string]func(*fleet, []string){
		"serve": (*fleet).serve, "signal": (*fleet).signal, "install": (*fleet).install, "send": (*fleet).send, "deliver": (*fleet).deliver,
		"await": (*fleet).await, "get": (*fleet).get, "enterprise": (*fleet).enterprise,
		"postgres":      func(f *fleet, _ []string) { f.Setenv("PAWL_DATABASE_URL", testtool.Postgres(f.t)) },
		"lose-webhooks": func(f *fleet, _ []string) { f.github.Deliveries("pawl") },
		"uninstall":     func(f *fleet, _ []string) { f.github.UninstallApp("pawl", "acme") },
		"expire-tokens": func(f *fleet, _ []string) { f.github.ExpireTokens() },
		"rerun":         func(f *fleet, args []string) { f.Check(f.github.repo.Rerun(args[0], args[1])) },
		"labels":        func(f *fleet, _ []string) { f.printLines(f.github.repo.Labels()) },
		"traffic":       (*fleet).traffic,
	} {
		all[name] = func(w *world, args []string) {
			f, _ := fleets.LoadOrStore(w, &fleet{world: w, servers: map[string]*server{}})
			verb(f.(*fleet), args)
		}
	}
	return all
}

// serve starts a server: NAME [FLAG...]. The first registers the App, and makes its first sweep.
func (f *fleet) serve(args []string) {
	f.current = f.startServer(args[0], args[1:])
	if f.servers[args[0]] = f.current; len(f.servers) == 1 {
		f.awaitLog(f.current, `"kind":"sweep","repo":""()`)
	}
}

// signal ends a server, and prints its exit code: NAME term, or NAME kill.
func (f *fleet) signal(args []string) {
	fmt.Fprintln(f.Stdout(), f.servers[args[0]].signal(map[string]syscall.Signal{"term": syscall.SIGTERM, "kill": syscall.SIGKILL}[args[1]]))
	for _, s := range f.servers {
		if s.alive() {
			f.current = s
		}
	}
}

// install installs the App on acme/app, or on a new repository OWNER/NAME that has a goal.
func (f *fleet) install(args []string) {
	repo := f.github.repo
	if len(args) > 0 {
		repo = must(f.github.CreateRepo(args[0], f.MkAbs("repo")))
		repo.Grant("alice", "write")
		defer repo.OpenIssue("alice", "Elsewhere", f.ReadFile("spec.md"), "pawl")
	}
	must(f.github.InstallApp("pawl", repo))
}

// send sends the pending webhooks as badly as GitHub may: newest first, and then all again. With none, it repeats the last ones.
func (f *fleet) send([]string) {
	if pending := f.github.Deliveries("pawl"); len(pending) > 0 {
		f.last = pending
	}
	twice := slices.Concat(f.last, f.last)
	slices.Reverse(twice[:len(f.last)])
	f.post(twice)
}

func (f *fleet) post(deliveries []hub.Delivery) {
	for _, d := range deliveries {
		if status, err := d.Send(http.DefaultClient, f.current.url+"/webhook"); status/100 != 2 {
			f.Fatalf("the answer to a %s webhook is %d: %v", d.Event, status, err)
		}
	}
}

// deliver is send, and then waits until all is done. It prints what the server logged.
func (f *fleet) deliver([]string) {
	for f.send(nil); ; {
		f.until("the queue to empty", f.current.idle)
		echoes := f.github.Deliveries("pawl")
		if len(echoes) == 0 {
			break
		}
		f.post(echoes)
	}
	stdout, stderr := f.current.news()
	fmt.Fprint(f.Stdout(), stdout)
	fmt.Fprint(f.Stderr(), stderr)
}

// await waits until a file has a pattern: PATTERN FILE [MORE], where MORE asks for that many matches beyond those that it has.
func (f *fleet) await(args []string) {
	count := func() int {
		text, _ := os.ReadFile(f.MkAbs(args[1]))
		return len(regexp.MustCompile(args[0]).FindAll(text, -1))
	}
	want := 1
	if len(args) > 2 {
		must(fmt.Sscan(args[2], &want))
		want += count()
	}
	f.until(args[0]+" in "+args[1], func() bool { return count() >= want })
}

func (f *fleet) get(args []string) {
	status, body := read(http.Get(f.current.url + args[0]))
	fmt.Fprintln(f.Stdout(), status, body)
}

// traffic prints every request that GitHub has had since the last count.
func (f *fleet) traffic([]string) {
	var lines []string
	for _, r := range f.github.fresh() {
		lines = append(lines, fmt.Sprint(r.Method, " ", r.Path, " ", r.Status, " ", r.Body))
	}
	f.printLines(lines)
}

// enterprise moves the API to where GitHub Enterprise Server has it.
func (f *fleet) enterprise([]string) {
	proxy, mux := httputil.NewSingleHostReverseProxy(must(url.Parse(f.github.URL))), http.NewServeMux()
	mux.Handle("/api/v3/", http.StripPrefix("/api/v3", proxy))
	mux.Handle("/api/graphql", http.StripPrefix("/api", proxy))
	api := httptest.NewServer(mux)
	f.Defer(api.Close)
	f.Setenv("GITHUB_API_URL", api.URL+"/api/v3")
}
