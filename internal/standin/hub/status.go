package hub

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	maxDescription = 140
	maxStatuses    = 1000 // of one context on one commit
)

type commitStatus struct {
	Status
	id      int64
	created time.Time
}

// latestStatuses returns the last word of each context on a commit. Contexts ignore case.
func (r *Repo) latestStatuses(sha string) []*commitStatus {
	list := keep(r.statuses, func(s *commitStatus) bool { return s.SHA == sha })
	slices.Reverse(list)
	return firstOfEach(list, func(s *commitStatus) string { return strings.ToLower(s.Context) })
}

type newStatus struct {
	State       string `json:"state"`
	Context     string `json:"context"`
	Description string `json:"description"`
	TargetURL   string `json:"target_url"`
}

type statusJSON struct {
	ID          int64     `json:"id"`
	State       string    `json:"state"`
	Context     string    `json:"context"`
	Description *string   `json:"description"`
	TargetURL   *string   `json:"target_url"`
	Created     time.Time `json:"created_at"`
	Updated     time.Time `json:"updated_at"`
	Creator     *userJSON `json:"creator,omitempty"` // the combined status does not say
}

func (s *commitStatus) json() statusJSON {
	return statusJSON{
		ID: s.id, State: s.State, Context: s.Context, Description: orNull(s.Description), TargetURL: orNull(s.TargetURL), Created: s.created, Updated: s.created,
	}
}

func (r *Repo) checkStatus(s Status) error {
	earlier := keep(r.statuses, func(old *commitStatus) bool { return old.SHA == s.SHA && strings.EqualFold(old.Context, s.Context) })
	switch {
	case !slices.Contains([]string{"error", "failure", "pending", "success"}, s.State):
		return invalid("Status", "state")
	case utf8.RuneCountInString(s.Description) > maxDescription:
		return tooLong("Status", "description", maxDescription)
	case s.TargetURL != "" && !strings.HasPrefix(s.TargetURL, "http://") && !strings.HasPrefix(s.TargetURL, "https://"):
		return broken("Status", "target_url must use http(s) scheme")
	case len(earlier) >= maxStatuses:
		return broken("Status", "This SHA and context has reached the maximum number of statuses.")
	}
	return r.checkSHA(s.SHA)
}

func createStatus(c *call) (*reply, error) {
	in, err := decode[newStatus](c)
	if err != nil {
		return nil, err
	}
	s := &commitStatus{id: c.hub.newID(), created: c.hub.now(), Status: Status{
		SHA: c.arg, Context: cmp.Or(in.Context, "default"), State: in.State, Description: in.Description, TargetURL: in.TargetURL,
	}}
	if err := c.repo.checkStatus(s.Status); err != nil {
		return nil, err
	}
	c.repo.statuses = append(c.repo.statuses, s)
	c.repo.record(Event{Actor: c.token.login, Kind: Reported, SHA: s.SHA, Check: s.Context, Result: s.State, Text: s.Description})
	out := s.json()
	out.Creator = new(c.hub.user(c.token.login))
	return answer(http.StatusCreated, out)
}

type combinedJSON struct {
	State    string       `json:"state"`
	SHA      string       `json:"sha"`
	Total    int          `json:"total_count"`
	Statuses []statusJSON `json:"statuses"`
}

// getCombinedStatus calls a commit with no statuses pending, whatever its check runs say.
func getCombinedStatus(c *call) (*reply, error) {
	sha, err := c.repo.commit(c.arg, http.StatusNotFound)
	if err != nil {
		return nil, err
	}
	list := c.repo.latestStatuses(sha)
	states := each(list, func(s *commitStatus) string { return s.State })
	state := "success"
	switch {
	case slices.Contains(states, "failure") || slices.Contains(states, "error"):
		state = "failure"
	case slices.Contains(states, "pending") || len(states) == 0:
		state = "pending"
	}
	page, links := numbered(c, list)
	return answerPage(combinedJSON{state, sha, len(list), each(page, (*commitStatus).json)}, links)
}
