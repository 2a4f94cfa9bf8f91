package github

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

type redirectPolicy func(next *http.Request, via []*http.Request) error

// errMoved is the failure of a request about an issue that was transferred. It counts as [Gone].
var errMoved = errors.New("the issue was moved to another repository")

var ofAnIssue = regexp.MustCompile(`/(repos/[^/]+/[^/]+|repositories/\d+)/issues/(comments/)?\d`)

// checkRedirect follows a repository that was renamed, which GitHub then names by its id. It never follows an issue into
// another repository, where other people are writers and the same number may be another issue's.
func (c *Client) checkRedirect(next *http.Request, via []*http.Request) error {
	base, first := c.api.BaseURL, via[0]
	switch {
	// The credentials go with every request, and a 302 leads to a download.
	case next.URL.Scheme != base.Scheme || next.URL.Host != base.Host || next.Response.StatusCode == http.StatusFound || len(via) > 5:
		return http.ErrUseLastResponse
	case ofAnIssue.MatchString(first.URL.EscapedPath()) && !strings.HasPrefix(next.URL.Path, fmt.Sprintf("%srepositories/%d/", base.Path, c.id.Load())):
		return errMoved
	case next.Method != first.Method: // The write would turn into a read, and seem to succeed.
		return http.ErrUseLastResponse
	}
	return nil
}
