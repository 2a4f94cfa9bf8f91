package publish

import (
	"context"

	"github.com/pawl/pawl/internal/marker"
	"github.com/pawl/pawl/internal/render"
)

// Refuse says on an issue, once for each reason, why Pawl cannot work on it.
func (p *Publisher) Refuse(ctx context.Context, issue int, reason string) error {
	return p.insist(ctx, func(ctx context.Context) error {
		_, err := p.comment(ctx, issue, marker.Key("refusal", marker.Digest(reason)), render.Refusal(reason))
		return err
	})
}
