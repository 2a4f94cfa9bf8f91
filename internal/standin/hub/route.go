package hub

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A call is an API request whose token is known. Its handler runs with the hub locked.
type call struct {
	hub   *Hub
	token *token
	repo  *Repo
	path  string // below the repository
	arg   string // the variable part of path
	query url.Values
	body  []byte

	signed string // in place of a token: what an App has signed
}

// A route is an endpoint below a repository. GET needs its permission for reading, other methods for writing.
type route struct {
	method     string
	path       *regexp.Regexp
	permission string
	handle     func(*call) (*reply, error)
}

// perItem leaves the permission to the handler, since it differs between issues and pull requests.
const perItem = ""

func on(pattern, permission string, handle func(*call) (*reply, error)) route {
	method, path, _ := strings.Cut(pattern, " ")
	return route{method, regexp.MustCompile("^" + path + "$"), permission, handle}
}

var routes = slices.Concat(workflowRoutes, reviewRoutes, []route{
	on(`GET `, metadata, getRepo),
	on(`GET /collaborators/([^/]+)/permission`, metadata, getPermission),
	on(`GET /contents/(.*)`, contents, getContents),
	on(`GET /branches/(.+)`, contents, getBranch),
	on(`GET /rules/branches/(.+)`, metadata, listRules),

	on(`GET /issues`, issues, listIssues),
	on(`POST /issues`, issues, createIssue),
	on(`GET /issues/(\d+)`, perItem, forward(getIssue)),
	on(`PATCH /issues/(\d+)`, perItem, forward(updateIssue)),
	on(`GET /issues/(\d+)/events`, perItem, listEvents),
	on(`GET /issues/(\d+)/comments`, perItem, listComments),
	on(`POST /issues/(\d+)/comments`, perItem, createComment),
	on(`GET /issues/comments/(\d+)`, perItem, getComment),
	on(`PATCH /issues/comments/(\d+)`, perItem, updateComment),
	on(`GET /issues/(\d+)/sub_issues`, issues, listSubIssues),
	on(`POST /issues/(\d+)/sub_issues`, issues, addSubIssue),

	on(`GET /labels/([^/]+)`, issues, getLabel),
	on(`POST /labels`, issues, createLabel),

	on(`GET /pulls`, pullRequests, listPulls),
	on(`POST /pulls`, pullRequests, createPull),
	on(`GET /pulls/(\d+)`, pullRequests, getPull),
	on(`PATCH /pulls/(\d+)`, pullRequests, updatePull),

	on(`POST /check-runs`, checks, createCheck),
	on(`GET /check-runs/(\d+)`, checks, getCheck),
	on(`PATCH /check-runs/(\d+)`, checks, updateCheck),
	on(`GET /commits/(.+)/check-runs`, checks, listChecks),
	on(`POST /statuses/(.+)`, statuses, createStatus),
	on(`GET /commits/(.+)/status`, statuses, getCombinedStatus),
})

// appRoutes are the endpoints that take no token. Their paths start at the root.
var appRoutes = []route{
	on(`GET /app`, perItem, signed(getApp)),
	on(`GET /app/installations`, perItem, signed(listInstallations)),
	on(`POST /app/installations/(\d+)/access_tokens`, perItem, signed(mintToken)),
	on(`GET /repos/([^/]+/[^/]+)/installation`, perItem, signed(findInstallation)),
	on(`POST (?:/organizations/([^/]+))?/settings/apps/new`, perItem, takeManifest),
	on(`POST /app-manifests/([^/]+)/conversions`, perItem, convertManifest),
}

var repoPath = regexp.MustCompile(`^/(?:repos/([^/]+/[^/]+)|repositories/(\d+))(/.*)?$`)

// serveAPI also reports whether the request counted against the rate limit.
func (h *Hub) serveAPI(req *http.Request, body []byte) (out *reply, counted bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	c := &call{hub: h, query: req.URL.Query(), body: body}
	for _, route := range appRoutes {
		if args := route.path.FindStringSubmatch(req.URL.Path); args != nil && route.method == req.Method {
			c.arg, c.signed = args[len(args)-1], credential(req)
			return settle(route.handle(c)), false
		}
	}
	var err error
	if c.token, err = h.authenticate(req); err != nil {
		return asRefusal(err).reply(), false
	}
	allowance := h.budget(c.token, req.URL.Path)
	if req.Method+" "+req.URL.Path == "GET /rate_limit" {
		return settle(answer(http.StatusOK, rateJSON{rateOf{allowance.limit, allowance.used, allowance.limit - allowance.used, allowance.reset.Unix()}})), false
	}
	if allowance.used >= allowance.limit {
		return allowance.refuse(http.StatusForbidden), false
	}
	if req.Method != http.MethodGet {
		h.tick()
	}
	out = settle(c.dispatch(req.Method, req.URL.Path))
	revalidate(req, out)
	if counted = out.status != http.StatusNotModified; counted {
		allowance.used++
	}
	allowance.show(out.header)
	return out, counted
}

type rateJSON struct {
	Rate rateOf `json:"rate"`
}

type rateOf struct {
	Limit     int   `json:"limit"`
	Used      int   `json:"used"`
	Remaining int   `json:"remaining"`
	Reset     int64 `json:"reset"`
}

func settle(out *reply, err error) *reply {
	if err != nil {
		return asRefusal(err).reply()
	}
	return out
}

func (c *call) dispatch(method, path string) (*reply, error) {
	switch method + " " + path {
	case "GET /user":
		return getUser(c)
	case "GET /installation/repositories":
		return listInstalled(c)
	case "POST " + graphPath:
		return graph(c)
	}
	m := repoPath.FindStringSubmatch(path)
	if m == nil {
		return nil, errNotFound
	}
	for name, r := range c.hub.repos {
		if name == strings.ToLower(m[1]) || strconv.FormatInt(r.id, 10) == m[2] {
			c.repo, c.path = r, m[3]
		}
	}
	if c.repo == nil || !c.token.sees(c.repo) {
		return nil, errNotFound
	}
	for _, route := range routes {
		if args := route.path.FindStringSubmatch(c.path); args != nil && route.method == method {
			c.arg = args[len(args)-1]
			return route.follow(c)
		}
	}
	return nil, errNotFound
}

func (r route) follow(c *call) (*reply, error) {
	need := write
	if r.method == http.MethodGet {
		need = read
	}
	if r.permission != perItem {
		if err := c.token.permit(c.repo, r.permission, need); err != nil {
			return nil, err
		}
	}
	if err := c.repo.catchUp(); err != nil {
		return nil, err
	}
	return r.handle(c)
}

// id returns the number in the path. One too large to read matches nothing.
func (c *call) id() int64 {
	id, _ := strconv.ParseInt(c.arg, 10, 64)
	return id
}

// decode reads the call's body. An empty one sets no field.
func decode[T any](c *call) (T, error) {
	var in T
	if len(bytes.TrimSpace(c.body)) == 0 {
		return in, nil
	}
	err := json.Unmarshal(c.body, &in)
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return in, refuse(http.StatusUnprocessableEntity, "Invalid request. For '%s', %s is not allowed.", e.Field, e.Value)
	}
	if err != nil {
		return in, refuse(http.StatusBadRequest, "Problems parsing JSON")
	}
	return in, nil
}

// since returns the query's time, or the zero time if it has none.
func (c *call) since() (time.Time, error) {
	if c.query.Get("since") == "" {
		return time.Time{}, nil
	}
	t, err := time.Parse(time.RFC3339, c.query.Get("since"))
	if err != nil {
		return t, invalid("Issue", "since")
	}
	return t, nil
}
