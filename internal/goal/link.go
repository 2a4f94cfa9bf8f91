package goal

// Links says, by key, where each part of a goal is shown on GitHub.
type Links map[string]Link

// A Link is one object on GitHub, as Pawl last rendered it.
type Link struct {
	Number int    `json:"number,omitempty"`
	ID     int64  `json:"id,omitempty"`
	Digest string `json:"digest,omitempty"`
	Nth    int    `json:"nth,omitempty"` // which comment of a series it is
	Closed bool   `json:"closed,omitempty"`
	Draft  bool   `json:"draft,omitempty"`
	Gone   bool   `json:"gone,omitempty"` // a person deleted it, so it is not made again
}

// The keys of the links that a goal has at most one of.
const (
	StatusLink = "status"
	GatesLink  = "gates"
	PullLink   = "pull"
	CheckLink  = "check"
	HaltLink   = "halt"
	ClosedLink = "closed"
	MergeLink  = "merge"
	ThreadLink = "thread" // an issue for a spec file's goal that needs a person before it has a pull request
)

// The names of Pawl's check runs.
const (
	QACheck    = "pawl/qa"
	GuardCheck = "pawl/guard"
)
