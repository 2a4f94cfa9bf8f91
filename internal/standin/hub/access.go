package hub

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// A role is how much someone may do in a repository.
type role int

const (
	none role = iota
	read
	triage
	write
	maintain
	admin
)

var roleNames = []string{"none", "read", "triage", "write", "maintain", "admin"}

func (r role) String() string { return roleNames[r] }

func parseRole(name string) role { return role(max(slices.Index(roleNames, name), 0)) }

// Grant gives a person the role admin, maintain, write, triage or read; "none" takes it away. Any other role is a panic.
func (r *Repo) Grant(login, role string) {
	if !slices.Contains(roleNames, role) {
		panic(fmt.Sprintf("hub: %q is no role; use one of %v", role, roleNames))
	}
	r.hub.mu.Lock()
	defer r.hub.mu.Unlock()
	r.hub.user(login)
	r.roles[login] = parseRole(role)
}

func (r *Repo) role(login string) role {
	if r.settings.Public {
		return max(r.roles[login], read)
	}
	return r.roles[login]
}

// An actor is whoever makes a change, by the API or in a browser.
type actor struct {
	login string
	role  role
}

func (r *Repo) person(login string) actor {
	r.hub.user(login)
	return actor{login, r.role(login)}
}

func (a actor) needs(least role) error {
	if a.role < least {
		return refuse(http.StatusForbidden, "%s must have %s access to the repository.", a.login, least)
	}
	return nil
}

// mayChange lets authors change their own, and others from a role upwards.
func (a actor) mayChange(author string, least role) error {
	if a.login == author {
		return nil
	}
	return a.needs(least)
}

const botSuffix = "[bot]"

type userJSON struct {
	Login string `json:"login"`
	ID    int64  `json:"id"`
	Type  string `json:"type"`
}

// user describes an account. It exists from the first time that it is named here.
func (h *Hub) user(login string) userJSON {
	if h.users[login] == 0 {
		h.users[login] = h.newID()
	}
	u := userJSON{Login: login, ID: h.users[login], Type: "User"}
	if strings.HasSuffix(login, botSuffix) {
		u.Type = "Bot"
	}
	return u
}

func getUser(c *call) (*reply, error) {
	if c.token.app != nil {
		return nil, errNotForApps
	}
	return answer(http.StatusOK, c.hub.user(c.token.login))
}

type permissionJSON struct {
	Permission string   `json:"permission"`
	Role       string   `json:"role_name"`
	User       userJSON `json:"user"`
}

func getPermission(c *call) (*reply, error) {
	if err := c.actor().needs(write); err != nil {
		return nil, err
	}
	if c.hub.users[c.arg] == 0 {
		return nil, refuse(http.StatusNotFound, "%s is not a user", c.arg)
	}
	exact := c.repo.role(c.arg)
	coarse := exact
	switch exact {
	case maintain:
		coarse = write
	case triage:
		coarse = read
	}
	return answer(http.StatusOK, permissionJSON{coarse.String(), exact.String(), c.hub.user(c.arg)})
}
