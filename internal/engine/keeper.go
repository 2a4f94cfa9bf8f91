package engine

import (
	"context"
	"sync"
	"time"

	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/step"
)

// A keeper renews a lease, through long steps and long waits for GitHub alike.
type keeper struct {
	mu     sync.Mutex // held during a renewal, so that none records a step that has since been saved
	flight *step.Flight
}

// watch says which step's spend and checkpoint go with each renewal.
func (k *keeper) watch(flight *step.Flight) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.flight = flight
}

// keep renews the lease until stop is called. The context that it returns ends if the lease is lost, which stops the agent.
func (k *keeper) keep(ctx context.Context, hold *ledger.Hold) (held context.Context, stop func()) {
	held, lose := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for tick, missed := time.Tick(ledger.RenewEvery), 0; ; {
			select {
			case <-held.Done():
				return
			case <-tick:
			}
			err := k.renew(held, hold)
			if missed++; err == nil {
				missed = 0
			}
			if final(err) || missed == ledger.Renewals {
				lose(err)
			}
		}
	})
	return held, func() {
		lose(nil)
		renewing.Wait()
	}
}

func (k *keeper) renew(ctx context.Context, hold *ledger.Hold) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	var inFlight ledger.InFlight
	if k.flight != nil {
		inFlight = k.flight.Now(ctx)
	}
	// A push that is cut off may still land, and the holder would then take its own lease for another's.
	ctx, cancel := lasting(ctx)
	defer cancel()
	return hold.Renew(ctx, inFlight)
}
