package goal

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

func TestEvidenceStaysSmallAndLosesNoStatus(t *testing.T) {
	const loops, aLoop = 12, 10
	var ids []string
	for n := range loops * aLoop {
		ids = append(ids, fmt.Sprint("c", n))
	}
	g := started(ids...)
	var evidence []Evidence
	var truth []map[string]Status
	for loop := range loops {
		planned := ids[loop*aLoop:][:aLoop]
		verdicts := []Verdict{gap(planned[0])}
		for _, id := range planned[1:] {
			verdicts = append(verdicts, proves(id))
		}
		if loop == 9 {
			g.set(g.Claim("c2"), Retired, Finding{})
		}
		g.loop(strings.Join(planned, " "), map[int]string{7: "c1", 8: "c1 c11"}[loop], verdicts...)
		statuses := map[string]Status{}
		for _, c := range g.With(Verified, Gap, Regressed) {
			statuses[c.ID] = c.Status
		}
		e, verified := g.Evidence(""), len(g.With(Verified))
		if len(e.Verified)+e.Unlisted != verified || len(e.Verified) > MaxRepeated+aLoop || verified <= MaxRepeated && e.Unlisted > 0 {
			t.Errorf("loop %d lists %d and counts %d of %d verified claims", g.Loop, len(e.Verified), e.Unlisted, verified)
		}
		evidence, truth = append(evidence, e), append(truth, statuses)
	}
	delete(truth[8], "c2") // It was retired before the next loop began.
	for i, e := range evidence {
		if got := e.Statuses(g.Claims); !maps.Equal(got, truth[i]) {
			t.Errorf("loop %d reads back as %v, want %v", e.Iteration, got, truth[i])
		}
	}
}
