package app

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"encoding/json"
	"html/template"
	"net/http"
	"path/filepath"
	"sync"

	"github.com/pawl/pawl/internal/github"
)

const (
	webhookPath = "/webhook"
	setupPath   = "/setup"
	donePath    = "/setup/done"
)

//go:embed setup.html
var setupHTML string

// A setup registers the App by GitHub's manifest flow, once. Only the person who started the server has its key.
type setup struct {
	web, api, dir string
	forOthers     bool
	page          *template.Template
	key           string // opens the page
	state         string // goes to GitHub and comes back
	registered    chan credentials

	mu   sync.Mutex
	done *view
}

func newSetup(web, api, dir string, forOthers bool) *setup {
	return &setup{
		web: web, api: api, dir: dir, forOthers: forOthers, page: template.Must(template.New("").Parse(setupHTML)),
		key: rand.Text(), state: rand.Text(), registered: make(chan credentials, 1),
	}
}

// A view is what the page shows: its first step, unless it has a Manifest or an Install link.
type view struct {
	Key, Address, Organization, Problem string

	Target, Manifest, Hook string
	Permissions            []permission

	Install, File string
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

const notYours = "Open the link that pawl serve printed when it started."

func (s *setup) ask(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if !same(query.Get("key"), s.key) {
		say(w, http.StatusForbidden, notYours)
		return
	}
	v := view{Key: s.key, Address: query.Get("address"), Organization: query.Get("organization")}
	if !query.Has("address") {
		s.show(w, http.StatusOK, v)
	} else if err := s.propose(&v, r.Host); err != nil {
		v.Problem = err.Error()
		s.show(w, http.StatusUnprocessableEntity, v)
	} else {
		s.show(w, http.StatusOK, v)
	}
}

// propose adds the manifest to a view. GitHub sends the browser back the way it came, which may be through a tunnel to host.
func (s *setup) propose(v *view, host string) error {
	public, err := parsePublic(v.Address)
	if err != nil {
		return err
	}
	target, err := registrationPage(s.web, v.Organization)
	if err != nil {
		return err
	}
	browser := "http://" + host
	if host == public.Host {
		browser = public.String()
	}
	m := newManifest(public, browser, s.forOthers)
	text, err := json.Marshal(m)
	v.Target, v.Manifest, v.Hook, v.Permissions = target+"?state="+s.state, string(text), m.Hook.URL, permissions
	return err
}

func (s *setup) finish(w http.ResponseWriter, r *http.Request) {
	if !same(r.URL.Query().Get("state"), s.state) {
		say(w, http.StatusForbidden, notYours)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.done == nil {
		// GitHub gives the key only once, so a browser that leaves must not cut this short.
		app, err := github.Register(context.WithoutCancel(r.Context()), s.api, r.URL.Query().Get("code"))
		c := credentials{app.ID, app.Key, app.WebhookSecret}
		if err == nil {
			err = c.save(s.dir)
		}
		if err != nil {
			say(w, http.StatusBadGateway, "The App is not set up: "+err.Error()+". If GitHub has made it, delete it there. "+notYours)
			return
		}
		s.done = &view{Install: app.URL + "/installations/new", File: filepath.Join(s.dir, credentialsFile)}
		s.registered <- c
	}
	s.show(w, http.StatusOK, *s.done)
}

func (s *setup) show(w http.ResponseWriter, status int, v view) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	w.Header().Set("Referrer-Policy", "strict-origin") // The address holds the key.
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = s.page.Execute(w, v)
}
