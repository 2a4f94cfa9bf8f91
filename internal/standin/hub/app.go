package hub

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

type app struct {
	id            int64
	slug, owner   string
	secret        string // for webhooks
	manifest      *Manifest
	deliveries    []Delivery
	key           *rsa.PrivateKey
	installations map[string]*installation // by owner
}

type installation struct {
	id     int64
	grants grants
	repos  []*Repo
}

// Apps that every hub has, and that nobody holds a key to.
var (
	actions = &app{id: 15368, slug: "github-actions"}
	ci      = &app{id: 15369, slug: "ci"}
)

func (a *app) login() string { return a.slug + botSuffix }

// An App is what the operator of a GitHub App is given.
type App struct {
	ID, InstallationID int64
	Key                []byte // private, as PEM
	WebhookSecret      string
}

func (h *Hub) register(slug, owner string) (*app, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	h.apps[slug] = &app{id: h.newID(), slug: slug, owner: owner, secret: rand.Text(), key: key, installations: map[string]*installation{}}
	return h.apps[slug], nil
}

func (a *app) pem() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(a.key)})
}

// InstallApp installs the App that acts as SLUG[bot], and registers it to the repository's owner if it is new. An owner's
// repositories share one installation. Its perms are as for [Repo.ActionToken], and may include "workflows:write".
// An App that was registered from a manifest gets the permissions of that.
func (h *Hub) InstallApp(slug string, r *Repo, perms ...string) (App, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.apps[slug] == nil {
		if _, err := h.register(slug, r.owner); err != nil {
			return App{}, err
		}
	}
	a, news := h.apps[slug], payload{Action: "added", Added: []repoJSON{r.json()}}
	name := "installation_repositories"
	if a.installations[r.owner] == nil {
		a.installations[r.owner] = &installation{id: h.newID()}
		name, news = "installation", payload{Action: "created", Repositories: news.Added}
	}
	if a.manifest != nil {
		perms = a.manifest.grants()
	}
	in := a.installations[r.owner]
	in.grants, in.repos = parseGrants(perms), append(in.repos, r)
	news.Sender = h.user(r.owner)
	a.deliver(in, name, news)
	return App{a.id, in.id, a.pem(), a.secret}, nil
}

// UninstallApp removes an App from an account, and ends its tokens there.
func (h *Hub) UninstallApp(slug, owner string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	a := h.apps[slug]
	in := a.installations[owner]
	maps.DeleteFunc(h.tokens, func(_ string, t *token) bool { return t.account == strconv.FormatInt(in.id, 10) })
	delete(a.installations, owner)
	a.deliver(in, "installation", payload{Action: "deleted", Sender: h.user(owner), Repositories: each(in.repos, (*Repo).json)})
}

const maxJWTLife = 10 * time.Minute

// signer returns the App that signed a JSON web token.
func (h *Hub) signer(signed string) (found *app, err error) {
	var claims jwt.RegisteredClaims
	_, err = jwt.ParseWithClaims(signed, &claims, func(*jwt.Token) (any, error) {
		for _, a := range h.apps {
			if claims.Issuer == strconv.FormatInt(a.id, 10) {
				found = a
				return &a.key.PublicKey, nil
			}
		}
		return nil, errors.New("'Issuer' claim ('iss') names no App")
	}, jwt.WithValidMethods([]string{"RS256"}))
	switch {
	case err != nil:
		return nil, refuse(http.StatusUnauthorized, "A JSON web token could not be decoded: %v", err)
	case claims.IssuedAt == nil || claims.ExpiresAt == nil:
		return nil, refuse(http.StatusUnauthorized, "Missing 'iat' or 'exp' claim in assertion")
	case time.Until(claims.ExpiresAt.Time) > maxJWTLife:
		return nil, refuse(http.StatusUnauthorized, "'Expiration time' claim ('exp') is too far in the future")
	}
	return found, nil
}

// signed lets only an App itself call an endpoint.
func signed(handle func(*call, *app) (*reply, error)) func(*call) (*reply, error) {
	return func(c *call) (*reply, error) {
		a, err := c.hub.signer(c.signed)
		if err != nil {
			return nil, err
		}
		return handle(c, a)
	}
}

type narrowing struct {
	Names       []string          `json:"repositories"`
	IDs         []int64           `json:"repository_ids"`
	Permissions map[string]string `json:"permissions"`
}

type tokenJSON struct {
	Token       string            `json:"token"`
	Expires     time.Time         `json:"expires_at"`
	Permissions map[string]string `json:"permissions"`
	Selection   string            `json:"repository_selection"`
}

func mintToken(c *call, a *app) (*reply, error) {
	asked, err := decode[narrowing](c)
	if err != nil {
		return nil, err
	}
	for _, in := range a.installations {
		if in.id != c.id() {
			continue
		}
		t := &token{
			login: a.login(), account: c.arg, expires: time.Now().Add(time.Hour).UTC().Truncate(time.Second),
			app: a, grants: in.grants, repos: in.repos,
		}
		if err := asked.narrow(t); err != nil {
			return nil, err
		}
		// The long form, with dots and dashes, which a pattern for the old 40 characters would only half match.
		secret := c.hub.issueToken(fmt.Sprintf("ghs_%d_eyJhbGciOiJFUzI1NiJ9.%s-%s.", a.id, rand.Text(), rand.Text()), t)
		out := tokenJSON{Token: secret, Expires: t.expires, Permissions: map[string]string{}, Selection: "selected"}
		for name, level := range t.grants {
			out.Permissions[name] = level.String()
		}
		return answer(http.StatusCreated, out)
	}
	return nil, errNotFound
}

// narrow cuts a token down to what was asked for, which may be no more than it has.
func (n narrowing) narrow(t *token) error {
	if len(n.Names)+len(n.IDs) > 0 {
		t.repos = keep(t.repos, func(r *Repo) bool { return slices.Contains(n.Names, r.shortName) || slices.Contains(n.IDs, r.id) })
		unknownName := func(name string) bool {
			return !slices.ContainsFunc(t.repos, func(r *Repo) bool { return r.shortName == name })
		}
		unknownID := func(id int64) bool { return !slices.ContainsFunc(t.repos, func(r *Repo) bool { return r.id == id }) }
		if slices.ContainsFunc(n.Names, unknownName) || slices.ContainsFunc(n.IDs, unknownID) {
			return refuse(http.StatusUnprocessableEntity, "There is at least one repository that does not exist or is not accessible to the parent installation.")
		}
	}
	if len(n.Permissions) == 0 {
		return nil
	}
	narrowed := grants{metadata: read}
	for name, level := range n.Permissions {
		if narrowed[name] = parseRole(level); narrowed[name] == none || narrowed[name] > t.grants[name] {
			return refuse(http.StatusUnprocessableEntity, "The permissions requested are not granted to this installation.")
		}
	}
	t.grants = narrowed
	return nil
}
