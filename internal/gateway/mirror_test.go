package gateway

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/environ"
)

const mirrorToken = "mirror-token-0123456789"

func (w *world) home(files map[string]string) {
	w.env["HOME"] = w.TempDir()
	for name, text := range files {
		path := filepath.Join(w.env["HOME"], name)
		w.must(os.MkdirAll(filepath.Dir(path), 0o700))
		w.must(os.WriteFile(path, []byte(text), 0o600))
	}
}

func TestMirrorCredentialsAreFoundAndKeptOutside(t *testing.T) {
	basic := basicAuth(url.UserPassword("me", mirrorToken))
	for _, c := range []struct{ variable, value, file, text, inside, want string }{
		{"GOPROXY", "http://me:" + mirrorToken + "@HOST/base,direct", "", "", "GOPROXY", basic},
		{"GOPROXY", "http://HOST/base", ".netrc", "machine other login x password y\nmachine 127.0.0.1\n login me\n password " + mirrorToken, "GOPROXY", basic},
		{"PIP_INDEX_URL", "http://me:" + mirrorToken + "@HOST/base/simple/", "", "", "PIP_INDEX_URL", basic},
		{"TOKEN", mirrorToken, ".npmrc", "registry = http://HOST/base/npm/\n//HOST/base/:_authToken=${TOKEN}\n//other/:_authToken=x", "npm_config_registry", "Bearer " + mirrorToken},
		{"NPM_CONFIG_REGISTRY", "http://HOST/base", ".npmrc", "//HOST/:_auth=" + strings.TrimPrefix(basic, "Basic "), "npm_config_registry", basic},
	} {
		w := newWorld(t)
		host := w.server(func(out http.ResponseWriter, r *http.Request) {
			out.Header().Set("Content-Type", "application/json")
			fmt.Fprint(out, strings.HasPrefix(r.URL.Path, "/base/"), r.Header.Get("Authorization") == c.want, " ", r.Header.Get("Authorization"))
		}).Listener.Addr().String()
		w.env[c.variable] = strings.ReplaceAll(c.value, "HOST", host)
		if c.file != "" {
			w.home(map[string]string{c.file: strings.ReplaceAll(c.text, "HOST", host)})
		}
		env := w.open().pass.Env("")
		inside, _, _ := strings.Cut(env[c.inside], ",")
		if got := w.get(strings.TrimSuffix(inside, "/") + "/pkg"); !strings.HasPrefix(got.body, "true true") || !strings.HasSuffix(got.body, " [redacted]") || strings.Contains(fmt.Sprint(env), mirrorToken) {
			t.Errorf("%+v: got %+v, with %v", c, got, env)
		}
	}
}

func TestGoSettingsCarryOver(t *testing.T) {
	w := newWorld(t)
	w.home(map[string]string{"goenv": "GOPROXY=off\nGONOSUMDB=corp.test\n"})
	w.env = w.env.With(environ.Vars{"GOENV": w.env["HOME"] + "/goenv", "GOPROXY": "a.test|https://b.test/go,direct", "GOSUMDB": "sum.test+key https://c.test"})
	env := w.open().pass.Env("D")
	if got := env["GOPROXY"] + " " + env["GOSUMDB"] + " " + env["GONOSUMDB"]; got != "D/_go0|D/_go1,direct sum.test+key D/_go2 corp.test" {
		t.Errorf("got %s", got)
	}
}

func TestMirrorIsOnlyForDownloads(t *testing.T) {
	w := newWorld(t)
	mirror := w.server(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("forwarded %s %s", r.Method, r.URL) })
	w.env["GOPROXY"], w.env["npm_config_registry"] = mirror.URL+"/go", mirror.URL+"/npm"
	w.open()
	for i, got := range []reply{
		send(direct, w.request(http.MethodPut, "/pkg", "{}")), w.get("/-/npm/v1/tokens"), w.get("//-/whoami"), w.get("/_session"),
		w.get("/_go0/../admin"), w.get("/_go0/%2e%2e/admin"), w.get("/_go0/%252e%252e/admin"), w.get("/_go0/..;/admin"),
	} {
		if got.status/100 != 4 {
			t.Errorf("request %d got %+v", i, got)
		}
	}
}

func TestMirrorsRedirectGetsNoCredentialsAndNoPrivateAddress(t *testing.T) {
	w := newWorld(t)
	store := w.server(func(out http.ResponseWriter, r *http.Request) { fmt.Fprint(out, "file", r.Header.Get("Authorization")) })
	mirror := w.server(func(out http.ResponseWriter, r *http.Request) {
		http.Redirect(out, r, map[string]string{"/public": "http://store.test", "/private": store.URL}[r.URL.Path], http.StatusFound)
	})
	w.dns["store.test"], w.routes[outside+":80"] = []string{outside}, store.Listener.Addr().String()
	w.env["GOPROXY"] = "http://me:" + mirrorToken + "@" + mirror.Listener.Addr().String()
	w.open()
	if got := w.get("/_go0/public"); got.body != "file" {
		t.Errorf("got %+v", got)
	}
	if got := w.get("/_go0/private"); got.status != http.StatusForbidden || !slices.Equal(w.pass.Refused(), []string{store.Listener.Addr().String()}) {
		t.Errorf("got %+v, and refused %v", got, w.pass.Refused())
	}
}

func TestPipsLinksLeadBackToTheDoor(t *testing.T) {
	w := newWorld(t)
	w.env["PIP_INDEX_URL"] = w.server(func(out http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(out, `<html><a href="http://%s/pypi/a.whl"><a href="/pypi/b.whl"><a href="../../c.whl">`, r.Host)
	}).URL + "/pypi/simple"
	got := w.open().get(w.pass.Env("")["PIP_INDEX_URL"] + "/pkg/")
	if want := `<html><a href="` + w.door + `/_pip1/a.whl"><a href="/_pip1/b.whl"><a href="../../c.whl">`; got.body != want {
		t.Errorf("got %s", got.body)
	}
}

func TestMirrorThatIsDownIsAnOutage(t *testing.T) {
	for status, want := range map[int]bool{http.StatusNotFound: false, http.StatusServiceUnavailable: true} {
		w := newWorld(t)
		w.env["GOPROXY"] = w.server(func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(status) }).URL
		if w.open().get("/_go0/pkg"); w.pass.Outage() != nil != want {
			t.Errorf("%d: got %v", status, w.pass.Outage())
		}
	}
}
