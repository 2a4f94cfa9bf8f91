package render

import (
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/goal"
)

// Replayed is what replay saw of one claim.
type Replayed struct {
	Claim, Result string
	Runs          goal.Outcomes
	Unchanged     bool // it held before, and holds now
}

// ReplayLog is one replay's part of a loop's replay.log. See [goal.MaxRepeated].
func ReplayLog(commit string, all []Replayed) []byte {
	log, listed := fmt.Appendf(nil, "Replay on %s\n", commit), all
	if news := slices.DeleteFunc(slices.Clone(all), func(r Replayed) bool { return r.Unchanged }); len(all)-len(news) > goal.MaxRepeated {
		log, listed = fmt.Appendf(log, "The %d probes that are not named here all passed, as before.\n", len(all)-len(news)), news
	}
	for _, r := range listed {
		log = fmt.Appendf(log, "%s: %s %s\n", r.Claim, r.Result, r.Runs)
	}
	return log
}
