package hub

import (
	"cmp"
	"net/http"
	"strings"
	"time"
)

// pullJSON is a pull request as a list shows it.
type pullJSON struct {
	itemJSON
	Draft    bool       `json:"draft"`
	Head     sideJSON   `json:"head"`
	Base     sideJSON   `json:"base"`
	MergedAt *time.Time `json:"merged_at"`
	MergeSHA *string    `json:"merge_commit_sha"`
}

type wholePullJSON struct {
	pullJSON
	Merged    bool   `json:"merged"`
	Mergeable *bool  `json:"mergeable"` // always null, which GitHub says while it has not worked it out
	State     string `json:"mergeable_state"`
}

type sideJSON struct {
	Label string   `json:"label"`
	Ref   string   `json:"ref"`
	SHA   string   `json:"sha"`
	Repo  repoJSON `json:"repo"`
}

func (i *issue) pullJSON() pullJSON {
	r, p := i.repo, i.pull
	base := sideJSON{r.owner + ":" + p.Base, p.Base, p.baseSHA, r.json()}
	out := pullJSON{itemJSON: i.itemJSON(), Draft: p.Draft, Head: i.headJSON(), Base: base, MergeSHA: orNull(p.mergeSHA)}
	out.ID, out.URL = p.id, r.apiURL("/pulls/%d", i.number)
	if p.Merged {
		out.MergedAt = out.Closed
	}
	return out
}

func answerPull(status int, i *issue) (*reply, error) {
	state, err := i.mergeState()
	if err != nil {
		return nil, err
	}
	return answer(status, wholePullJSON{pullJSON: i.pullJSON(), Merged: i.pull.Merged, State: state})
}

// listPulls, like GitHub, ignores a head that is not written OWNER:BRANCH.
func listPulls(c *call) (*reply, error) {
	list, err := c.inState()
	if err != nil {
		return nil, err
	}
	owner, head, byHead := strings.Cut(c.query.Get("head"), ":")
	list = keep(list, func(i *issue) bool {
		return i.pull != nil && cmp.Or(c.query.Get("base"), i.pull.Base) == i.pull.Base &&
			(!byHead || strings.EqualFold(owner, c.repo.owner) && head == i.pull.Head)
	})
	c.sorted(list)
	return answerList(c, list, (*issue).pullJSON)
}

func getPull(c *call) (*reply, error) {
	i, err := c.repo.pullRequest(int(c.id()))
	if err != nil {
		return nil, err
	}
	return answerPull(http.StatusOK, i)
}

type newPull struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	Head  string `json:"head"`
	Base  string `json:"base"`
	Draft bool   `json:"draft"`
}

func (r *Repo) openPull(by string, in newPull) (*issue, error) {
	if in.Draft && r.settings.NoDrafts {
		return nil, broken("PullRequest", "Draft pull requests are not supported in this repository.")
	}
	head := strings.TrimPrefix(in.Head, r.owner+":")
	i := &issue{author: by, title: in.Title, body: in.Body, pull: &pull{id: r.hub.newID(), Pull: Pull{Head: head, Base: in.Base, Draft: in.Draft}}}
	if err := cmp.Or(i.checkText(i.title, i.body, nil), r.checkBranches(head, in.Base)); err != nil {
		return nil, err
	}
	r.add(i, nil)
	return i, i.followHead()
}

func createPull(c *call) (*reply, error) {
	if c.token.app == actions && c.repo.settings.NoActionPulls {
		return nil, refuse(http.StatusForbidden, "GitHub Actions is not permitted to create or approve pull requests.")
	}
	if err := c.actor().needs(write); err != nil {
		return nil, err
	}
	in, err := decode[newPull](c)
	if err != nil {
		return nil, err
	}
	i, err := c.repo.openPull(c.token.login, in)
	if err != nil {
		return nil, err
	}
	return answerPull(http.StatusCreated, i)
}

type pullChange struct {
	Title *string `json:"title"`
	Body  *string `json:"body"`
	State *string `json:"state"`
	Base  string  `json:"base"`
}

func updatePull(c *call) (*reply, error) {
	i, err := c.repo.pullRequest(int(c.id()))
	if err != nil {
		return nil, err
	}
	in, err := decode[pullChange](c)
	if err != nil {
		return nil, err
	}
	base := cmp.Or(in.Base, i.pull.Base)
	if base != i.pull.Base {
		if i.state == closed {
			return nil, broken("PullRequest", "Cannot change the base branch of a closed pull request.")
		}
		if err := cmp.Or(c.actor().mayChange(i.author, write), c.repo.checkBranches(i.pull.Head, base)); err != nil {
			return nil, err
		}
	}
	if err := i.update(c.actor(), change{Title: in.Title, Body: in.Body, State: in.State}); err != nil {
		return nil, err
	}
	if base != i.pull.Base {
		i.pull.Base, i.pull.baseSHA = base, c.repo.branches[base]
		i.note(Event{Actor: c.token.login, Kind: Edited, Text: i.title})
	}
	return answerPull(http.StatusOK, i)
}
