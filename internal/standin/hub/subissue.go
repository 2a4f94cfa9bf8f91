package hub

import (
	"net/http"
	"slices"
)

const (
	maxSubIssues = 100 // closed ones too
	maxLevels    = 8
)

func (r *Repo) byID(id int64) *issue {
	for _, i := range r.visible() {
		if i.id == id {
			return i
		}
	}
	return nil
}

// levels counts the issue itself and the generations below it.
func (i *issue) levels() int {
	below := 0
	for _, child := range i.children {
		below = max(below, child.levels())
	}
	return below + 1
}

func (i *issue) checkChild(by actor, child *issue) error {
	if err := by.needs(triage); err != nil {
		return err
	}
	levels := child.levels()
	for above := i; above != nil; above = above.parent {
		if above == child {
			return broken("Issue", "Sub issue may not create a circular dependency")
		}
		levels++
	}
	switch {
	case i.pull != nil || child.pull != nil:
		return broken("Issue", "Parent and sub issue may only be issues")
	case slices.Contains(i.children, child):
		return broken("Issue", "Issue may not contain duplicate sub-issues")
	case len(i.children) >= maxSubIssues:
		return broken("Issue", "Parent cannot have more than %d sub-issues", maxSubIssues)
	case levels > maxLevels:
		return broken("Issue", "Sub-issues cannot be nested more than %d levels deep", maxLevels)
	}
	return nil
}

func (i *issue) leaveParent() {
	if i.parent != nil {
		i.parent.children = keep(i.parent.children, func(child *issue) bool { return child != i })
		i.parent = nil
	}
}

func (c *call) parent(need role) (*issue, error) {
	if c.repo.settings.NoSubIssues {
		return nil, errNotFound
	}
	return c.item(need)
}

func listSubIssues(c *call) (*reply, error) {
	parent, err := c.parent(read)
	if err != nil {
		return nil, err
	}
	return answerList(c, parent.children, (*issue).json)
}

type newSubIssue struct {
	ID      int64 `json:"sub_issue_id"`
	Replace bool  `json:"replace_parent"`
}

func addSubIssue(c *call) (*reply, error) {
	parent, err := c.parent(write)
	if err != nil {
		return nil, err
	}
	in, err := decode[newSubIssue](c)
	if err != nil {
		return nil, err
	}
	child := c.repo.byID(in.ID)
	if child == nil {
		return nil, refuse(http.StatusNotFound, "The provided sub-issue does not exist")
	}
	if err := parent.checkChild(c.actor(), child); err != nil {
		return nil, err
	}
	if child.parent != nil && !in.Replace {
		return nil, broken("Issue", "Sub issue may only have one parent")
	}
	child.leaveParent()
	child.parent, parent.children = parent, append(parent.children, child)
	child.note(Event{Actor: c.token.login, Kind: Linked, Parent: parent.number, Text: child.title})
	return answer(http.StatusCreated, parent.json())
}
