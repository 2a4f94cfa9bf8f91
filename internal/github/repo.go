package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

// A User is whoever did something on GitHub.
type User struct {
	Login string `json:"login"`
}

// Repo is what Pawl needs to know of the repository itself.
type Repo struct {
	FullName      string
	DefaultBranch string
}

// Repo reads the repository. If it has been renamed, the client uses the new name from then on.
func (c *Client) Repo(ctx context.Context) (Repo, error) {
	r, _, err := c.api.Repositories.Get(ctx, c.owner, c.name)
	if Gone(err) {
		return Repo{}, fmt.Errorf("there is no repository %s/%s that this token can see; check the name, and the token's access", c.owner, c.name)
	}
	if err != nil {
		return Repo{}, explain(err, "reading the repository", "metadata: read")
	}
	c.id.Store(r.GetID())
	if owner, name, ok := strings.Cut(r.GetFullName(), "/"); ok && (owner != c.owner || name != c.name) {
		c.owner, c.name = owner, name
	}
	return Repo{FullName: c.owner + "/" + c.name, DefaultBranch: r.GetDefaultBranch()}, nil
}

// CanWrite reports whether a user has write permission. Triage, which is enough to apply a label, is not.
func (c *Client) CanWrite(ctx context.Context, u User) (bool, error) {
	if u.Login == "" {
		return false, nil
	}
	level, _, err := c.api.Repositories.GetPermissionLevel(ctx, c.owner, c.name, u.Login)
	if Gone(err) {
		return false, nil
	}
	return level.GetPermission() == "admin" || level.GetPermission() == "write", explain(err, "reading the permission of "+u.Login, "metadata: read")
}

// IsSelf reports whether a user is the one that this client acts as.
func (c *Client) IsSelf(ctx context.Context, u User) (bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.self == "" {
		self, _, err := call[User](ctx, c, http.MethodGet, "user", nil)
		if Status(err) == http.StatusForbidden { // An App's token is not a user's, and only GraphQL names it.
			var data struct{ Viewer User }
			data, err = graphQL[struct{ Viewer User }](ctx, c, "query { viewer { login } }", "")
			self = data.Viewer
		}
		if err != nil {
			return false, explain(err, "asking whose token this is", "metadata: read")
		}
		c.self = self.Login
	}
	return strings.EqualFold(u.Login, c.self), nil
}
