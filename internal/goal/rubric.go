package goal

import (
	"cmp"
	"slices"
)

// PassMark is the score, out of 10, that a judged claim must reach unless its rubric says otherwise.
const PassMark = 7

// A Rubric makes taste gradable. Each criterion becomes a judged claim, so one miss keeps a goal from done.
type Rubric struct {
	Name     string      `json:"name"`
	Criteria []Criterion `json:"criteria"`
	Examples []Example   `json:"examples"`
}

// A Criterion is one thing that a rubric scores.
type Criterion struct {
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Weight      float64 `json:"weight"`
	Threshold   float64 `json:"threshold"`
}

// An Example shows QA what a score means.
type Example struct {
	Description string             `json:"description"`
	Scores      map[string]float64 `json:"scores"` // by criterion
}

func (r Rubric) claims() []Claim {
	claims := make([]Claim, len(r.Criteria))
	for i, c := range r.Criteria {
		claims[i] = Claim{ID: r.Name + "." + c.Name, Kind: Judged, Text: c.Description, Status: Untested, Rubric: r.Name, Threshold: c.Threshold, Weight: c.Weight}
	}
	return claims
}

// PassMark returns the score that a judged claim must reach.
func (c Claim) PassMark() float64 { return cmp.Or(c.Threshold, PassMark) }

func threshold(c *Claim) float64 {
	if c == nil {
		return PassMark
	}
	return c.PassMark()
}

// scores returns the latest score of each judged claim that has one.
func (g *Goal) scores() map[string]float64 {
	scores := map[string]float64{}
	for _, c := range g.Active() {
		if c.Kind == Judged && c.Finding.Score > 0 {
			scores[c.ID] = c.Finding.Score
		}
	}
	return scores
}

// score is the weighted mean of the judged claims. One with no score yet counts as 0.
func (g *Goal) score() float64 {
	var sum, weights float64
	for _, c := range g.Claims {
		if c.Kind == Judged && c.Status != Retired && c.Vouched == "" {
			sum, weights = sum+cmp.Or(c.Weight, 1)*c.Finding.Score, weights+cmp.Or(c.Weight, 1)
		}
	}
	return sum / cmp.Or(weights, 1)
}

// Direction is what the scores say that the next loop should do.
type Direction string

// The directions.
const (
	Refine Direction = "refine"
	Pivot  Direction = "pivot"
)

// minGain is the least rise in the score that is not noise.
const minGain = 0.25

// Scored returns the last few loops that have a score.
func (g *Goal) Scored() []LoopSummary {
	return last(slices.DeleteFunc(slices.Clone(g.Loops), func(l LoopSummary) bool { return l.Score == 0 }), 5)
}

// Direction says to refine while the score rises, and to pivot once it has stopped short of a threshold.
// It is "" if no judged claim is a gap.
func (g *Goal) Direction() Direction {
	scored := g.Scored()
	switch n := len(scored); {
	case n == 0 || !slices.ContainsFunc(g.Claims, func(c Claim) bool { return c.Kind == Judged && c.Status == Gap }):
		return ""
	case n == 1 || scored[n-1].Score >= scored[n-2].Score+minGain:
		return Refine
	}
	return Pivot
}
