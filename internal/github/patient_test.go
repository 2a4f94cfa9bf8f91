package github

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pawl/pawl/internal/standin/hub"
)

// TestWritesKeepToGitHubsRates runs on a simulated clock, with a transport that reaches nothing.
func TestWritesKeepToGitHubsRates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var writes []time.Time
		c := must(New(Options{Repo: "acme/app", APIURL: "https://api.github.com", Token: "x", Base: roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.Method != http.MethodGet {
				writes = append(writes, time.Now())
			}
			return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader("{}"))}, nil
		})}))
		for range 10 {
			go func() {
				for range 120 {
					must(c.CreateComment(context.Background(), 1, "Hello"))
				}
			}()
		}
		time.Sleep(30 * time.Minute)
		begun := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		must(c.Issue(ctx, 1))
		if _, err := c.CreateComment(ctx, 1, "Hello"); err == nil || time.Since(begun) != time.Second {
			t.Errorf("with the hour's writes used up, a read and an interrupted write took %s, and gave %v", time.Since(begun), err)
		}
		time.Sleep(2 * time.Hour)
		must(c.Issue(t.Context(), 1))
		for i, at := range writes {
			if i >= 80 && at.Sub(writes[i-80]) < time.Minute || i >= 500 && at.Sub(writes[i-500]) < time.Hour || len(writes) != 1200 {
				t.Fatalf("write %d of %d came too soon", i, len(writes))
			}
		}
	})
}

func TestRateLimitOnGettingATokenIsWaitedOut(t *testing.T) {
	for _, path := range []string{"installation", "access_tokens"} {
		t.Run(path, func(t *testing.T) {
			h, repo, _ := start(t)
			app := must(h.InstallApp("pawl", repo))
			var limited atomic.Bool
			h.Inject(func(r hub.Request) hub.Fault {
				if strings.HasSuffix(r.Path, path) && !limited.Swap(true) {
					return hub.SecondaryLimit(http.StatusForbidden, time.Second)
				}
				return hub.Fault{}
			})
			c, begun := must(New(Options{Repo: repo.Name, APIURL: h.URL, App: &App{ID: app.ID, Key: app.Key}})), time.Now()
			if _, err := c.CreateComment(t.Context(), 1, "Hello"); err != nil || time.Since(begun) < time.Second {
				t.Errorf("after %s the error is %v", time.Since(begun), err)
			}
		})
	}
}

func TestListsCanLag(t *testing.T) {
	h, _, c := start(t)
	h.Lag(time.Hour)
	issue := must(c.CreateIssue(t.Context(), "New", "", 0))
	must(c.CreateComment(t.Context(), 1, "Hello"))
	listed := len(must(c.IssuesAfter(t.Context(), 1, time.Time{}))) + len(must(c.Comments(t.Context(), 1)))
	if listed != 0 || must(c.Issue(t.Context(), issue.Number)).Title != "New" {
		t.Errorf("%d new things are listed", listed)
	}
}

// TestRefusalsThatTheLibrariesTreatTheirOwnWay runs on a simulated clock, with a transport that reaches nothing.
func TestRefusalsThatTheLibrariesTreatTheirOwnWay(t *testing.T) {
	h, repo, _ := start(t)
	app := must(h.InstallApp("pawl", repo))
	const secondary = `{"message": "You have exceeded a secondary rate limit.", "documentation_url": "#secondary-rate-limits"}`
	for name, tc := range map[string]struct {
		path         string
		status       int
		header       http.Header
		body         string
		times, fails int // of the refusal, and of the two calls
		wait         time.Duration
	}{
		"limit on a token":           {"access_tokens", 403, http.Header{}, secondary, 1, 0, time.Minute},
		"suspended App":              {"access_tokens", 403, http.Header{}, `{"message": "Suspended"}`, 1, 1, 0},
		"limit on GraphQL":           {"graphql", 200, http.Header{}, `{"errors": [` + secondary + `]}`, 1, 0, time.Minute},
		"limit that outlasts a call": {"graphql", 403, http.Header{"Retry-After": {"60"}}, secondary, maxLimited, 1, maxLimited * time.Minute},
		"limit by another clock": {"installation", 403, http.Header{
			"Date": {"Sat, 01 Jan 2000 01:00:00 GMT"}, "X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {"946688459"},
		}, "{}", 1, 0, time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				begun, fails := time.Now(), 0
				c := must(New(Options{Repo: "acme/app", APIURL: "https://github.test", App: &App{ID: app.ID, Key: app.Key}, Base: roundTripper(func(r *http.Request) (*http.Response, error) {
					if strings.HasSuffix(r.URL.Path, tc.path) && tc.times > 0 {
						tc.times--
						return reply(tc.status, tc.header.Clone(), tc.body)
					}
					return reply(http.StatusOK, http.Header{}, `{"id": 1, "token": "x", "expires_at": "2100-01-01T00:00:00Z"}`)
				})}))
				for range 2 {
					if c.MarkReady(t.Context(), Pull{}) != nil {
						fails++
					}
				}
				if fails != tc.fails || time.Since(begun) != tc.wait {
					t.Errorf("%d calls failed, in %s", fails, time.Since(begun))
				}
			})
		})
	}
}
