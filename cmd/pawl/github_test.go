package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/standin/hub"
	"github.com/pawl/pawl/internal/standin/hubtest"
)

// gitHub is a scenario's stand-in, with the repository acme/app.
type gitHub struct {
	*hub.Hub
	repo  *hub.Repo
	other func() *hub.Repo // acme/other, where issues are transferred to
	seen  int              // requests that the scenario has already counted
}

func (w *world) startGitHub(options []string) {
	if _, err := os.Stat(w.MkAbs("repo/.git")); err != nil {
		w.commitRepo(nil)
	}
	name := w.Name()
	h := must(hub.Start(hub.Options{
		Dir: must(os.MkdirTemp(w.dir, "github")), Env: w.env,
		Wrap: hubtest.Validator(w.t, func(err error) { w.t.Errorf("%s: %v", name, err) }),
	}))
	w.Defer(h.Close)
	repo := must(h.CreateRepo("acme/app", w.MkAbs("repo")))
	repo.Configure(settings(options))
	repo.Grant("alice", "write")
	repo.Grant("tess", "triage")
	w.github, w.env["REMOTE"] = &gitHub{Hub: h, repo: repo}, repo.GitDir
	w.github.other = sync.OnceValue(func() *hub.Repo {
		other := must(h.CreateRepo("acme/other", ""))
		other.Grant("alice", "write")
		return other
	})
	w.Setenv("REMOTE", repo.GitDir)
	w.Setenv("GITHUB_API_URL", h.URL)
	w.Setenv("GITHUB_SERVER_URL", h.URL)
	switch {
	case slices.Contains(options, "personal"):
		w.Setenv("GITHUB_TOKEN", h.PersonalToken("alice"))
	case slices.Contains(options, "admin"):
		w.Setenv("GITHUB_TOKEN", h.PersonalToken("acme"))
	case slices.Contains(options, "app"):
		app := must(h.InstallApp("pawl", repo))
		w.write("app.pem", string(app.Key), 0o600)
		w.Setenv("PAWL_APP_ID", fmt.Sprint(app.ID))
		w.Setenv("PAWL_APP_KEY_FILE", w.MkAbs("app.pem"))
	default:
		w.Setenv("GITHUB_TOKEN", repo.ActionToken("contents", "issues", "pull_requests", "checks", "statuses", "actions"))
	}
}

func settings(options []string) hub.Settings {
	has := func(option string) bool { return slices.Contains(options, option) }
	s := hub.Settings{
		Public: true, NoDrafts: has("plain"), NoSubIssues: has("plain"), NeedsApproval: has("approval"), UpToDate: has("up-to-date"),
		MergeQueue: has("queue"), NoWorkflowMerges: has("no-workflow-merges"),
	}
	for _, option := range options {
		if method, ok := strings.CutPrefix(option, "only-"); ok {
			s.OnlyMethod = method
		}
	}
	return s
}

func (w *world) settings(options []string) { w.github.repo.Configure(settings(options)) }

// act does something as a person: WHO open TITLE FILE [LABEL], WHO pull BRANCH, WHO fork CLONE, or WHO VERB NUMBER [ARGUMENT...].
func (w *world) act(args []string) {
	r, who, verb := w.github.repo, args[0], args[1]
	switch verb {
	case "open":
		r.OpenIssue(who, args[2], w.ReadFile(args[3]), args[4:]...)
		return
	case "fork":
		w.Check(w.Exec("sh", "-ec", `git -C "$1" push -qf "$REMOTE" HEAD:refs/forks/latest`, "sh", args[2]))
		must(r.PushToFork(who, "patch", strings.TrimSpace(w.ReadFile(r.GitDir+"/refs/forks/latest"))))
		return
	case "push": // BRANCH FILE LINE
		w.Check(w.Exec("sh", append([]string{"-ec", `cd "$(mktemp -d)"; git clone -qb "$1" "$REMOTE" .; mkdir -p "$(dirname "$2")"
			printf '%b\n' "$3" >"$2"; git add -A; git commit -qm "Change $2"; git push -q`, "sh"}, args[2:]...)...))
		return
	case "pull":
		must(r.OpenPull(who, args[2], "From "+args[2], ""))
		return
	}
	n, args := must(strconv.Atoi(args[2])), args[3:]
	w.Check(map[string]func() error{
		"label":    func() error { return r.Label(who, n, args[0]) },
		"unlabel":  func() error { return r.Unlabel(who, n, args[0]) },
		"comment":  func() error { return r.Comment(who, n, args[0]) },
		"close":    func() error { return r.CloseAs(who, n, append(args, "completed")[0]) },
		"reopen":   func() error { return r.Reopen(who, n) },
		"delete":   func() error { return r.DeleteIssue(n) },
		"transfer": func() error { return r.Transfer(n, w.github.other()) },
		"merge":    func() error { return r.Merge(who, n, append(args, "squash")[0]) },
		"review":   func() error { return r.Review(who, n, args[0], args[1], args[2:]...) },
		"edit": func() error {
			if args[1] != "" {
				args[1] = w.ReadFile(args[1])
			}
			return r.EditIssue(who, n, args[0], args[1])
		},
	}[verb]())
}

func (w *world) require(names []string) { w.github.repo.RequireChecks(names...) }

// report has the repository's CI report on the newest pull request: CHECK CONCLUSION, and "main" for the default branch or a file for a job's log.
func (w *world) report(args []string) {
	r, commit := w.github.repo, ""
	for _, issue := range r.Issues() {
		if issue.Pull != nil {
			commit = issue.Pull.HeadSHA
		}
	}
	switch {
	case len(args) == 2:
		w.Check(r.ReportCheck(commit, args[0], args[1]))
	case args[2] == "main":
		w.Check(r.ReportCheck("main", args[0], args[1]))
	default:
		log := w.ReadFile(args[2])
		store := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "" {
				w.t.Error("the token went to the log's host")
			}
			fmt.Fprint(out, log)
		}))
		w.Defer(store.Close)
		w.Check(r.ReportJob(commit, args[0], args[1], store.URL))
	}
}

// crowd gives an issue so many sub-issues: NUMBER COUNT.
func (w *world) crowd(args []string) {
	options := github.Options{Repo: "acme/app", APIURL: w.github.URL, Token: w.github.PersonalToken("alice")}
	client, ctx := must(github.New(options)), w.t.Context()
	parent := must(client.Issue(ctx, must(strconv.Atoi(args[0]))))
	for range must(strconv.Atoi(args[1])) {
		must(client.CreateIssue(ctx, "Another", "", parent.ID))
	}
}

// loseReplies has every POST that changes something take effect, and answer 502 the first time.
func (w *world) loseReplies([]string) {
	var sent sync.Map
	w.github.Inject(func(r hub.Request) hub.Fault {
		if _, again := sent.LoadOrStore(r.Path+r.Body, true); r.Write && r.Method == http.MethodPost && !again {
			return hub.LoseReplyAs(http.StatusBadGateway)
		}
		return hub.Fault{}
	})
}

var commitID = regexp.MustCompile(`\b[0-9a-f]{7}\b`)

func (w *world) timeline([]string) {
	var lines []string
	for _, e := range w.github.repo.Timeline() {
		if e.Branch != ledger.Branch && e.Kind != hub.CommentEdited {
			lines = append(lines, commitID.ReplaceAllString(e.String(), "COMMIT"))
		}
	}
	w.printLines(lines)
}

func (w *world) show(args []string) {
	issues := w.github.repo.Issues()
	i := slices.IndexFunc(issues, func(i hub.Issue) bool { return fmt.Sprint(i.Number) == args[0] })
	if i < 0 {
		w.Fatalf("there is no issue %s", args[0])
	}
	issue := issues[i]
	lines := []string{fmt.Sprintf("%s, parent %d", strings.TrimSpace(issue.State+" "+issue.StateReason), issue.Parent), issue.Title, issue.Body}
	if issue.Pull != nil && issue.Pull.Queued {
		lines = append(lines, "in the merge queue")
	}
	for _, c := range append(issue.Comments, w.github.repo.LineComments(issue.Number)...) {
		lines = append(lines, "comment by "+c.Author, c.Body)
	}
	w.printLines(lines)
}

// checks prints all check runs and commit statuses, or with "last", only the newest check run.
func (w *world) checks(args []string) {
	var lines []string
	for _, c := range w.github.repo.Checks() {
		if len(args) > 0 {
			lines = nil
		}
		lines = append(lines, fmt.Sprintf("check %s %s: %s", c.Name, c.Conclusion, c.Title), c.Summary, c.Text)
		for _, a := range c.Annotations {
			lines = append(lines, fmt.Sprintf("annotation %s:%d %s", a.Path, a.Line, a.Message))
		}
	}
	for _, s := range w.github.repo.Statuses() {
		lines = append(lines, fmt.Sprintf("status %s %s: %s %s", s.Context, s.State, s.Description, s.TargetURL))
	}
	w.printLines(lines)
}

// fresh returns the requests since it was last called.
func (g *gitHub) fresh() []hub.Request {
	all := g.Requests()
	defer func() { g.seen = len(all) }()
	return all[g.seen:]
}

func (w *world) writes([]string) {
	fmt.Fprintln(w.Stdout(), len(slices.DeleteFunc(w.github.fresh(), func(r hub.Request) bool { return !r.Write && !r.Push })))
}

// requests prints the pushes, and the requests that counted against the rate limit.
func (w *world) requests([]string) {
	var lines []string
	for _, r := range w.github.fresh() {
		if r.Counted || r.Push {
			lines = append(lines, r.Method+" "+r.Path)
		}
	}
	w.printLines(lines)
}
