package main

import (
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strconv"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/intake"
	"github.com/pawl/pawl/internal/standin/hub"
)

const (
	repoName = "acme/app"
	writer   = "alice"
	appName  = "pawl"
)

// A gitHub is the stand-in, with one repository.
type gitHub struct {
	*hub.Hub
	lab   *lab
	repo  *hub.Repo
	clone string
}

func (l *lab) gitHub(files int) *gitHub {
	g := &gitHub{Hub: must(hub.Start(hub.Options{Dir: l.folder(), Env: l.env})), lab: l}
	l.later(g.Close)
	g.clone, _ = l.repository(files)
	g.repo = must(g.CreateRepo(repoName, g.clone))
	g.repo.Grant(writer, "write")
	l.env = l.env.With(environ.Vars{"GITHUB_API_URL": g.URL, "GITHUB_SERVER_URL": g.URL})
	return g
}

// finish has pawl run take a new goal through so many loops of three priorities. It returns the pull request's number.
func (g *gitHub) finish(loops int) (pull int) {
	l, issue := g.lab, strconv.Itoa(g.repo.OpenIssue(writer, "Scripts", specText, intake.Label))
	l.env["GITHUB_TOKEN"] = g.repo.ActionToken("contents", "issues", "pull_requests", "checks", "statuses", "actions")
	defer delete(l.env, "GITHUB_TOKEN")
	p := l.pawl("run", "--repo", repoName, "--issue", issue, "--config", l.reporting(strconv.Itoa(loops), "3", "goal"+issue)).succeed()
	closed := 0
	for _, each := range g.repo.Issues() {
		if each.Pull != nil && !each.Pull.Draft && each.State == "open" {
			pull = each.Number
		} else if strconv.Itoa(each.Parent) == issue && each.State == "closed" {
			closed++
		}
	}
	p.require(pull != 0 && closed >= 3*loops, "did not close every priority and offer a pull request")
	return pull
}

// A traffic counts requests.
type traffic struct{ counted, writes, pushes int }

func tally(requests []hub.Request) (t traffic) {
	for _, r := range requests {
		for count, is := range map[*int]bool{&t.counted: r.Counted, &t.writes: r.Write, &t.pushes: r.Push} {
			if is {
				*count++
			}
		}
	}
	return t
}

// A server is pawl serve.
type server struct {
	*process
	hub     *gitHub
	app     hub.App
	address string
}

const sweepBegun = `"kind":"sweep","repo":""`

// serve installs the App, and returns when the server has made its first sweep.
func (g *gitHub) serve(flags ...string) *server {
	l := g.lab
	s := &server{hub: g, app: must(g.InstallApp(appName, g.repo))}
	l.env = l.env.With(environ.Vars{
		"PAWL_APP_ID": fmt.Sprint(s.app.ID), "PAWL_APP_KEY_FILE": l.file("app.pem", string(s.app.Key)), "PAWL_WEBHOOK_SECRET": s.app.WebhookSecret,
	})
	s.process = l.pawl(append([]string{"serve", "--listen", "127.0.0.1:0", "--verbose", "--state", l.folder(), "--config", l.reporting("1", "1", "app")}, flags...)...)
	s.await(`"msg":"serving"`, 1)
	s.await(sweepBegun, 1)
	s.address = regexp.MustCompile(`"address":"([^"]+)"`).FindStringSubmatch(s.output())[1]
	return s
}

// deliver sends the webhooks that GitHub has for the App.
func (s *server) deliver() {
	for _, d := range s.hub.Deliveries(appName) {
		status := must(d.Send(http.DefaultClient, "http://"+s.address+"/webhook"))
		s.require(status/100 == 2, fmt.Sprintf("answered a webhook with %d", status))
	}
}

// settle delivers, and waits until the server has nothing left to do.
func (s *server) settle() {
	s.deliver()
	s.lab.until("the queue to empty", func() bool { return s.metric(`pawl_errands\{.*\}`) == 0 })
}

// metric returns the sum of the series that match.
func (s *server) metric(series string) (sum int) {
	matches := regexp.MustCompile(`(?m)^`+series+` (\d+)$`).FindAllStringSubmatch(s.lab.shell(s.lab.dir, `curl -sSf "$1/metrics"`, s.address).output(), -1)
	expect(matches != nil, "the server has no metric %s", series)
	for _, match := range matches {
		sum += must(strconv.Atoi(match[1]))
	}
	return sum
}

func freePort() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
