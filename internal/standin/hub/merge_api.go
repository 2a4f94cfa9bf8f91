package hub

import (
	"cmp"
	"net/http"
	"slices"
)

// mergeState says what stands between a pull request and its merge. Like GitHub, it does not know the first time that it is asked of a commit.
func (i *issue) mergeState() (string, error) {
	r, p := i.repo, i.pull
	if i.state == closed || p.weighed != p.HeadSHA {
		p.weighed = p.HeadSHA
		return "unknown", nil
	}
	if p.Draft {
		return "draft", nil
	}
	current, err := r.contains(p.HeadSHA, r.branches[p.Base])
	if err != nil {
		return "", err
	}
	if _, err := r.mergedTree(r.branches[p.Base], p.HeadSHA); err != nil {
		return "dirty", nil
	}
	switch {
	case len(r.unmet(p.Base, p.HeadSHA)) > 0 || !i.approved():
		return "blocked", nil
	case r.settings.UpToDate && !current:
		return "behind", nil
	case slices.ContainsFunc(latestChecks(r.checksOn(p.HeadSHA)), func(run *checkRun) bool { return !run.passed() }):
		return "unstable", nil
	}
	return "clean", nil
}

func (i *issue) approved() bool {
	return !i.repo.settings.NeedsApproval || slices.ContainsFunc(i.pull.reviews, func(v reviewJSON) bool {
		return v.State == "APPROVED" && i.repo.role(v.User.Login) >= write
	})
}

type mergeRequest struct {
	SHA    string `json:"sha"`
	Method string `json:"merge_method"`
}

func (c *call) toMerge() (*issue, mergeRequest, error) {
	i, err := c.repo.pullRequest(int(c.id()))
	if err != nil {
		return nil, mergeRequest{}, err
	}
	in, err := decode[mergeRequest](c)
	return i, in, err
}

func mergePull(c *call) (*reply, error) {
	i, in, err := c.toMerge()
	settings, method := c.repo.settings, cmp.Or(in.Method, "merge")
	switch {
	case err != nil:
		return nil, err
	case in.SHA != "" && in.SHA != i.pull.HeadSHA:
		return nil, refuse(http.StatusConflict, "Head branch was modified. Review and try the merge again.")
	case settings.MergeQueue:
		return nil, refuse(http.StatusMethodNotAllowed, "Changes must be made through the merge queue")
	case settings.OnlyMethod != "" && method != settings.OnlyMethod:
		return nil, refuse(http.StatusMethodNotAllowed, "Merges by %s are not allowed on this repository.", method)
	}
	if err := i.merge(c.actor(), method); err != nil {
		return nil, refuse(http.StatusMethodNotAllowed, "Pull Request is not mergeable: %v", err)
	}
	type result struct {
		SHA     string `json:"sha"`
		Merged  bool   `json:"merged"`
		Message string `json:"message"`
	}
	return answer(http.StatusOK, result{i.pull.mergeSHA, true, "Pull Request successfully merged"})
}

// enqueuePull only notes the request. A person's [Repo.Merge] stands for the queue's turn.
func enqueuePull(c *call) (*reply, error) {
	i, _, err := c.toMerge()
	if err != nil {
		return nil, err
	}
	type result struct {
		Status  string `json:"status"`
		Details struct {
			Message string `json:"message"`
		} `json:"details"`
	}
	out, status := result{Status: "pending"}, http.StatusAccepted
	switch {
	case i.state == closed || i.pull.Draft:
		out.Status, status = "failed", http.StatusBadRequest
	case i.pull.Queued:
		out.Status, status = "enqueued", http.StatusOK
	default:
		i.pull.Queued = c.repo.settings.MergeQueue
	}
	return answer(status, out)
}
