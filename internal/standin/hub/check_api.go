package hub

import (
	"cmp"
	"net/http"
	"strconv"
	"time"
)

type checkJSON struct {
	ID         int64      `json:"id"`
	Name       string     `json:"name"`
	SHA        string     `json:"head_sha"`
	ExternalID string     `json:"external_id"`
	URL        string     `json:"url"`
	HTMLURL    string     `json:"html_url"`
	DetailsURL *string    `json:"details_url"`
	Status     string     `json:"status"`
	Conclusion *string    `json:"conclusion"`
	Started    time.Time  `json:"started_at"`
	Completed  *time.Time `json:"completed_at"`
	Output     outputJSON `json:"output"`
	App        appJSON    `json:"app"`
}

type outputJSON struct {
	Title       *string `json:"title"`
	Summary     *string `json:"summary"`
	Text        *string `json:"text"`
	Annotations int     `json:"annotations_count"`
}

type appJSON struct {
	ID   int64  `json:"id"`
	Slug string `json:"slug"`
}

func (run *checkRun) json() checkJSON {
	return checkJSON{
		ID: run.id, Name: run.Name, SHA: run.SHA, ExternalID: run.externalID,
		URL: run.repo.apiURL("/check-runs/%d", run.id), HTMLURL: run.repo.webURL("/runs/%d", run.id), DetailsURL: orNull(run.detailsURL),
		Status: run.Status, Conclusion: orNull(run.Conclusion), Started: run.started, Completed: orNull(run.completed),
		Output: outputJSON{orNull(run.Title), orNull(run.Summary), orNull(run.Text), len(run.Annotations)}, App: appJSON{run.app.id, run.app.slug},
	}
}

func (c *call) checkRun() (*checkRun, error) {
	for _, run := range c.repo.checks {
		if run.id == c.id() {
			return run, nil
		}
	}
	return nil, errNotFound
}

func createCheck(c *call) (*reply, error) {
	in, err := decode[checkChange](c)
	if err != nil {
		return nil, err
	}
	run, err := c.repo.addCheck(c.token.app, in)
	if err != nil {
		return nil, err
	}
	return answer(http.StatusCreated, run.json())
}

func getCheck(c *call) (*reply, error) {
	run, err := c.checkRun()
	if err != nil {
		return nil, err
	}
	return answer(http.StatusOK, run.json())
}

func updateCheck(c *call) (*reply, error) {
	run, err := c.checkRun()
	if err != nil {
		return nil, err
	}
	if run.app != c.token.app {
		return nil, refuse(http.StatusForbidden, "Invalid app_id `%d` - check run can only be modified by the GitHub App that created it.", c.token.app.id)
	}
	in, err := decode[checkChange](c)
	if err != nil {
		return nil, err
	}
	if err := run.update(in); err != nil {
		return nil, err
	}
	return answer(http.StatusOK, run.json())
}

type checkListJSON struct {
	Total int         `json:"total_count"`
	Runs  []checkJSON `json:"check_runs"`
}

func listChecks(c *call) (*reply, error) {
	sha, err := c.repo.commit(c.arg, http.StatusUnprocessableEntity)
	if err != nil {
		return nil, err
	}
	runs := c.repo.checksOn(sha)
	if c.query.Get("filter") != "all" {
		runs = latestChecks(runs)
	}
	matches := func(key, value string) bool { return cmp.Or(c.query.Get(key), value) == value }
	runs = keep(runs, func(run *checkRun) bool {
		return matches("check_name", run.Name) && matches("status", run.Status) && matches("app_id", strconv.FormatInt(run.app.id, 10))
	})
	page, links := numbered(c, runs)
	return answerPage(checkListJSON{len(runs), each(page, (*checkRun).json)}, links)
}
