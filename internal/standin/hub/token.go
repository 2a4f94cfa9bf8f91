package hub

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"time"
)

// The permissions of an App that some endpoint asks for.
const (
	metadata     = "metadata"
	contents     = "contents"
	issues       = "issues"
	pullRequests = "pull_requests"
	checks       = "checks"
	statuses     = "statuses"
	workflows    = "workflows"
)

// grants are roles, read or write, by permission.
type grants map[string]role

// parseGrants reads entries such as "issues:write" and "contents:read". A bare name means write.
func parseGrants(perms []string) grants {
	if len(perms) == 0 {
		perms = []string{contents, issues, pullRequests, checks, statuses}
	}
	g := grants{}
	for _, perm := range perms {
		name, level, found := strings.Cut(perm, ":")
		if g[name] = write; found {
			g[name] = parseRole(level)
		}
	}
	g[metadata] = read
	return g
}

// A token is a person's, which can do what their role allows, or an App's, which has grants on some repositories.
type token struct {
	login   string
	account string // whose rate limit it spends
	expires time.Time
	app     *app
	grants  grants
	repos   []*Repo
}

func (h *Hub) issueToken(prefix string, t *token) string {
	h.user(t.login)
	secret := prefix + (rand.Text() + rand.Text())[:36]
	h.tokens[secret] = t
	return secret
}

// PersonalToken returns a token that acts as a person, with every scope.
func (h *Hub) PersonalToken(login string) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.issueToken("ghp_", &token{login: login, account: login, expires: time.Now().AddDate(1, 0, 0)})
}

// ActionToken returns a job's GITHUB_TOKEN, which acts as github-actions[bot]. Each of perms is like "issues:write"
// or "contents:read". With none, it can write contents, issues, pull_requests, checks and statuses. It never has workflows.
func (r *Repo) ActionToken(perms ...string) string {
	r.hub.mu.Lock()
	defer r.hub.mu.Unlock()
	g := parseGrants(perms)
	delete(g, workflows)
	return r.hub.issueToken("ghs_", &token{
		login: actions.login(), account: r.Name, expires: time.Now().Add(6 * time.Hour), app: actions, grants: g, repos: []*Repo{r},
	})
}

// ExpireTokens ends the given tokens or, given none, all that exist.
func (h *Hub) ExpireTokens(tokens ...string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for secret, t := range h.tokens {
		if len(tokens) == 0 || slices.Contains(tokens, secret) {
			t.expires = time.Time{}
		}
	}
}

func credential(req *http.Request) string {
	if _, password, ok := req.BasicAuth(); ok {
		return password
	}
	scheme, secret, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "bearer") || strings.EqualFold(scheme, "token") {
		return secret
	}
	return ""
}

func (h *Hub) authenticate(req *http.Request) (*token, error) {
	secret := credential(req)
	if secret == "" {
		return nil, refuse(http.StatusUnauthorized, "Requires authentication")
	}
	t := h.tokens[secret]
	if t == nil || time.Now().After(t.expires) {
		return nil, refuse(http.StatusUnauthorized, "Bad credentials")
	}
	return t, nil
}

// sees reports whether the token may know that a repository exists.
func (t *token) sees(r *Repo) bool {
	if t.app != nil {
		return slices.Contains(t.repos, r)
	}
	return r.role(t.login) >= read
}

var errNotForApps = refuse(http.StatusForbidden, "Resource not accessible by integration")

// permit checks one permission on a repository that the token sees.
func (t *token) permit(r *Repo, permission string, need role) error {
	switch {
	case t.app != nil && t.grants[permission] < need:
		return errNotForApps
	case t.app != nil:
		return nil
	case permission == checks && need == write:
		return refuse(http.StatusForbidden, "You must authenticate via a GitHub App.")
	case permission == issues || permission == pullRequests:
		return nil // Any reader may open one or comment. The rest is judged by role, change by change.
	}
	return t.actor(r).needs(need)
}

// actor returns who the token acts as. An App that has passed permit is as good as a writer.
func (t *token) actor(r *Repo) actor {
	if t.app != nil {
		return actor{t.login, write}
	}
	return r.person(t.login)
}

func (c *call) actor() actor { return c.token.actor(c.repo) }
