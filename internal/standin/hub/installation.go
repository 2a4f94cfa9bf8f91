package hub

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

type profileJSON struct {
	ID      int64    `json:"id"`
	Slug    string   `json:"slug"`
	Owner   userJSON `json:"owner"`
	HTMLURL string   `json:"html_url"`
}

func (h *Hub) profile(a *app) profileJSON {
	return profileJSON{a.id, a.slug, h.user(a.owner), h.URL + "/apps/" + a.slug}
}

func getApp(c *call, a *app) (*reply, error) { return answer(http.StatusOK, c.hub.profile(a)) }

type installationJSON struct {
	ID      int64    `json:"id"`
	AppID   int64    `json:"app_id"`
	Account userJSON `json:"account"`
}

func (h *Hub) installationJSON(a *app, owner string) installationJSON {
	return installationJSON{a.installations[owner].id, a.id, h.user(owner)}
}

func findInstallation(c *call, a *app) (*reply, error) {
	for owner, in := range a.installations {
		if slices.Contains(in.repos, c.hub.repos[strings.ToLower(c.arg)]) {
			return answer(http.StatusOK, c.hub.installationJSON(a, owner))
		}
	}
	return nil, errNotFound
}

// rootPage cuts a page out of a list that belongs to no repository.
func rootPage[T any](c *call, path string, all []T) (page []T, link string) {
	number, size := c.window()
	start := min(min(number-1, len(all))*size, len(all))
	if start+size < len(all) {
		link = fmt.Sprintf(`<%s%s?per_page=%d&page=%d>; rel="next"`, c.hub.URL, path, size, number+1)
	}
	return all[start:min(start+size, len(all))], link
}

func listInstallations(c *call, a *app) (*reply, error) {
	owners, link := rootPage(c, "/app/installations", slices.Sorted(maps.Keys(a.installations)))
	return answerPage(each(owners, func(owner string) installationJSON { return c.hub.installationJSON(a, owner) }), link)
}

type installedJSON struct {
	Total        int        `json:"total_count"`
	Repositories []repoJSON `json:"repositories"`
}

func listInstalled(c *call) (*reply, error) {
	if c.token.app == nil {
		return nil, refuse(http.StatusForbidden, "You must authenticate with an installation access token in order to list repositories for an installation.")
	}
	repos, link := rootPage(c, "/installation/repositories", c.token.repos)
	return answerPage(installedJSON{len(c.token.repos), each(repos, (*Repo).json)}, link)
}
