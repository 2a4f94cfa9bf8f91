package hub

import "slices"

// An Issue is an issue or a pull request, as a person sees it.
type Issue struct {
	Number              int
	Title, Body, Author string
	State, StateReason  string
	Labels              []string
	Parent              int // its number, or 0
	Comments            []Comment
	Pull                *Pull // nil for an issue
}

// A Comment is one on an issue or a pull request.
type Comment struct {
	ID           int64
	Author, Body string
}

// Pull is what a pull request has and an issue lacks.
type Pull struct {
	Head, Base    string // branches
	HeadSHA       string
	Draft, Merged bool
	Queued        bool // it is in the merge queue
}

// A Check is a check run.
type Check struct {
	SHA, Name            string
	Status, Conclusion   string
	Title, Summary, Text string
	Annotations          []Annotation
}

// An Annotation marks a line in a check run.
type Annotation struct {
	Path    string `json:"path"`
	Line    int    `json:"start_line"`
	Message string `json:"message"`
}

// A Status is a commit status.
type Status struct {
	SHA, Context, State    string
	Description, TargetURL string
}

// look returns a copy of something as it is now. If git fails, the branches are as last seen.
func look[T any](r *Repo, copyOut func() []T) []T {
	r.hub.mu.Lock()
	defer r.hub.mu.Unlock()
	_ = r.catchUp()
	return copyOut()
}

// Issues returns the issues and pull requests, in order of number. Deleted ones are left out.
func (r *Repo) Issues() []Issue {
	return look(r, func() []Issue { return each(r.visible(), (*issue).view) })
}

func (i *issue) view() Issue {
	v := Issue{Number: i.number, Title: i.title, Body: i.body, Author: i.author, State: i.state, StateReason: i.reason, Labels: slices.Clone(i.labels)}
	for _, m := range i.comments {
		v.Comments = append(v.Comments, m.Comment)
	}
	if i.parent != nil {
		v.Parent = i.parent.number
	}
	if i.pull != nil {
		v.Pull = new(i.pull.Pull)
	}
	return v
}

// Checks returns every check run, oldest first.
func (r *Repo) Checks() []Check {
	return look(r, func() []Check { return each(r.checks, func(run *checkRun) Check { return run.Check }) })
}

// Statuses returns every commit status, oldest first, those that later ones replaced included.
func (r *Repo) Statuses() []Status {
	return look(r, func() []Status { return each(r.statuses, func(s *commitStatus) Status { return s.Status }) })
}

// Timeline returns all that has happened, in order. A write that changed nothing is not in it.
func (r *Repo) Timeline() []Event {
	return look(r, func() []Event { return slices.Clone(r.timeline) })
}
