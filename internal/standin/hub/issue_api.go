package hub

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
)

// itemJSON is what an issue and a pull request have in common.
type itemJSON struct {
	ID      int64       `json:"id"`
	NodeID  string      `json:"node_id"`
	URL     string      `json:"url"`
	HTMLURL string      `json:"html_url"`
	Number  int         `json:"number"`
	State   string      `json:"state"`
	Title   string      `json:"title"`
	Body    *string     `json:"body"`
	User    userJSON    `json:"user"`
	Labels  []labelJSON `json:"labels"`
	Created time.Time   `json:"created_at"`
	Updated time.Time   `json:"updated_at"`
	Closed  *time.Time  `json:"closed_at"`
}

type issueJSON struct {
	itemJSON
	RepoURL   string        `json:"repository_url"`
	Reason    *string       `json:"state_reason"`
	Comments  int           `json:"comments"`
	Closer    *userJSON     `json:"closed_by"`
	ParentURL string        `json:"parent_issue_url,omitempty"`
	Pull      *pullLinkJSON `json:"pull_request,omitempty"`
}

type pullLinkJSON struct {
	URL     string     `json:"url"`
	HTMLURL string     `json:"html_url"`
	Merged  *time.Time `json:"merged_at"`
}

type labelJSON struct {
	Name  string `json:"name"`
	Color string `json:"color"`
}

func label(name string) labelJSON { return labelJSON{name, "ededed"} }

type eventJSON struct {
	ID      int64       `json:"id"`
	Event   string      `json:"event"`
	Actor   userJSON    `json:"actor"`
	Created time.Time   `json:"created_at"`
	Label   *labelJSON  `json:"label,omitempty"`
	Rename  *renameJSON `json:"rename,omitempty"`
}

type renameJSON struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func (i *issue) apiURL() string { return i.repo.apiURL("/issues/%d", i.number) }

func (i *issue) webURL() string {
	if i.pull != nil {
		return i.repo.webURL("/pull/%d", i.number)
	}
	return i.repo.webURL("/issues/%d", i.number)
}

func (i *issue) itemJSON() itemJSON {
	return itemJSON{
		ID: i.id, NodeID: i.nodeID(), URL: i.apiURL(), HTMLURL: i.webURL(), Number: i.number, State: i.state, Title: i.title, Body: orNull(i.body),
		User: i.repo.hub.user(i.author), Labels: each(i.labels, label), Created: i.created, Updated: i.updated, Closed: orNull(i.closed),
	}
}

func (i *issue) json() issueJSON {
	out := issueJSON{itemJSON: i.itemJSON(), RepoURL: i.repo.apiURL(""), Reason: orNull(i.reason), Comments: len(i.comments)}
	if i.closer != "" {
		out.Closer = new(i.repo.hub.user(i.closer))
	}
	if i.parent != nil {
		out.ParentURL = i.parent.apiURL()
	}
	if i.pull != nil {
		p := i.pullJSON()
		out.Pull = &pullLinkJSON{p.URL, p.HTMLURL, p.MergedAt}
	}
	return out
}

// item returns the issue or pull request that the path names, if the token has the permission for its kind.
func (c *call) item(need role) (*issue, error) {
	i, err := c.repo.item(int(c.id()))
	if err != nil {
		return nil, err
	}
	return i, c.token.permit(c.repo, i.permission(), need)
}

// inState returns the issues and pull requests in the state that the query asks for.
func (c *call) inState() ([]*issue, error) {
	state := cmp.Or(c.query.Get("state"), open)
	if state != open && state != closed && state != "all" {
		return nil, invalid("Issue", "state")
	}
	return keep(c.repo.visible(), func(i *issue) bool { return state == "all" || state == i.state }), nil
}

func listIssues(c *call) (*reply, error) {
	since, err := c.since()
	if err != nil {
		return nil, err
	}
	list, err := c.inState()
	if err != nil {
		return nil, err
	}
	labels := strings.FieldsFunc(c.query.Get("labels"), func(r rune) bool { return r == ',' })
	list = keep(list, func(i *issue) bool {
		lacks := func(name string) bool { return !hasLabel(i.labels, name) }
		return !i.updated.Before(since) && !slices.ContainsFunc(labels, lacks) && strings.EqualFold(cmp.Or(c.query.Get("creator"), i.author), i.author)
	})
	page, link, err := cursored(c, list, c.sorted(list))
	if err != nil {
		return nil, err
	}
	return answerPage(each(page, (*issue).json), link)
}

func getIssue(c *call) (*reply, error) {
	i, err := c.item(read)
	if err != nil {
		return nil, err
	}
	return answer(http.StatusOK, i.json())
}

type newIssue struct {
	Title    string   `json:"title"`
	Body     string   `json:"body"`
	Labels   []string `json:"labels"`
	ParentID int64    `json:"parent_issue_id"`
}

func createIssue(c *call) (*reply, error) {
	if c.repo.settings.NoIssues {
		return nil, errNoIssues
	}
	in, err := decode[newIssue](c)
	if err != nil {
		return nil, err
	}
	if c.actor().role < write {
		in.Labels = nil
	}
	i := &issue{author: c.token.login, title: in.Title, body: in.Body}
	if err := i.checkText(i.title, i.body, in.Labels); err != nil {
		return nil, err
	}
	if in.ParentID != 0 && !c.repo.settings.NoSubIssues {
		if i.parent = c.repo.byID(in.ParentID); i.parent == nil {
			return nil, invalid("Issue", "parent_issue_id")
		}
		if err := i.parent.checkChild(c.actor(), i); err != nil {
			return nil, err
		}
	}
	c.repo.add(i, in.Labels)
	return answer(http.StatusCreated, i.json())
}

func updateIssue(c *call) (*reply, error) {
	i, err := c.item(write)
	if err != nil {
		return nil, err
	}
	in, err := decode[change](c)
	if err != nil {
		return nil, err
	}
	if c.actor().role < write {
		in.Labels = nil
	}
	if err := i.update(c.actor(), in); err != nil {
		return nil, err
	}
	return answer(http.StatusOK, i.json())
}

func listEvents(c *call) (*reply, error) {
	i, err := c.item(read)
	if err != nil {
		return nil, err
	}
	return answerList(c, i.events, func(e eventJSON) eventJSON { return e })
}
