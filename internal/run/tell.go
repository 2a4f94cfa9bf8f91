package run

import (
	"context"
	"errors"

	"github.com/pawl/pawl/internal/intake"
)

// tell says on an issue why its goal cannot start or go on, if that is something to mend and a writer has asked for the work.
func (v *visit) tell(ctx context.Context, issue int, cause error) error {
	passedOver := !v.Named && errors.As(cause, new(*intake.Refusal)) // That fails no run, so nobody would look at the log.
	if !passedOver && (!v.Unattended || !errors.As(cause, new(*InputError))) {
		return nil
	}
	if asked, err := v.forge.Asked(ctx, issue); !asked {
		return err
	}
	return v.forge.Refuse(ctx, issue, v.forge.Secrets.Redact(cause.Error()))
}

// tellAll is tell for a fault that stops every goal.
func (v *visit) tellAll(ctx context.Context, cause error) error {
	if !v.Unattended {
		return nil
	}
	labelled, err := v.client.Labelled(ctx, intake.Label)
	for _, issue := range labelled {
		err = errors.Join(err, v.tell(ctx, issue.Number, cause))
	}
	return err
}
