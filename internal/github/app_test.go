package github

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pawl/pawl/internal/standin/hub"
)

// hourly is a GitHub with no network, whose tokens are the time at which they end.
type hourly struct{ minted int }

func (h *hourly) RoundTrip(r *http.Request) (*http.Response, error) {
	body := `{"id": 1}`
	if r.Method == http.MethodPost {
		h.minted++
		body = fmt.Sprintf(`{"token": %[1]q, "expires_at": %[1]q}`, time.Now().Add(time.Hour).Format(time.RFC3339))
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func TestTokensAreRenewedThroughALongRun(t *testing.T) {
	h, repo, _ := start(t)
	app := must(h.InstallApp("pawl", repo))
	synctest.Test(t, func(t *testing.T) {
		server := new(hourly)
		c := must(New(Options{Repo: repo.Name, APIURL: h.URL, App: &App{ID: app.ID, Key: app.Key}, Base: server}))
		for range 9 * 60 {
			if ends := must(time.Parse(time.RFC3339, must(c.Token(context.Background())))); time.Until(ends) < minTokenLife {
				t.Fatalf("git got a token with %s left", time.Until(ends))
			}
			time.Sleep(time.Minute)
		}
		if server.minted != 12 {
			t.Errorf("nine hours took %d tokens, want one every 45 minutes", server.minted)
		}
	})
}

func TestListingInstalledRepositories(t *testing.T) {
	h, repo, _ := start(t)
	silent := must(h.CreateRepo("acme/no-issues", ""))
	silent.Configure(hub.Settings{NoIssues: true})
	must(h.InstallApp("pawl", silent))
	app := must(h.InstallApp("pawl", repo))
	c := must(NewAppClient(h.URL, App{ID: app.ID, Key: app.Key}))
	for range 2 {
		if names := must(c.Repositories(t.Context(), must(c.Installations(t.Context()))[0])); !slices.Equal(names, []string{"acme/app"}) {
			t.Errorf("the repositories are %v", names)
		}
	}
	requests := h.Requests()
	if asked := strings.TrimSpace(requests[1].Body); asked != `{"permissions":{"metadata":"read"}}` {
		t.Errorf("the token for listing was asked for with %s", asked)
	}
	if last := requests[len(requests)-1]; last.Counted {
		t.Errorf("the second listing counted against the rate limit: %+v", last)
	}
}
