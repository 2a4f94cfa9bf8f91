package github

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/standin/hub"
)

func TestTransferredIssueIsGone(t *testing.T) {
	h, repo, _ := start(t)
	c, ctx := must(New(Options{Repo: repo.Name, APIURL: h.URL, Token: h.PersonalToken("acme")})), t.Context()
	must(c.Repo(ctx))
	child := must(c.CreateIssue(ctx, "Second", "", must(c.Issue(ctx, 1)).ID))
	must(c.CreateIssue(ctx, "Third", "", must(c.Issue(ctx, 1)).ID))
	if err := repo.Transfer(child.Number, must(h.CreateRepo("acme/other", ""))); err != nil {
		t.Fatal(err)
	}
	_, read := c.Issue(ctx, child.Number)
	_, comment := c.CreateComment(ctx, child.Number, "Hello")
	for _, err := range []error{read, comment, c.EditIssue(ctx, child.Number, IssueEdit{State: "closed"})} {
		if !Gone(err) || Uncertain(err) {
			t.Errorf("got %v", err)
		}
	}
	if got := must(c.SubIssues(ctx, 1)); len(got) != 1 || got[0].Title != "Third" {
		t.Errorf("the sub-issues are %+v", got)
	}
	if !slices.Contains(statuses(h), http.StatusMovedPermanently) || slices.ContainsFunc(h.Requests(), func(r hub.Request) bool { return strings.HasPrefix(r.Path, "/repositories/") }) {
		t.Errorf("the requests were %+v", h.Requests())
	}
}

func reply(status int, header http.Header, body string) (*http.Response, error) {
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body))}, nil
}

// TestWhichRedirectsAWriteFollows has a transport that reaches nothing.
func TestWhichRedirectsAWriteFollows(t *testing.T) {
	for location, want := range map[string]bool{
		"https://github.test/api/v3/repositories/7/issues/1/comments":   true,
		"https://github.test/api/v3/repositories/70/issues/1/comments":  false,
		"https://github.test/api/v3/repos/acme/other/issues/1/comments": false,
		"http://github.test/api/v3/repositories/7/issues/1/comments":    false,
		"https://other.test/api/v3/repositories/7/issues/1/comments":    false,
	} {
		c := must(New(Options{Repo: "acme/app", APIURL: "https://github.test/api/v3", Base: roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.Method == http.MethodPost && r.URL.String() != location {
				return reply(http.StatusTemporaryRedirect, http.Header{"Location": {location}}, "{}")
			}
			return reply(http.StatusOK, http.Header{}, `{"id": 7}`)
		})}))
		must(c.Repo(t.Context()))
		if _, err := c.CreateComment(t.Context(), 1, "Hello"); (err == nil) != want {
			t.Errorf("a redirect to %s gives %v", location, err)
		}
	}
}

func TestJobLogOnTheServersOwnHost(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/signed" {
			http.Redirect(w, r, "http://"+r.Host+"/signed", http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, "It failed."+r.Header.Get("Authorization"))
	}))
	defer server.Close()
	if log, err := must(New(Options{Repo: "acme/app", APIURL: server.URL, Token: "x"})).JobLog(t.Context(), 1); log != "It failed." {
		t.Errorf("got %q and %v", log, err)
	}
}
