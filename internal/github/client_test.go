package github

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pawl/pawl/internal/standin/hub"
	"github.com/pawl/pawl/internal/standin/hubtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T) (*hub.Hub, *hub.Repo, *Client) {
	t.Parallel()
	h := hubtest.Start(t)
	repo := must(h.CreateRepo("acme/app", ""))
	repo.OpenIssue("alice", "First", "Old", "pawl")
	return h, repo, must(New(Options{Repo: repo.Name, APIURL: h.URL, Token: repo.ActionToken()}))
}

// once injects a fault into the next request only.
func once(h *hub.Hub, fault hub.Fault) {
	var done atomic.Bool
	h.Inject(func(hub.Request) hub.Fault {
		if done.Swap(true) {
			return hub.Fault{}
		}
		return fault
	})
}

func statuses(h *hub.Hub) []int {
	var found []int
	for _, r := range h.Requests() {
		found = append(found, r.Status)
	}
	return found
}

func TestReadIsFreshAfterAWriteAndOtherwiseFree(t *testing.T) {
	h, _, c := start(t)
	must(c.Issue(t.Context(), 1))
	must(c.Issue(t.Context(), 1))
	if err := c.EditIssue(t.Context(), 1, IssueEdit{Body: "New"}); err != nil {
		t.Fatal(err)
	}
	if got := must(c.Issue(t.Context(), 1)).Body; got != "New" {
		t.Errorf("after the write the body reads %q", got)
	}
	if got, want := statuses(h), []int{200, 304, 200, 200}; !slices.Equal(got, want) {
		t.Errorf("GitHub answered %v, want %v", got, want)
	}
}

func TestCacheWorksOverHTTP2(t *testing.T) {
	var conditional atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"1"`)
		w.Header().Set("Cache-Control", "private, max-age=60")
		if r.Header.Get("If-None-Match") == `"1"` && r.ProtoMajor == 2 {
			conditional.Add(1)
			w.WriteHeader(http.StatusNotModified)
			return
		}
		fmt.Fprint(w, `{"number": 1}`)
		w.(http.Flusher).Flush() // The end of the stream comes after the JSON has been decoded.
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	c := must(New(Options{Repo: "acme/app", APIURL: server.URL, Token: "x", Base: server.Client().Transport}))
	for range 5 {
		must(c.Issue(t.Context(), 1))
	}
	if got := conditional.Load(); got != 4 {
		t.Errorf("%d of the 4 later reads were conditional", got)
	}
}

func TestEveryPageIsFollowed(t *testing.T) {
	_, repo, c := start(t)
	for i := range 230 {
		repo.OpenIssue("alice", fmt.Sprint(i), "", "pawl")
		if err := repo.Comment("alice", 1, fmt.Sprint(i)); err != nil {
			t.Fatal(err)
		}
	}
	labelled, comments, after := must(c.Labelled(t.Context(), "pawl")), must(c.Comments(t.Context(), 1)), must(c.IssuesAfter(t.Context(), 20, time.Now().Add(-time.Hour)))
	if len(labelled) != 231 || len(comments) != 230 || len(after) != 211 {
		t.Errorf("got %d labelled issues, %d comments and %d later issues", len(labelled), len(comments), len(after))
	}
}

func TestRateLimitIsWaitedOut(t *testing.T) {
	for name, fault := range map[string]hub.Fault{
		"primary 403": hub.PrimaryLimit(403, time.Second), "primary 429": hub.PrimaryLimit(429, time.Second),
		"secondary 403": hub.SecondaryLimit(403, time.Second), "secondary 429": hub.SecondaryLimit(429, time.Second),
	} {
		t.Run(name, func(t *testing.T) {
			h, repo, c := start(t)
			once(h, fault)
			begun := time.Now()
			must(c.CreateComment(t.Context(), 1, "Hello"))
			if comments := repo.Issues()[0].Comments; len(comments) != 1 || comments[0].Body != "Hello" || time.Since(begun) < time.Second {
				t.Errorf("after %s the comments are %v", time.Since(begun), comments)
			}
		})
	}
}

func TestPostIsNeverRepeatedBlindly(t *testing.T) {
	for name, fault := range map[string]hub.Fault{"502": hub.LoseReplyAs(502), "reset": hub.LoseReply()} {
		t.Run(name, func(t *testing.T) {
			h, repo, c := start(t)
			once(h, fault)
			if _, err := c.CreateComment(t.Context(), 1, "Hello"); !Uncertain(err) || len(repo.Issues()[0].Comments) != 1 {
				t.Errorf("got %v, and the comments %v", err, repo.Issues()[0].Comments)
			}
			once(h, fault)
			if err := c.EditIssue(t.Context(), 1, IssueEdit{Body: "New"}); err != nil {
				t.Errorf("an edit, which is safe to repeat, failed: %v", err)
			}
		})
	}
}

func TestAppTokenIsNarrowedAndRenewed(t *testing.T) {
	h, repo, _ := start(t)
	other := must(h.CreateRepo("acme/other", ""))
	must(h.InstallApp("pawl", other))
	app := must(h.InstallApp("pawl", repo))
	c := must(New(Options{Repo: repo.Name, APIURL: h.URL, App: &App{ID: app.ID, Key: app.Key}}))
	if _, err := must(New(Options{Repo: other.Name, APIURL: h.URL, Token: must(c.Token(t.Context()))})).Repo(t.Context()); err == nil {
		t.Error("the token can see another repository")
	}
	h.ExpireTokens()
	must(c.CreateComment(t.Context(), 1, "Hello"))
	if comment := repo.Issues()[0].Comments[0]; comment.Body != "Hello" || !must(c.IsSelf(t.Context(), User{comment.Author})) {
		t.Errorf("the comment is %+v", comment)
	}
	stranger := must(New(Options{Repo: must(h.CreateRepo("else/app", "")).Name, APIURL: h.URL, App: &App{ID: app.ID, Key: app.Key}}))
	if _, err := stranger.Repo(t.Context()); err == nil || !strings.Contains(err.Error(), "install it there") {
		t.Errorf("where the App is not installed, the error is %v", err)
	}
}

func TestRefusalNamesThePermission(t *testing.T) {
	h, repo, _ := start(t)
	c := must(New(Options{Repo: repo.Name, APIURL: h.URL, Token: repo.ActionToken("issues:read")}))
	if _, err := c.CreateComment(t.Context(), 1, "Hello"); Uncertain(err) || !strings.Contains(fmt.Sprint(err), "give the token the permission issues: write") {
		t.Errorf("got %v", err)
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// TestLongWaits runs on a simulated clock, with a transport that reaches nothing.
func TestLongWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		begun := time.Now()
		var sent []time.Duration
		c := must(New(Options{Repo: "acme/app", APIURL: "https://api.github.com", Token: "x", Base: roundTripper(func(*http.Request) (*http.Response, error) {
			sent = append(sent, time.Since(begun))
			status, header, body := http.StatusCreated, http.Header{}, "{}"
			switch len(sent) {
			case 2, 3:
				status, body = http.StatusForbidden, `{"message": "You have exceeded a secondary rate limit."}`
			case 4:
				header.Set("X-RateLimit-Remaining", "0")
				header.Set("X-RateLimit-Reset", fmt.Sprint(begun.Add(time.Hour).Unix()))
			}
			return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body))}, nil
		})}))
		for range 3 {
			must(c.CreateComment(context.Background(), 1, "Hello"))
		}
		// A second between writes, a minute that doubles, and then the rest of the hour.
		if want := []time.Duration{0, time.Second, 61 * time.Second, 181 * time.Second, 3601 * time.Second}; !slices.Equal(sent, want) {
			t.Errorf("requests were sent at %v, want %v", sent, want)
		}
	})
}

func TestCacheIsBounded(t *testing.T) {
	var conditional int
	c := must(New(Options{Repo: "acme/app", APIURL: "https://github.example", Token: "x", Base: roundTripper(func(r *http.Request) (*http.Response, error) {
		if r.Header.Get("If-None-Match") != "" {
			conditional++
		}
		body := `{"body": "` + strings.Repeat("x", cacheBytes/3) + `"}`
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Etag": {`"1"`}}, Body: io.NopCloser(strings.NewReader(body))}, nil
	})}))
	for _, number := range []int{1, 2, 3, 3, 1} {
		must(c.Issue(t.Context(), number))
	}
	if conditional != 1 {
		t.Errorf("%d reads were conditional; want the newest to be kept and the oldest forgotten", conditional)
	}
}
