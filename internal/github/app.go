package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	gh "github.com/google/go-github/v66/github"
)

// An AppClient asks GitHub about an App, and where it is installed. It is safe for concurrent use.
type AppClient struct {
	base    *url.URL
	app     App
	self    *Client
	listers sync.Map // of *Client, by installation: each keeps its token and its cache
}

// NewAppClient returns a client. It makes no request.
func NewAppClient(apiURL string, app App) (*AppClient, error) {
	base, err := baseOf(apiURL)
	if err != nil {
		return nil, err
	}
	signer, err := app.transport(base, drained{http.DefaultTransport})
	if err != nil {
		return nil, err
	}
	return &AppClient{base: base, app: app, self: unbound(base, signer)}, nil
}

func baseOf(apiURL string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimRight(apiURL, "/") + "/")
	if err != nil || base.Host == "" {
		return nil, fmt.Errorf("GITHUB_API_URL is %q; it must be a URL such as https://api.github.com", apiURL)
	}
	return base, nil
}

// unbound returns a client for the calls that belong to no repository. None of them is ever redirected.
func unbound(base *url.URL, auth http.RoundTripper) *Client {
	return &Client{api: newAPI(base, newPatient(auth, false, nil), func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse })}
}

// A Profile is what anyone may know of an App.
type Profile struct {
	ID    int64  `json:"id"`
	Slug  string `json:"slug"`
	Owner User   `json:"owner"` // has no login if it is an enterprise
	URL   string `json:"html_url"`
}

// Bot returns the login that the App acts under.
func (p Profile) Bot() string { return p.Slug + "[bot]" }

// Profile reads the App's own profile.
func (a *AppClient) Profile(ctx context.Context) (Profile, error) {
	p, _, err := call[Profile](ctx, a.self, http.MethodGet, "app", nil)
	if status := Status(err); status == http.StatusUnauthorized || status == http.StatusNotFound {
		return p, &explained{err, "GitHub does not accept the App's id and key; check both on the App's settings page, and this machine's clock"}
	}
	return p, explain(err, "reading the App's profile", "metadata: read")
}

// An Installation is the App on one account.
type Installation struct {
	ID        int64  `json:"id"`
	Account   User   `json:"account"`
	Suspended string `json:"suspended_at"`
}

// Installations lists the accounts that have the App.
func (a *AppClient) Installations(ctx context.Context) ([]Installation, error) {
	found, err := all[Installation](ctx, a.self, "app/installations", url.Values{})
	return found, explain(err, "listing the App's installations", "metadata: read")
}

// Repositories lists, as OWNER/NAME, the repositories of an installation that are not archived and have issues.
// Its token can read their metadata and nothing else.
func (a *AppClient) Repositories(ctx context.Context, in Installation) ([]string, error) {
	lister, known := a.listers.Load(in.ID)
	if !known {
		signer, err := a.app.transport(a.base, newCache(nil))
		if err != nil {
			return nil, err
		}
		auth := &installation{
			app: signer, base: a.base, scope: &gh.InstallationTokenOptions{Permissions: &gh.InstallationPermissions{Metadata: gh.String("read")}},
			find: func(context.Context) (int64, error) { return in.ID, nil },
		}
		lister, _ = a.listers.LoadOrStore(in.ID, unbound(a.base, auth))
	}
	var names []string
	err := pages(ctx, lister.(*Client), "installation/repositories", url.Values{}, func(page gh.ListRepositories) bool {
		for _, r := range page.Repositories {
			if !r.GetArchived() && r.GetHasIssues() {
				names = append(names, r.GetFullName())
			}
		}
		return true
	})
	return names, explain(err, "listing the repositories of "+in.Account.Login, "metadata: read")
}

// A Registration is what GitHub tells the maker of a new App, once.
type Registration struct {
	Profile
	Key           string `json:"pem"`
	WebhookSecret string `json:"webhook_secret"`
}

// Register ends the manifest flow: it trades the code that GitHub sent to the browser for the new App's secrets.
func Register(ctx context.Context, apiURL, code string) (Registration, error) {
	base, err := baseOf(apiURL)
	if err != nil {
		return Registration{}, err
	}
	r, _, err := call[Registration](ctx, unbound(base, drained{http.DefaultTransport}), http.MethodPost, "app-manifests/"+url.PathEscape(code)+"/conversions", nil)
	return r, explain(err, "fetching the new App's key", "none")
}
