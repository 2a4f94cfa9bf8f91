package goal

import (
	"fmt"
	"math"
	"time"
)

// Limits bound what a goal may use, across runs and machines.
type Limits struct {
	Loops    int     `json:"loops"`
	Tokens   int64   `json:"tokens"`
	USD      float64 `json:"usd"`
	DailyUSD float64 `json:"daily_usd"` // for all of a repository's goals together, by UTC day
}

// Spend is what has been used.
type Spend struct {
	Loops    int     `json:"loops,omitempty"`
	Tokens   int64   `json:"tokens,omitempty"`
	USD      float64 `json:"usd,omitempty"`
	Unpriced bool    `json:"unpriced,omitempty"` // some of it has no known price, so USD is only a lower bound
}

// Plus returns the sum of two spends.
func (s Spend) Plus(t Spend) Spend {
	return Spend{s.Loops + t.Loops, s.Tokens + t.Tokens, s.USD + t.USD, s.Unpriced || t.Unpriced}
}

// String shows the dollars and tokens spent. An unknown price is never shown as zero.
func (s Spend) String() string {
	switch {
	case !s.Unpriced:
		return fmt.Sprintf("$%.2f, %d tokens", s.USD, s.Tokens)
	case s.Tokens == 0:
		return "cost unknown"
	case s.USD == 0:
		return fmt.Sprintf("cost unknown, %d tokens", s.Tokens)
	}
	return fmt.Sprintf("at least $%.2f, %d tokens", s.USD, s.Tokens)
}

// A Budget is a goal's limits and what it has used of them.
type Budget struct {
	Limits  Limits         `json:"limits"`
	Spent   Spend          `json:"spent"`
	ByRole  map[Role]Spend `json:"by_role,omitempty"`
	Granted Spend          `json:"granted,omitzero"` // what was spent when the limits were last granted afresh
	Day     string         `json:"day,omitempty"`
	DayUSD  float64        `json:"day_usd,omitempty"`
	// OthersUSD is what the repository's other goals have spent today. It is read afresh, not stored.
	OthersUSD float64 `json:"-"`
}

// Charge adds what a role used.
func (b *Budget) Charge(role Role, s Spend, now time.Time) {
	if s == (Spend{}) {
		return
	}
	if b.ByRole == nil {
		b.ByRole = map[Role]Spend{}
	}
	b.Spent, b.ByRole[role] = b.Spent.Plus(s), b.ByRole[role].Plus(s)
	b.Day, b.DayUSD = day(now), b.SpentOn(now)+s.USD
}

// SpentOn returns the dollars that this goal has spent on the UTC day of now.
func (b *Budget) SpentOn(now time.Time) float64 {
	if b.Day != day(now) {
		return 0
	}
	return b.DayUSD
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// Left returns the tokens and dollars that calls may still use.
func (b *Budget) Left(now time.Time) Spend {
	return Spend{Tokens: b.tokensLeft(), USD: math.Min(b.usdLeft(), b.todayLeft(now))}
}

func (b *Budget) loopsLeft() int    { return b.Limits.Loops - (b.Spent.Loops - b.Granted.Loops) }
func (b *Budget) tokensLeft() int64 { return b.Limits.Tokens - (b.Spent.Tokens - b.Granted.Tokens) }
func (b *Budget) usdLeft() float64  { return b.Limits.USD - (b.Spent.USD - b.Granted.USD) }
func (b *Budget) todayLeft(now time.Time) float64 {
	return b.Limits.DailyUSD - b.OthersUSD - b.SpentOn(now)
}

// exhausted returns the halt for the first limit that forbids another call, or another loop.
func (b *Budget) exhausted(now time.Time, newLoop bool) (Halt, bool) {
	reached := func(what, setting string) (Halt, bool) {
		return Halt{Cause: LimitReached, Reason: "it reached its limit of " + what, Remedy: "Raise limits." + setting + ", or continue to grant the limits afresh."}, true
	}
	switch {
	case b.tokensLeft() <= 0:
		return reached(fmt.Sprintf("%d tokens", b.Limits.Tokens), "tokens")
	case b.usdLeft() <= 0:
		return reached(fmt.Sprintf("$%g", b.Limits.USD), "usd")
	case newLoop && b.loopsLeft() <= 0:
		return reached(Count(b.Limits.Loops, "loop"), "loops")
	case b.todayLeft(now) <= 0:
		return Halt{
			Cause: LimitReached, Reason: fmt.Sprintf("the repository reached its limit of $%g a day", b.Limits.DailyUSD),
			Remedy: "Raise limits.daily_usd, or wait: the first run after midnight UTC carries on.",
		}, true
	}
	return Halt{}, false
}

// Count writes a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
