package step

import (
	"fmt"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
)

func (t *task) conclude(review goal.Review) string {
	admitted := t.goal.Conclude(review)
	for _, v := range review.Verdicts {
		id, script := v.Record.ClaimID, []byte(v.Record.Probe)
		switch c := t.goal.Claim(id); {
		case admitted[id]:
			t.files[t.paths.Probe(id)], t.files[t.paths.Reproduction(id)] = script, nil
		case !c.Bound():
			if t.files[t.paths.Reproduction(id)] = nil; v.Finding.Reproduction {
				t.files[t.paths.Reproduction(id)] = script
			}
			if !c.Former {
				t.files[t.paths.Probe(id)] = nil
			}
		}
	}
	return t.endLoop()
}

func (t *task) endLoop() string {
	evidence := t.goal.Evidence(t.paths.ReplayLog(t.goal.Loop))
	t.files[t.paths.Evidence(t.goal.Loop)] = ledger.Encode(&evidence)
	return fmt.Sprintf("loop %d ended with %s", t.goal.Loop, t.goal.Tally())
}
