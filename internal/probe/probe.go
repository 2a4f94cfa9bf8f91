// Package probe runs probes: each time in a pristine copy of a commit, with loopback as its only network.
package probe

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/workspace"
)

// A Subject is what a probe is run against: a commit, or just a tree, and its setup script.
// With neither, it is an empty workspace.
type Subject struct {
	Name   string // how the execution record calls it
	Commit string
	Setup  string
	// Control marks a subject on which the probe is meant to fail. It is run there even if setup fails.
	Control bool
}

// CandidateName is the name of the subject that is being judged.
const CandidateName = "the candidate"

// Under returns a commit as one subject for each of the different setup scripts.
func Under(name, commit string, setups ...string) []Subject {
	var subjects []Subject
	for _, setup := range setups {
		if s := (Subject{Name: name, Commit: commit, Setup: setup}); commit != "" && !slices.Contains(subjects, s) {
			subjects = append(subjects, s)
		}
	}
	return subjects
}

// A Probe is a script, with the record of all its runs so far.
type Probe struct {
	Script  string
	Helpers map[string]string // the files that its goal's probes share, by name

	// These come from the run that best explains it: its first failure on the candidate, or else its first run there.
	Output   string // the end of what it printed
	Captures map[string][]byte
	Took     time.Duration

	explained, failed bool
	log               []byte
}

// Log returns the execution record.
func (p *Probe) Log() string { return "Probe:\n" + p.Script + string(p.log) }

// sources returns the script and, if it uses any, the helpers.
func (p *Probe) sources() []string {
	if !p.UsesHelpers() {
		return []string{p.Script}
	}
	return append([]string{p.Script}, slices.Collect(maps.Values(p.Helpers))...)
}

// maxQuoted is how much of a probe's output is shown outside its log.
const maxQuoted = 1500

func (p *Probe) record(on Subject, run workspace.Run, captures map[string][]byte) goal.Outcome {
	if on.Name == CandidateName && (!p.explained || !p.failed && !run.OK()) {
		p.explained, p.failed, p.Captures, p.Took = true, !run.OK(), captures, run.Took
		p.Output = plain.Tail(strings.TrimSpace(plain.Visible(run.Output)), maxQuoted)
	}
	p.log = fmt.Appendf(p.log, "\n=== On %s: %s\n%s", strings.TrimSpace(on.Name+" "+on.Commit), run.Ending(), run.Output)
	switch {
	case run.TimedOut:
		return goal.TimedOut
	case run.OK():
		return goal.Passed
	}
	return goal.Failed
}
