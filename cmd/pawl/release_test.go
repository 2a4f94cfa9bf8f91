//go:build slow

package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testtool"
)

// TestBuilt runs the scenarios that build Pawl from a copy of its source, as users and jobs do.
func TestBuilt(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"act", "goreleaser"} {
		testtool.File(t, "bin/"+tool)
	}
	caches := strings.Fields(output(t, nil, "go env GOCACHE GOMODCACHE"))
	runScripts(t, filepath.Join(testtool.Root(), "testdata", "action", "built"), actionVerbs, verbs{
		"source": func(w *world, _ []string) {
			w.Setenv("GOCACHE", caches[0])
			w.Setenv("GOMODCACHE", caches[1])
			w.Setenv("GOPROXY", "off")
			w.Setenv("CGO_ENABLED", "0")
			w.Check(w.Exec("sh", "-ec", `mkdir source; cd "$0"
				git -c safe.directory='*' ls-files -z -co --exclude-standard | tar --null --ignore-failed-read -cf - -T - | tar -xf - -C "$WORK/source"
				cd "$WORK/source"; git init -q; git add -A; git commit -qm Copy; git tag v1.2.3; git remote add origin https://example.com/acme/pawl`, testtool.Root()))
		},
		"publish": func(w *world, dir []string) {
			const release = "/acme/pawl/releases/download/v1.2.3/"
			mux := http.NewServeMux()
			mux.Handle("/", httputil.NewSingleHostReverseProxy(must(url.Parse(w.github.URL))))
			mux.Handle("/acme/pawl/", http.StripPrefix(release, http.FileServer(http.Dir(w.MkAbs(dir[0])))))
			server := httptest.NewServer(mux)
			w.Defer(server.Close)
			w.Setenv("GITHUB_SERVER_URL", server.URL)
		},
	})
}
