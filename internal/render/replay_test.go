package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/goal"
)

func TestReplayLogCountsWhatOnlyHeldOnceThatIsALot(t *testing.T) {
	held := Replayed{"old", "verified", goal.Outcomes{goal.Passed}, true}
	lines := append(slices.Repeat([]Replayed{held}, goal.MaxRepeated), Replayed{"new", "regressed", goal.Outcomes{goal.Failed}, false})
	if log := string(ReplayLog("abc", lines)); strings.Count(log, "old: verified [passed]\n") != goal.MaxRepeated {
		t.Errorf("a short log reads:\n%s", log)
	}
	want := fmt.Sprintf("Replay on abc\nThe %d probes that are not named here all passed, as before.\nnew: regressed [failed]\n", goal.MaxRepeated+1)
	if log := string(ReplayLog("abc", append(lines, held))); log != want {
		t.Errorf("a long log reads:\n%s", log)
	}
}
