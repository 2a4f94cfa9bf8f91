package eval

import (
	"maps"
	"slices"
)

// results is the content of results.json.
type results struct {
	Arms       []armResult `json:"arms"`
	Runs       []runResult `json:"runs"`
	Unfinished []string    `json:"unfinished,omitempty"`
}

// An armResult sums up the repeats in which an arm has finished every task.
type armResult struct {
	Arm     string            `json:"arm"`
	Repeats int               `json:"repeats"`
	Loops   []figures[spread] `json:"loops"`
	End     figures[spread]   `json:"end"`
	// Done counts the runs that Pawl called done, and FalselyDone those of them that fail a hidden test.
	Done        int `json:"done"`
	FalselyDone int `json:"falsely_done"`
	solo        bool
}

type runResult struct {
	Task   string    `json:"task"`
	Arm    string    `json:"arm"`
	Repeat int       `json:"repeat"`
	Ending string    `json:"ending"`
	Done   bool      `json:"done"`
	Loops  []measure `json:"loops"`
	End    measure   `json:"end"`
}

// after returns the run after a loop, counted from 0. A run that had ended by then stays as it ended.
func (r runResult) after(loop int) measure {
	if loop < len(r.Loops) {
		return r.Loops[loop]
	}
	return r.End
}

func (t *trial) result() runResult {
	r := runResult{Task: t.task.name, Arm: t.arm.name, Repeat: t.repeat, Ending: t.Ending, Done: t.Done, Loops: []measure{}, End: t.measure(t.End)}
	for _, s := range t.Loops {
		r.Loops = append(r.Loops, t.measure(s))
	}
	return r
}

func summarize(trials []*trial) results {
	found := results{Arms: []armResult{}, Runs: []runResult{}}
	var arms []arm
	for _, t := range trials {
		if !slices.ContainsFunc(arms, func(a arm) bool { return a.name == t.arm.name }) {
			arms = append(arms, t.arm)
		}
		if t.complete() {
			found.Runs = append(found.Runs, t.result())
		} else {
			found.Unfinished = append(found.Unfinished, t.name)
		}
	}
	for _, a := range arms {
		repeats := map[int][]runResult{}
		for _, r := range found.Runs {
			if r.Arm == a.name {
				repeats[r.Repeat] = append(repeats[r.Repeat], r)
			}
		}
		for _, t := range trials {
			if t.arm.name == a.name && !t.complete() {
				delete(repeats, t.repeat)
			}
		}
		if len(repeats) > 0 {
			found.Arms = append(found.Arms, sumUp(a, repeats))
		}
	}
	return found
}

func sumUp(a arm, repeats map[int][]runResult) armResult {
	sum, loops := armResult{Arm: a.name, Repeats: len(repeats), solo: a.solo, Loops: []figures[spread]{}}, 0
	for _, r := range slices.Concat(slices.Collect(maps.Values(repeats))...) {
		if loops = max(loops, len(r.Loops)); r.Done {
			sum.Done++
			sum.FalselyDone += min(len(r.End.FailedTests), 1)
		}
	}
	after := func(loop int) figures[spread] {
		var pooled []figures[number]
		for _, repeat := range slices.Sorted(maps.Keys(repeats)) {
			var tasks []measure
			for _, r := range repeats[repeat] {
				tasks = append(tasks, r.after(loop))
			}
			pooled = append(pooled, pool(tasks...))
		}
		return spreadOf(pooled)
	}
	for loop := range loops {
		sum.Loops = append(sum.Loops, after(loop))
	}
	sum.End = after(loops)
	return sum
}
