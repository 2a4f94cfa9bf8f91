// Package github is Pawl's client for one repository on GitHub.
//
// A read never returns what a write has outdated, rate limits are waited out, and no POST is sent twice:
// when one fails without an answer, the caller must look before it tries again (see [Uncertain]).
package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	gh "github.com/google/go-github/v66/github"
)

// Options say which repository to talk to, and as whom.
type Options struct {
	Repo   string // OWNER/NAME
	APIURL string
	Token  string
	App    *App              // in place of a token
	Base   http.RoundTripper // nil for the default
	Note   func(text string) // told of long waits
}

// A Client talks to one repository. It is safe for concurrent use.
type Client struct {
	api         *gh.Client
	owner, name string
	graphQL     string
	auth        credentials
	hosted      bool
	id          atomic.Int64 // the repository's, once [Client.Repo] has read it

	mu   sync.Mutex
	self string
}

var repoName = regexp.MustCompile(`^[\w.-]+/[\w.-]+$`)

// New returns a client. It makes no request.
func New(o Options) (*Client, error) {
	if !repoName.MatchString(o.Repo) {
		return nil, fmt.Errorf("%q does not name a repository; write it as OWNER/NAME", o.Repo)
	}
	base, err := baseOf(o.APIURL)
	if err != nil {
		return nil, err
	}
	c := &Client{graphQL: strings.TrimSuffix(base.String(), "v3/") + "graphql", hosted: hosted(base.Hostname())}
	c.owner, c.name, _ = strings.Cut(o.Repo, "/")
	// The cache is below the credentials and belongs to this client alone, so it cannot serve one token's data to another.
	cached := newCache(o.Base)
	if c.auth = (fixedToken{o.Token, cached}); o.App != nil {
		if c.auth, err = newInstallation(*o.App, c.owner, c.name, base, cached, c.checkRedirect); err != nil {
			return nil, err
		}
	}
	c.api = newAPI(base, newPatient(c.auth, c.hosted, o.Note), c.checkRedirect)
	return c, nil
}

func newAPI(base *url.URL, transport http.RoundTripper, redirects redirectPolicy) *gh.Client {
	api := gh.NewClient(&http.Client{Transport: transport, CheckRedirect: redirects})
	api.BaseURL, api.UserAgent = base, "pawl"
	return api
}

func hosted(host string) bool { return host == "api.github.com" || strings.HasSuffix(host, ".ghe.com") }

// Hosted reports whether GitHub itself runs the server, and so asks for writes to be paced. An Enterprise Server has no such limits unless its owner sets them.
func (c *Client) Hosted() bool { return c.hosted }

// Lag is how long to allow for a write to show in lists. GitHub gives up on a reply after 10 seconds, and may finish the write later.
func (c *Client) Lag() time.Duration {
	if c.hosted {
		return 10 * time.Second
	}
	return time.Second
}

// Token returns a token for git, good for some minutes at least.
func (c *Client) Token(ctx context.Context) (string, error) { return c.auth.token(ctx) }

// path returns the address of something in the repository.
func (c *Client) path(format string, args ...any) string {
	return "repos/" + c.owner + "/" + c.name + fmt.Sprintf(format, args...)
}

// call makes a request for which go-github has no method, or whose method loses fields.
func call[Reply any](ctx context.Context, c *Client, method, path string, body any) (Reply, *gh.Response, error) {
	var reply Reply
	request, err := c.api.NewRequest(method, path, body)
	if err != nil {
		return reply, nil, err
	}
	response, err := c.api.Do(ctx, request, &reply)
	return reply, response, err
}

var nextLink = regexp.MustCompile(`<([^>]+)>;\s*rel="next"`)

// pages calls each with every page of a list, until it returns false. It follows the Link header itself:
// go-github's page numbers end early where GitHub pages by cursor.
func pages[Page any](ctx context.Context, c *Client, path string, query url.Values, each func(Page) bool) error {
	query.Set("per_page", "100")
	for address := path + "?" + query.Encode(); ; {
		page, response, err := call[Page](ctx, c, http.MethodGet, address, nil)
		if err != nil || !each(page) {
			return err
		}
		link := nextLink.FindStringSubmatch(strings.Join(response.Header.Values("Link"), ","))
		if link == nil {
			return nil
		}
		next, err := url.Parse(link[1])
		if err != nil {
			return fmt.Errorf("GitHub's link to the next page is not a URL: %w", err)
		}
		address = next.RequestURI() // Whatever host the link names, the token goes only to ours.
	}
}

// all returns a whole list.
func all[Item any](ctx context.Context, c *Client, path string, query url.Values) ([]Item, error) {
	var items []Item
	err := pages(ctx, c, path, query, func(page []Item) bool {
		items = append(items, page...)
		return true
	})
	return items, err
}
