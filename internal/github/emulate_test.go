//go:build slow

package github_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/testtool"
)

const emulateSeed = `{"tokens": {"alice_token": {"login": "alice", "scopes": ["repo", "admin:org"]}},
"github": {"users": [{"login": "alice"}], "orgs": [{"login": "acme", "members": [{"login": "alice", "role": "admin"}]}],
  "repos": [{"owner": "acme", "name": "app", "private": true, "auto_init": true}, {"owner": "acme", "name": "other", "private": true}],
  "apps": [{"app_id": 12345, "slug": "pawl", "name": "Pawl", "private_key": %q, "permissions": %[2]s,
    "installations": [{"installation_id": 100, "account": "acme", "repository_selection": "all", "permissions": %[2]s}]}]}}`

func startEmulate(t *testing.T) (url string, app github.App) {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	check(err)
	app = github.App{ID: 12345, Key: pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})}
	seed := filepath.Join(t.TempDir(), "seed.json")
	check(os.WriteFile(seed, fmt.Appendf(nil, emulateSeed, app.Key, `{"contents": "write", "issues": "write", "checks": "write", "metadata": "read"}`), 0o600))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	url = "http://" + free.Addr().String()
	cmd := exec.Command(testtool.Program(t, "node"), testtool.File(t, "node_modules/emulate/dist/index.js"),
		"start", "--service", "github", "--port", fmt.Sprint(free.Addr().(*net.TCPAddr).Port), "--base-url", url, "--seed", seed)
	cmd.Dir, cmd.Env, cmd.Stderr = filepath.Dir(seed), testtool.Env(t).List(), t.Output()
	check(free.Close())
	check(cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", free.Addr().String()); err == nil {
			check(conn.Close())
			return url, app
		} else if time.Now().After(deadline) {
			t.Fatalf("emulate did not start: %v", err)
		}
	}
}

// TestAgainstEmulate gets a second opinion on the client, from a stand-in that others wrote.
func TestAgainstEmulate(t *testing.T) {
	url, app := startEmulate(t)
	ctx := t.Context()
	expect := func(what string, holds bool, err error) {
		t.Helper()
		if err != nil || !holds {
			t.Fatalf("%s does not hold: %v", what, err)
		}
	}
	apps, err := github.NewAppClient(url, app)
	expect("the key is read", true, err)
	profile, err := apps.Profile(ctx)
	expect("the App knows its name", profile.Bot() == "pawl[bot]", err)
	installations, err := apps.Installations(ctx)
	expect("it is installed on acme", len(installations) == 1 && installations[0].Account.Login == "acme", err)

	c, err := github.New(github.Options{Repo: "acme/app", APIURL: url, App: &app})
	expect("the client is made", true, err)
	repo, err := c.Repo(ctx)
	expect("its token reads the repository", repo.FullName == "acme/app", err)
	token, err := c.Token(ctx)
	expect("git gets a token", token != "", err)
	elsewhere, _ := github.New(github.Options{Repo: "acme/other", APIURL: url, Token: token})
	_, err = elsewhere.CreateIssue(ctx, "Out of bounds", "", 0)
	expect("that token cannot write to another repository", github.Status(err) == http.StatusForbidden || github.Gone(err), nil)

	for range 2 {
		expect("the label is made", true, c.EnsureLabel(ctx, "pawl", "2f6f4f", "For Pawl"))
	}
	issue, err := c.CreateIssue(ctx, "A title", "A body", 0)
	expect("the App opens an issue", issue.User.Login == "pawl[bot]", err)
	expect("it closes it", true, c.EditIssue(ctx, issue.Number, github.IssueEdit{State: "closed", Reason: "not_planned"}))
	issue, err = c.Issue(ctx, issue.Number)
	expect("the issue is closed as not planned", issue.Closed() && issue.Reason == "not_planned", err)
	events, err := c.Events(ctx, issue.Number)
	expect("its history says who closed it", len(events) > 0 && events[len(events)-1].Kind == "closed" && events[len(events)-1].Actor.Login == "pawl[bot]", err)

	report := github.Report{Name: "pawl/qa", Commit: emulatedTip(t, url, repo.DefaultBranch), Key: "key", Title: "Fails", Summary: "0 of 1", URL: url}
	report.Annotations = []github.Annotation{{Path: "README.md", Line: 1, Title: "Here", Message: "It broke."}}
	expect("a check run is made", true, c.CreateCheck(ctx, report))
	runs, err := c.CheckRuns(ctx, report.Commit, report.Name)
	expect("it is found by its key, and fails", len(runs) == 1 && runs[0].Key == "key" && !runs[0].Pending && !runs[0].Passed, err)
	report.Passed, report.Title = true, "Holds"
	expect("it is updated", true, c.UpdateCheck(ctx, runs[0].ID, report))
	runs, err = c.CheckRuns(ctx, report.Commit, report.Name)
	expect("it then passes", len(runs) == 1 && runs[0].Passed && runs[0].Title == "Holds", err)
}

func emulatedTip(t *testing.T, url, branch string) string {
	request, _ := http.NewRequest(http.MethodGet, url+"/repos/acme/app/branches/"+branch, nil)
	request.Header.Set("Authorization", "Bearer alice_token")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var reply struct{ Commit struct{ SHA string } }
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || reply.Commit.SHA == "" {
		t.Fatalf("reading the branch %s: status %d, %v", branch, response.StatusCode, err)
	}
	return reply.Commit.SHA
}
