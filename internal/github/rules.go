package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
)

// A Requirement is a check that must pass before a merge.
type Requirement struct {
	Name string
	App  int64 // the App that must report it; 0 for any
}

type requiredCheck struct {
	Context     string `json:"context"`
	App         int64  `json:"app_id"`
	Integration int64  `json:"integration_id"`
}

// A rule is one of a ruleset's. go-github fails on any type of rule that it does not know.
type rule struct {
	Type       string `json:"type"`
	Parameters struct {
		Checks  []requiredCheck `json:"required_status_checks"`
		Methods []string        `json:"allowed_merge_methods"`
	} `json:"parameters"`
}

func escaped(branch string) string { return (&url.URL{Path: branch}).EscapedPath() }

func (c *Client) rules(ctx context.Context, branch string) ([]rule, error) {
	rules, err := all[rule](ctx, c, c.path("/rules/branches/%s", escaped(branch)), url.Values{})
	if Gone(err) || Status(err) == http.StatusForbidden { // An old server, or a plan without rulesets.
		return nil, nil
	}
	return rules, explain(err, "reading the rules of "+branch, "metadata: read")
}

// Required lists the checks that a branch's rulesets and its classic protection require.
func (c *Client) Required(ctx context.Context, branch string) ([]Requirement, error) {
	type protected struct {
		Protection struct {
			Required struct {
				Contexts []string        `json:"contexts"`
				Checks   []requiredCheck `json:"checks"`
			} `json:"required_status_checks"`
		} `json:"protection"`
	}
	rules, err := c.rules(ctx, branch)
	if err != nil {
		return nil, err
	}
	classic, _, err := call[protected](ctx, c, http.MethodGet, c.path("/branches/%s", escaped(branch)), nil)
	checks := classic.Protection.Required.Checks
	for _, name := range classic.Protection.Required.Contexts {
		checks = append(checks, requiredCheck{Context: name})
	}
	for _, r := range rules {
		checks = append(checks, r.Parameters.Checks...)
	}
	required := make([]Requirement, len(checks))
	for i, each := range checks {
		required[i] = Requirement{Name: each.Context, App: max(each.App, each.Integration, 0)}
	}
	return required, explain(err, "reading the protection of "+branch, "contents: read")
}

// MergeRules say how a pull request may reach a branch.
type MergeRules struct {
	Queue   bool
	Methods []string // that its rulesets allow, best first. The repository's own settings may refuse some
}

// MergeRules reads a branch's rulesets. Squash comes first, since it suits a linear history, which only an admin can see is required.
func (c *Client) MergeRules(ctx context.Context, branch string) (MergeRules, error) {
	rules, err := c.rules(ctx, branch)
	m := MergeRules{Methods: []string{"squash", "merge", "rebase"}}
	for _, r := range rules {
		m.Queue = m.Queue || r.Type == "merge_queue"
		m.Methods = slices.DeleteFunc(m.Methods, func(method string) bool {
			allowed := r.Parameters.Methods
			return len(allowed) > 0 && !slices.Contains(allowed, method) || r.Type == "required_linear_history" && method == "merge"
		})
	}
	return m, err
}
