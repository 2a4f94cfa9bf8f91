package app

import (
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
)

// A manifest describes the App to GitHub.
type manifest struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	URL         string `json:"url"`
	Hook        struct {
		URL string `json:"url"`
	} `json:"hook_attributes"`
	RedirectURL string            `json:"redirect_url"`
	Public      bool              `json:"public"`
	Permissions map[string]string `json:"default_permissions"`
	Events      []string          `json:"default_events"`
}

// A permission is one that the App asks for.
type permission struct{ Name, Level, Why string }

// permissions leave out workflows, so that nothing Pawl pushes can change what CI runs.
var permissions = []permission{
	{"contents", "write", "Push goal branches and the ledger"},
	{"issues", "write", "Read specs, and keep sub-issues and comments"},
	{"pull_requests", "write", "Open a pull request for each goal"},
	{"checks", "write", "Report what was proved"},
	{"statuses", "read", "Wait for required CI"},
	{"actions", "read", "Show the Developer why CI failed"},
	{"metadata", "read", "Find out who can write"},
}

// newManifest describes an App whose server GitHub reaches at public, and the operator's browser at browser.
func newManifest(public *url.URL, browser string, forOthers bool) manifest {
	m := manifest{
		Name: "Pawl", Description: "Label an issue, and get a pull request whose every claim has been proved by running it.",
		URL: public.String(), RedirectURL: browser + donePath, Public: forOthers, Permissions: map[string]string{},
		Events: []string{"issues", "issue_comment", "pull_request", "pull_request_review", "pull_request_review_comment", "push", "status", "check_run", "check_suite"},
	}
	m.Hook.URL = public.JoinPath(webhookPath).String()
	for _, p := range permissions {
		m.Permissions[p.Name] = p.Level
	}
	return m
}

// parsePublic reads the address at which GitHub is to reach the server.
func parsePublic(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(text), "/"), webhookPath))
	if err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("write the address as https://pawl.example.com")
	}
	if ip, _ := netip.ParseAddr(u.Hostname()); ip.IsLoopback() || ip.IsUnspecified() || strings.EqualFold(u.Hostname(), "localhost") {
		return nil, errors.New("that address works only on this machine; give the one of your proxy or tunnel")
	}
	return u, nil
}

var accountName = regexp.MustCompile(`^\w[\w-]*$`)

// registrationPage returns GitHub's page for a new App of an organization, or with none, of the person who is signed in.
func registrationPage(web, organization string) (string, error) {
	switch organization = strings.TrimSpace(organization); {
	case organization == "":
		return web + "/settings/apps/new", nil
	case !accountName.MatchString(organization):
		return "", errors.New("write the organization as it appears in its address on GitHub, such as acme")
	}
	return web + "/organizations/" + organization + "/settings/apps/new", nil
}
