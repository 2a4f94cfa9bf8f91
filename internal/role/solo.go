package role

import (
	"context"

	"github.com/pawl/pawl/internal/goal"
)

// Solo is an agent that is given the spec and no protocol: what pawl eval compares the loop with.
const Solo goal.Role = "solo"

// Work makes one call for [Solo], with a role's retries. Only its files count, so its answer is not read.
func Work(ctx context.Context, r Request) error {
	note := r.Note
	r.Brief.Role, r.Note = Solo, func(text string) { note("the agent" + text) } // A note starts with the role's name, and this has none.
	_, err := r.call(ctx, 1)
	return err
}
