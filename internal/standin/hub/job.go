package hub

import (
	"net/http"
)

// ReportJob reports a finished job of GitHub Actions, whose log is at an address on another host.
func (r *Repo) ReportJob(sha, name, conclusion, log string) error {
	return r.act(func() error {
		run, err := r.addCheck(actions, checkChange{Name: name, SHA: sha, Conclusion: conclusion})
		if err == nil {
			run.log = log
		}
		return err
	})
}

func getJobLog(c *call) (*reply, error) {
	for _, run := range c.repo.checks {
		if run.id == c.id() && run.log != "" {
			out := newReply(http.StatusFound)
			out.header.Set("Location", run.log)
			return out, nil
		}
	}
	return nil, errNotFound
}
