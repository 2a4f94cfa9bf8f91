package gateway

import (
	"context"
	"slices"
	"sync"

	"github.com/pawl/pawl/internal/goal"
)

// A budget admits requests so that a call overspends by one request at most. A request starts only if
// something would be left even when all those in flight used the most that they can; otherwise it waits for them.
type budget struct {
	limit  goal.Spend
	report func(goal.Spend)

	mu       sync.Mutex
	spent    goal.Spend
	inFlight []goal.Spend // their ceilings
	settled  chan struct{}
}

func newBudget(limit goal.Spend, report func(goal.Spend)) *budget {
	return &budget{limit: limit, report: report, settled: make(chan struct{})}
}

// admit returns false if the budget is used up or ctx ends. Otherwise the caller must settle with the true cost.
func (b *budget) admit(ctx context.Context, ceiling goal.Spend) (settle func(goal.Spend), ok bool) {
	for {
		admitted, wait := b.try(ceiling)
		if admitted {
			return func(cost goal.Spend) { b.settle(ceiling, cost) }, true
		}
		if wait == nil {
			return nil, false
		}
		select {
		case <-wait:
		case <-ctx.Done():
			return nil, false
		}
	}
}

func (b *budget) try(ceiling goal.Spend) (admitted bool, wait <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	worst := b.spent
	for _, other := range b.inFlight {
		worst = worst.Plus(other)
	}
	switch {
	case worst.Tokens < b.limit.Tokens && worst.USD < b.limit.USD:
		b.inFlight = append(b.inFlight, ceiling)
		return true, nil
	case len(b.inFlight) > 0:
		return false, b.settled
	}
	return false, nil
}

func (b *budget) settle(ceiling, cost goal.Spend) {
	if cost.Tokens > 0 {
		b.report(cost)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.Index(b.inFlight, ceiling)
	b.inFlight, b.spent = slices.Delete(b.inFlight, i, i+1), b.spent.Plus(cost)
	close(b.settled)
	b.settled = make(chan struct{})
}

// Metered reports whether any of the pass's requests was charged for.
func (p *Pass) Metered() bool {
	p.budget.mu.Lock()
	defer p.budget.mu.Unlock()
	return p.budget.spent.Tokens > 0
}
