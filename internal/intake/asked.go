package intake

import (
	"context"

	"github.com/pawl/pawl/internal/github"
)

// Asked reports whether an issue is open and labelled, and a writer stands behind it.
func (r Reader) Asked(ctx context.Context, number int) (bool, error) {
	issue, err := r.GitHub.Issue(ctx, number)
	if github.Gone(err) || err == nil && (issue.Closed() || !issue.Has(Label)) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	approval, err := r.approval(ctx, issue)
	return approval.by != "", err
}
