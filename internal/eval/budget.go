package eval

import (
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/goal"
)

func (b *batch) spent() (total goal.Spend) {
	for _, t := range b.trials {
		total = total.Plus(t.End.Spent)
	}
	return total
}

func (b *batch) left() goal.Spend {
	spent := b.spent()
	return goal.Spend{Tokens: b.Total.Tokens - spent.Tokens, USD: b.Total.USD - spent.USD}
}

func (b *batch) unfinished() []*trial {
	return slices.DeleteFunc(slices.Clone(b.trials), func(t *trial) bool { return t.Ending != "" })
}

// announce says the most that the command can spend.
func (b *batch) announce() {
	var most goal.Spend
	for _, t := range b.unfinished() {
		most = most.Plus(goal.Spend{Tokens: t.config.Limits.Tokens - t.End.Spent.Tokens, USD: t.config.Limits.USD - t.End.Spent.USD})
	}
	left := b.left()
	fmt.Fprintf(b.Out, "%d of %s to go.", len(b.unfinished()), goal.Count(len(b.trials), "run"))
	if spent := b.spent(); spent != (goal.Spend{}) {
		fmt.Fprintf(b.Out, " Spent so far: %s.", spent)
	}
	if len(b.unfinished()) > 0 {
		fmt.Fprintf(b.Out, " Their own limits add up to $%.2f and %d tokens, and the total limit is $%.2f and %d tokens.\n", most.USD, most.Tokens, b.Total.USD, b.Total.Tokens)
		fmt.Fprintf(b.Out, "This can spend at most $%.2f and %d tokens, and one request more. Only tokens bound a model with no known price.",
			max(0, min(most.USD, left.USD)), max(0, min(most.Tokens, left.Tokens)))
	}
	fmt.Fprintln(b.Out)
}
