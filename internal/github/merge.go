package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	gh "github.com/google/go-github/v66/github"
)

// A MergeRefusal is GitHub's reason not to merge a pull request that seemed ready.
type MergeRefusal struct{ Reason string }

func (r *MergeRefusal) Error() string { return r.Reason }

// Settled reads a pull request, and waits a little for GitHub to work out whether it can be merged.
func (c *Client) Settled(ctx context.Context, number int) (Pull, error) {
	for wait := 250 * time.Millisecond; ; wait *= 2 {
		p, err := c.Pull(ctx, number)
		if err != nil || p.Closed || p.MergeState != "unknown" || wait > 4*time.Second {
			return p, err
		}
		if err := sleep(ctx, wait); err != nil {
			return p, err
		}
	}
}

// Merge merges a pull request whose head is commit, or puts it in the merge queue. If the head has moved, it does nothing.
// An admin's token can pass over a branch's protection, so the caller must have seen that nothing blocks the merge.
func (c *Client) Merge(ctx context.Context, number int, commit, message string, rules MergeRules) error {
	type request struct {
		SHA     string `json:"sha"`
		Message string `json:"commit_message,omitempty"` // or the repository may use the description, where a fence no longer keeps text inert
		Method  string `json:"merge_method,omitempty"`
		Action  string `json:"merge_action,omitempty"`
	}
	var err error = &MergeRefusal{"the branch's rules allow no method of merging"}
	if rules.Queue {
		_, _, err = call[struct{}](ctx, c, http.MethodPut, c.path("/pulls/%d/merge-async", number), request{SHA: commit, Action: "merge_queue"})
		if errors.As(err, new(*gh.AcceptedError)) {
			return nil
		}
		rules.Methods = nil
	}
	for _, method := range rules.Methods {
		if _, _, err = call[struct{}](ctx, c, http.MethodPut, c.path("/pulls/%d/merge", number), request{SHA: commit, Method: method, Message: message}); Status(err) != http.StatusMethodNotAllowed {
			break
		}
	}
	status := Status(err)
	if err == nil || status == http.StatusConflict { // The head has moved, or the queue has it already.
		return nil
	}
	if p, _ := c.Pull(ctx, number); p.MergeCommit != "" { // Only a reply was lost.
		return nil
	}
	if err = explain(err, fmt.Sprintf("merging pull request %d", number), "contents: write"); status >= http.StatusBadRequest && status < http.StatusInternalServerError {
		return &MergeRefusal{err.Error()}
	}
	return err
}
