package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v66/github"
)

// credentials sign requests, and give git its password.
type credentials interface {
	http.RoundTripper
	token(context.Context) (string, error)
}

type fixedToken struct {
	value string
	next  http.RoundTripper
}

func (f fixedToken) token(context.Context) (string, error) { return f.value, nil }

func (f fixedToken) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+f.value)
	return f.next.RoundTrip(r)
}

// App is a GitHub App's identity.
type App struct {
	ID  int64
	Key []byte // PEM
}

// minTokenLife is how long a token must still last to be used: enough for a long push.
const minTokenLife = 15 * time.Minute

// installation acts as an App, with tokens that are no wider than its scope.
type installation struct {
	app   *ghinstallation.AppsTransport
	base  *url.URL
	scope *gh.InstallationTokenOptions
	find  func(context.Context) (id int64, err error)

	mu      sync.Mutex
	current *ghinstallation.Transport

	lastUse atomic.Int64 // in Unix nanoseconds
}

// deniedError reports that GitHub will not let the App in, which no retry would change.
type deniedError struct{ error }

var errNotInstalled = &deniedError{errors.New("GitHub does not accept the App for this repository; check its id and key, and install it there")}

// transport signs requests as the App itself.
func (a App) transport(base *url.URL, next http.RoundTripper) (*ghinstallation.AppsTransport, error) {
	transport, err := ghinstallation.NewAppsTransport(next, a.ID, a.Key)
	if err != nil {
		return nil, fmt.Errorf("the App's private key cannot be read (%w); use the .pem file from the App's settings page", err)
	}
	transport.BaseURL = strings.TrimSuffix(base.String(), "/")
	return transport, nil
}

// newInstallation returns credentials that are good for one repository only.
func newInstallation(app App, owner, name string, base *url.URL, next http.RoundTripper, redirects redirectPolicy) (*installation, error) {
	transport, err := app.transport(base, next)
	if err != nil {
		return nil, err
	}
	find := func(ctx context.Context) (int64, error) {
		// A client that is kept would remember a rate limit, and refuse by this machine's clock.
		found, _, err := newAPI(base, transport, redirects).Apps.FindRepositoryInstallation(ctx, owner, name)
		if status := Status(err); status == http.StatusNotFound || status == http.StatusUnauthorized {
			err = errNotInstalled
		}
		return found.GetID(), err
	}
	return &installation{app: transport, base: base, scope: &gh.InstallationTokenOptions{Repositories: []string{name}}, find: find}, nil
}

// transport returns a transport whose token is fresh, and is not the one in rejected.
func (i *installation) transport(ctx context.Context, rejected *ghinstallation.Transport) (*ghinstallation.Transport, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.current != nil && i.current != rejected {
		if expires, _, err := i.current.Expiry(); err == nil && time.Until(expires) > minTokenLife {
			return i.current, nil
		}
	}
	id, err := i.find(ctx) // Each time, since an App that is installed again gets a new id.
	if err != nil {
		return nil, err
	}
	i.current = ghinstallation.NewFromAppsTransport(i.app, id)
	i.current.InstallationTokenOptions = i.scope
	_, err = i.current.Token(ctx)
	return i.current, err
}

// token is for git, which cannot ask for another if GitHub has ended this one early. So unless the token has
// only just been used, it is first tried on a request that costs nothing, and where a refusal renews it.
func (i *installation) token(ctx context.Context) (string, error) {
	if time.Since(time.Unix(0, i.lastUse.Load())) > time.Second {
		trial, err := http.NewRequestWithContext(ctx, http.MethodGet, i.base.JoinPath("rate_limit").String(), nil)
		if err != nil {
			return "", err
		}
		if response, err := i.RoundTrip(trial); err == nil {
			_ = response.Body.Close()
		}
	}
	t, err := i.transport(ctx, nil)
	if err != nil {
		return "", err
	}
	return t.Token(ctx)
}

func (i *installation) RoundTrip(r *http.Request) (*http.Response, error) {
	t, err := i.transport(r.Context(), nil)
	if err != nil {
		return nil, err
	}
	response, err := t.RoundTrip(r)
	i.lastUse.Store(time.Now().UnixNano())
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	// The token was revoked, or this machine's clock is behind. GitHub did nothing, so the request can go again.
	_ = response.Body.Close()
	if t, err = i.transport(r.Context(), t); err == nil && r.GetBody != nil {
		r = r.Clone(r.Context())
		r.Body, err = r.GetBody()
	}
	if err != nil {
		return nil, err
	}
	return t.RoundTrip(r)
}
