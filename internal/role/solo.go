package role

import (
	"context"

	"github.com/pawl/pawl/internal/goal"
)

// Work makes one call for [goal.Solo], with a role's retries. Only its files count, so its answer is not read.
func Work(ctx context.Context, r Request) error {
	r.Brief.Role = goal.Solo
	_, err := r.call(ctx, 1)
	return err
}
