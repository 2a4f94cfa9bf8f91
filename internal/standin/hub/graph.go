package hub

import (
	"net/http"
	"strings"
	"time"
)

const graphPath = "/graphql"

type graphRequest struct {
	Query     string `json:"query"`
	Variables struct {
		ID string `json:"id"`
	} `json:"variables"`
}

type graphReply[T any] struct {
	Data   T            `json:"data"`
	Errors []graphError `json:"errors,omitempty"`
}

type graphError struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

type loginJSON struct {
	Login string `json:"login"`
}

type editJSON struct {
	At     *time.Time `json:"lastEditedAt"`
	Editor *loginJSON `json:"editor"`
}

type readyJSON struct {
	Pull struct {
		Draft bool `json:"isDraft"`
	} `json:"pullRequest"`
}

// graph knows three operations, word for word but for white space.
func graph(c *call) (*reply, error) {
	in, err := decode[graphRequest](c)
	if err != nil {
		return nil, err
	}
	switch strings.Join(strings.Fields(in.Query), "") {
	case "query{viewer{login}}":
		return answerField("viewer", &loginJSON{c.token.login}, nil)
	case "query($id:ID!){node(id:$id){...onIssue{lastEditedAteditor{login}}}}":
		edit, err := c.lastEdit(in.Variables.ID)
		return answerField("node", edit, err)
	case "mutation($id:ID!){markPullRequestReadyForReview(input:{pullRequestId:$id}){pullRequest{isDraft}}}":
		return answerField("markPullRequestReadyForReview", &readyJSON{}, c.markReady(in.Variables.ID))
	}
	return nil, errNotFound
}

// answerField gives a failure as GraphQL does: with status 200, a null field and a list of errors.
func answerField[T any](name string, value *T, err error) (*reply, error) {
	out := graphReply[map[string]*T]{Data: map[string]*T{name: value}}
	if err != nil {
		kinds := map[int]string{http.StatusNotFound: "NOT_FOUND", http.StatusForbidden: "FORBIDDEN", http.StatusUnprocessableEntity: "UNPROCESSABLE"}
		kind, known := kinds[asRefusal(err).status]
		if !known {
			return nil, err
		}
		out.Data[name], out.Errors = nil, []graphError{{kind, err.Error()}}
	}
	return answer(http.StatusOK, out)
}

func (c *call) node(id string, need role) (*issue, error) {
	for _, r := range c.hub.repos {
		for _, i := range r.visible() {
			if i.nodeID() != id || !c.token.sees(r) {
				continue
			}
			if err := c.token.permit(r, i.permission(), need); err != nil {
				return nil, err
			}
			return i, r.catchUp()
		}
	}
	return nil, refuse(http.StatusNotFound, "Could not resolve to a node with the global id of '%s'", id)
}

// lastEdit names a bot without its suffix, as GraphQL does everywhere but in viewer. A pull request is no Issue, and shows no edit.
func (c *call) lastEdit(id string) (*editJSON, error) {
	i, err := c.node(id, read)
	if err != nil || i.editor == "" || i.pull != nil {
		return &editJSON{}, err
	}
	return &editJSON{&i.edited, &loginJSON{strings.TrimSuffix(i.editor, botSuffix)}}, nil
}

func (c *call) markReady(id string) error {
	i, err := c.node(id, write)
	if err != nil {
		return err
	}
	if i.pull == nil {
		return refuse(http.StatusNotFound, "Could not resolve to PullRequest node with the global id of '%s'", id)
	}
	return i.markReady(c.token.actor(i.repo))
}
