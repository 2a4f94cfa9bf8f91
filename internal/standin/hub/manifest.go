package hub

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
)

// A Manifest is what a browser brings to register an App.
type Manifest struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	Hook struct {
		URL string `json:"url"`
	} `json:"hook_attributes"`
	RedirectURL string            `json:"redirect_url"`
	Public      bool              `json:"public"`
	Permissions map[string]string `json:"default_permissions"`
	Events      []string          `json:"default_events"`
}

func (m *Manifest) grants() (perms []string) {
	for name, level := range m.Permissions {
		perms = append(perms, name+":"+level)
	}
	return append(perms, "metadata:read")
}

// browserUser is who is signed in to GitHub's pages.
const browserUser = "operator"

// takeManifest is GitHub's page for a new App, whose button is pressed at once.
func takeManifest(c *call) (*reply, error) {
	form, _ := url.ParseQuery(string(c.body))
	m := new(Manifest)
	if json.Unmarshal([]byte(form.Get("manifest")), m) != nil || m.Name == "" || m.URL == "" {
		return nil, invalid("Manifest", "url")
	}
	if hook, err := url.Parse(m.Hook.URL); err != nil || hook.Host == "" || hook.Hostname() == "localhost" || hook.Hostname() == "127.0.0.1" {
		return nil, broken("Manifest", "Hook url is not supported because it isn't reachable over the public Internet")
	}
	slug := strings.ToLower(strings.Join(strings.Fields(m.Name), "-"))
	if c.hub.apps[slug] != nil {
		return nil, broken("Manifest", "Name is already taken")
	}
	a, err := c.hub.register(slug, cmp.Or(c.arg, browserUser))
	if err != nil {
		return nil, err
	}
	code, out := rand.Text(), newReply(http.StatusFound)
	a.manifest, c.hub.codes[code] = m, a
	out.header.Set("Location", m.RedirectURL+"?"+url.Values{"code": {code}, "state": {c.query.Get("state")}}.Encode())
	return out, nil
}

type registrationJSON struct {
	profileJSON
	Key    string `json:"pem"`
	Secret string `json:"webhook_secret"`
}

func convertManifest(c *call) (*reply, error) {
	a := c.hub.codes[c.arg]
	if a == nil {
		return nil, errNotFound
	}
	delete(c.hub.codes, c.arg)
	return answer(http.StatusCreated, registrationJSON{c.hub.profile(a), string(a.pem()), a.secret})
}

// Manifest returns what an App was registered from, or nil.
func (h *Hub) Manifest(slug string) *Manifest {
	h.mu.Lock()
	defer h.mu.Unlock()
	if a := h.apps[slug]; a != nil {
		return a.manifest
	}
	return nil
}
