package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"

	"github.com/pawl/pawl/internal/standin/hubtest"
)

func (w *world) setPersonalToken(who []string) {
	w.Setenv("GITHUB_TOKEN", w.github.PersonalToken(who[0]))
}

// addRuleset has rules of the given types apply to Pawl's branches. The stand-in knows only of rules for the default branch.
func (w *world) addRuleset(types []string) {
	var rules []map[string]string
	for _, kind := range types {
		rules = append(rules, map[string]string{"type": kind})
	}
	mux, validate := http.NewServeMux(), hubtest.Validator(w.t, func(err error) { w.t.Error(err) })
	mux.Handle("/", httputil.NewSingleHostReverseProxy(must(url.Parse(w.github.URL))))
	mux.Handle("GET /repos/acme/app/rules/branches/pawl/", validate(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(reply).Encode(rules)
	})))
	server := httptest.NewServer(mux)
	w.Defer(server.Close)
	w.Setenv("GITHUB_API_URL", server.URL)
}
