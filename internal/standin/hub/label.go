package hub

import (
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxLabelDescription = 100

// A repoLabel is one that the repository offers. An issue's labels are only names.
type repoLabel struct {
	Name        string `json:"name"`
	Color       string `json:"color"`
	Description string `json:"description"`
}

func (r *Repo) findLabel(name string) int {
	return slices.IndexFunc(r.hub.labels[r], func(l repoLabel) bool { return strings.EqualFold(l.Name, name) })
}

func getLabel(c *call) (*reply, error) {
	i := c.repo.findLabel(c.arg)
	if i < 0 {
		return nil, errNotFound
	}
	return answer(http.StatusOK, c.hub.labels[c.repo][i])
}

func createLabel(c *call) (*reply, error) {
	l, err := decode[repoLabel](c)
	if err == nil {
		err = c.actor().needs(write)
	}
	switch {
	case err != nil:
		return nil, err
	case l.Name == "" || utf8.RuneCountInString(l.Name) > maxLabel:
		return nil, invalid("Label", "name")
	case utf8.RuneCountInString(l.Description) > maxLabelDescription:
		return nil, tooLong("Label", "description", maxLabelDescription)
	case c.repo.findLabel(l.Name) >= 0:
		return nil, unprocessable(problem{Resource: "Label", Field: "name", Code: "already_exists"})
	}
	c.hub.labels[c.repo] = append(c.hub.labels[c.repo], l)
	return answer(http.StatusCreated, l)
}

// Labels returns the names of the labels that were made through the API.
func (r *Repo) Labels() []string {
	return look(r, func() []string { return each(r.hub.labels[r], func(l repoLabel) string { return l.Name }) })
}
