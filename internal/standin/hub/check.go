package hub

import (
	"cmp"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"time"
)

const (
	queued     = "queued"
	inProgress = "in_progress"
	completed  = "completed"
)

const (
	maxOutputBytes = 65_535 // documented as characters
	maxAnnotations = 50     // a request
	maxActions     = 3
)

var conclusions = []string{"success", "failure", "neutral", "cancelled", "skipped", "timed_out", "action_required"}

type checkRun struct {
	Check
	repo               *Repo
	id                 int64
	app                *app
	externalID         string
	log                string // where a job's log is
	detailsURL         string
	started, completed time.Time
}

// A checkChange creates or updates a check run. What is empty stays as it is.
type checkChange struct {
	Name       string            `json:"name"`
	SHA        string            `json:"head_sha"`
	Status     string            `json:"status"`
	Conclusion string            `json:"conclusion"`
	ExternalID string            `json:"external_id"`
	DetailsURL string            `json:"details_url"`
	Started    *time.Time        `json:"started_at"`
	Completed  *time.Time        `json:"completed_at"`
	Output     *outputChange     `json:"output"`
	Actions    []json.RawMessage `json:"actions"`
}

type outputChange struct {
	Title       *string      `json:"title"`
	Summary     *string      `json:"summary"`
	Text        string       `json:"text"`
	Annotations []Annotation `json:"annotations"`
}

func (c checkChange) check() error {
	switch {
	case !slices.Contains([]string{"", queued, inProgress, completed}, c.Status):
		return invalid("CheckRun", "status")
	case !slices.Contains(conclusions, c.Conclusion) && (c.Conclusion != "" || c.Status == completed || c.Completed != nil):
		return invalid("CheckRun", "conclusion")
	case len(c.Actions) > maxActions:
		return broken("CheckRun", "No more than %d actions are allowed", maxActions)
	case c.Output == nil:
		return nil
	case c.Output.Title == nil || c.Output.Summary == nil:
		return broken("CheckRun", "output needs a title and a summary")
	case len(*c.Output.Summary) > maxOutputBytes:
		return broken("CheckRun", "summary exceeds a maximum bytesize of %d", maxOutputBytes)
	case len(c.Output.Text) > maxOutputBytes:
		return broken("CheckRun", "text exceeds a maximum bytesize of %d", maxOutputBytes)
	case len(c.Output.Annotations) > maxAnnotations:
		return broken("CheckRun", "No more than %d annotations are allowed", maxAnnotations)
	}
	return nil
}

// addCheck makes a new run every time, whatever its name and external id.
func (r *Repo) addCheck(by *app, c checkChange) (*checkRun, error) {
	if c.Name == "" {
		return nil, invalid("CheckRun", "name")
	}
	if err := r.checkSHA(c.SHA); err != nil {
		return nil, err
	}
	run := &checkRun{Check: Check{SHA: c.SHA, Status: queued}, repo: r, id: r.hub.newID(), app: by, started: r.hub.now()}
	if err := run.update(c); err != nil {
		return nil, err
	}
	r.checks = append(r.checks, run)
	return run, nil
}

func (run *checkRun) update(c checkChange) error {
	if err := c.check(); err != nil {
		return err
	}
	before := run.Check
	run.Name, run.externalID = cmp.Or(c.Name, run.Name), cmp.Or(c.ExternalID, run.externalID)
	if run.app != actions { // GitHub ignores it from GITHUB_TOKEN.
		run.detailsURL = cmp.Or(c.DetailsURL, run.detailsURL)
	}
	assign(&run.started, c.Started)
	switch {
	case c.Conclusion != "":
		run.Status, run.Conclusion, run.completed = completed, c.Conclusion, run.repo.hub.now()
		assign(&run.completed, c.Completed)
	case c.Status != "":
		run.Status, run.Conclusion, run.completed = c.Status, "", time.Time{}
	}
	if o := c.Output; o != nil {
		run.Title, run.Summary, run.Text = *o.Title, *o.Summary, o.Text
		run.Annotations = append(run.Annotations, o.Annotations...)
	}
	if !reflect.DeepEqual(run.Check, before) {
		run.repo.record(Event{Actor: run.app.login(), Kind: Reported, SHA: run.SHA, Check: run.Name, Result: cmp.Or(run.Conclusion, run.Status), Text: run.Title})
	}
	return nil
}

func (run *checkRun) passed() bool {
	return slices.Contains([]string{"success", "neutral", "skipped"}, run.Conclusion)
}

// checksOn returns the runs on a commit, newest first.
func (r *Repo) checksOn(sha string) []*checkRun {
	runs := keep(r.checks, func(run *checkRun) bool { return run.SHA == sha })
	slices.Reverse(runs)
	return runs
}

// latestChecks keeps each App's first run of each name.
func latestChecks(newestFirst []*checkRun) []*checkRun {
	return firstOfEach(newestFirst, func(run *checkRun) string { return run.app.slug + " " + run.Name })
}

func firstOfEach[T any](list []T, key func(T) string) []T {
	seen := map[string]bool{}
	return keep(list, func(v T) bool {
		first := !seen[key(v)]
		seen[key(v)] = true
		return first
	})
}

// ReportCheck reports as the repository's own CI, the App ci. With a conclusion of "" the run is in progress.
// It carries on an unfinished run of that name, or starts a new one.
func (r *Repo) ReportCheck(sha, name, conclusion string) error {
	return r.act(func() error {
		c := checkChange{Name: name, Status: inProgress, Conclusion: conclusion}
		var err error
		if c.SHA, err = r.commit(sha, http.StatusUnprocessableEntity); err != nil {
			return err
		}
		for _, run := range r.checksOn(c.SHA) {
			if run.app == ci && run.Name == name && run.Status != completed {
				return run.update(c)
			}
		}
		_, err = r.addCheck(ci, c)
		return err
	})
}
