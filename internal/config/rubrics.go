package config

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pawl/pawl/internal/goal"
)

// builtIn follows the two rubrics in Anthropic's "Harness design for long-running application development".
// The wording, the thresholds and the size of the weights are Pawl's own.
var builtIn = []goal.Rubric{
	{Name: "frontend", Criteria: []goal.Criterion{
		{Name: "design-quality", Weight: 2, Description: "Colour, type, layout and imagery make one whole with a mood of its own, not a collection of parts."},
		{Name: "originality", Weight: 2, Description: "The look comes from deliberate choices for this product. A template, stock components or a generic generated look score low."},
		{Name: "craft", Description: "Type hierarchy, spacing, alignment and contrast are sound, at a phone's width too."},
		{Name: "functionality", Description: "A newcomer can tell what it does, find the main actions and finish them without guessing."},
	}},
	{Name: "application", Criteria: []goal.Criterion{
		{Name: "product-depth", Description: "Features go all the way through, to stored data and back. Nothing is a stub, or only for display."},
		{Name: "functionality", Description: "Whole tasks work as a user expects, with mistakes, empty states and a restart among them."},
		{Name: "visual-design", Description: "The screens are coherent, legible and fit for their purpose, and make good use of the space."},
		{Name: "code-quality", Description: "The code is plainly organised, handles its errors, repeats little, and is tested where it matters."},
	}},
}

// complete fills a rubric in: from the built-in one of its name, if there is one, and then with the defaults.
func complete(own goal.Rubric) (goal.Rubric, error) {
	r := goal.Rubric{Name: own.Name, Examples: own.Examples}
	if i := slices.IndexFunc(builtIn, func(b goal.Rubric) bool { return b.Name == own.Name }); i >= 0 {
		r.Criteria = slices.Clone(builtIn[i].Criteria)
	}
	index := func(name string) int {
		return slices.IndexFunc(r.Criteria, func(c goal.Criterion) bool { return c.Name == name })
	}
	for _, c := range own.Criteria {
		if i := index(c.Name); i >= 0 {
			old := r.Criteria[i]
			r.Criteria[i] = goal.Criterion{Name: c.Name, Description: cmp.Or(c.Description, old.Description), Weight: cmp.Or(c.Weight, old.Weight), Threshold: c.Threshold}
		} else if r.Criteria = append(r.Criteria, c); c.Description == "" {
			return r, fmt.Errorf("the criterion %q of the rubric %q is not built in; give it a description", c.Name, r.Name)
		}
	}
	if len(r.Criteria) == 0 {
		return r, fmt.Errorf("the rubric %q is not built in; give it criteria, or use frontend or application", r.Name)
	}
	for i, c := range r.Criteria {
		r.Criteria[i].Weight, r.Criteria[i].Threshold = cmp.Or(c.Weight, 1), cmp.Or(c.Threshold, goal.PassMark)
	}
	for _, example := range r.Examples {
		for name := range example.Scores {
			if index(name) < 0 {
				return r, fmt.Errorf("an example scores %q, which the rubric %q does not have; use the name of one of its criteria", name, r.Name)
			}
		}
	}
	return r, nil
}

// RubricsFor returns the configured rubrics or, if there are none, the built-in ones that the Initializer chose.
func (c Config) RubricsFor(chosen []string) []goal.Rubric {
	if len(c.Rubrics) > 0 {
		return c.Rubrics
	}
	return slices.DeleteFunc(c.AllRubrics(), func(r goal.Rubric) bool { return !slices.Contains(chosen, r.Name) })
}

// AllRubrics returns the configured rubrics, and the built-in ones that they do not replace.
func (c Config) AllRubrics() []goal.Rubric {
	all := slices.Clone(c.Rubrics)
	for _, b := range builtIn {
		if !slices.ContainsFunc(all, func(r goal.Rubric) bool { return r.Name == b.Name }) {
			r, _ := complete(goal.Rubric{Name: b.Name})
			all = append(all, r)
		}
	}
	return all
}
