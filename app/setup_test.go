package app

import (
	"encoding/json"
	"html"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/standin/hub"
	"github.com/pawl/pawl/internal/standin/hubtest"
)

func visitPage(handler http.HandlerFunc, address string) (status int, page string) {
	w := httptest.NewRecorder()
	handler(w, httptest.NewRequest(http.MethodGet, address, nil))
	return w.Code, html.UnescapeString(w.Body.String())
}

func TestOnlyTheOperatorCanSetUp(t *testing.T) {
	github := hubtest.Start(t)
	s := newSetup(github.URL, github.URL, t.TempDir(), false)
	for _, query := range []string{"", "?key=", "?key=wrong&address=https://pawl.example.com", "?key=" + s.state} {
		if status, page := visitPage(s.ask, setupPath+query); status != http.StatusForbidden || strings.Contains(page, s.state) {
			t.Errorf("%q got status %d: %s", query, status, page)
		}
	}
	if status, _ := visitPage(s.finish, donePath+"?code=theirs&state=wrong"); status != http.StatusForbidden || len(github.Requests()) > 0 {
		t.Errorf("someone else's code got status %d, and led to %v", status, github.Requests())
	}
	status, page := visitPage(s.finish, donePath+"?code=expired&state="+s.state)
	if files := must(os.ReadDir(s.dir)); status != http.StatusBadGateway || len(files)+len(s.registered) > 0 {
		t.Errorf("a code that GitHub refuses got status %d, and left %v: %s", status, files, page)
	}
}

var form = regexp.MustCompile(`(?s)action="([^"?]+)\?state=\w+".*name="manifest" value="(\{.*\})">`)

func TestTheManifest(t *testing.T) {
	s := newSetup("https://github.com", "", "", false)
	propose := func(host, address, organization string) (int, string) {
		return visitPage(s.ask, "http://"+host+setupPath+"?"+url.Values{"key": {s.key}, "address": {address}, "organization": {organization}}.Encode())
	}
	for _, c := range []struct{ host, address, organization, target, back string }{
		{"localhost:8080", " https://pawl.example.com/webhook/ ", "", "https://github.com/settings/apps/new", "http://localhost:8080/setup/done"},
		{"pawl.example.com", "https://pawl.example.com", "acme", "https://github.com/organizations/acme/settings/apps/new", "https://pawl.example.com/setup/done"},
	} {
		_, page := propose(c.host, c.address, c.organization)
		var m hub.Manifest
		found := form.FindStringSubmatch(page)
		if found == nil || json.Unmarshal([]byte(found[2]), &m) != nil {
			t.Fatalf("there is no manifest in %s", page)
		}
		if found[1] != c.target || m.RedirectURL != c.back || m.Hook.URL != "https://pawl.example.com/webhook" || m.Public {
			t.Errorf("%+v led to %s with %+v", c, found[1], m)
		}
		least := map[string]string{"contents": "write", "issues": "write", "pull_requests": "write", "checks": "write", "statuses": "read", "actions": "read", "metadata": "read"}
		if !maps.Equal(m.Permissions, least) {
			t.Errorf("the App asks for %v", m.Permissions)
		}
	}
	for _, bad := range [][2]string{{"", ""}, {"pawl.example.com", ""}, {"http://localhost:8080", ""}, {"http://[::1]", ""}, {"https://pawl.example.com", "acme/../x"}} {
		if status, page := propose("localhost", bad[0], bad[1]); status != http.StatusUnprocessableEntity || !strings.Contains(page, "That will not work") {
			t.Errorf("%q got status %d", bad, status)
		}
	}
}
