package ledger

import (
	"crypto/sha256"
	"fmt"
	"strconv"

	"github.com/pawl/pawl/internal/goal"
)

// Branch is the ledger's branch.
const Branch = "pawl/ledger"

const (
	branchRef   = "refs/heads/" + Branch
	formatPath  = "format"
	readmePath  = "README.md"
	goalsFolder = "goals"
)

// The files of a goal, from its folder.
const (
	goalFile      = "goal.json"
	SpecFile      = "spec.md"
	ExpandedFile  = "expanded-spec.md"
	SetupFile     = "setup.sh"
	NotesFile     = "notes.md"
	HelpersFolder = "probes/helpers"
)

// Paths names one goal's files, from the ledger's root. Its value is the goal's id.
type Paths string

// Folder is the goal's folder.
func (p Paths) Folder() string { return goalsFolder + "/" + string(p) }

// File is one of the files in the goal's folder.
func (p Paths) File(name string) string { return p.Folder() + "/" + name }

// Probe is a claim's admitted probe.
func (p Paths) Probe(claim string) string { return p.File("probes/" + claim + ".sh") }

// Helper is a file that the goal's probes share.
func (p Paths) Helper(name string) string { return p.File(HelpersFolder + "/" + name) }

// Reproduction is the failing probe that shows a gap.
func (p Paths) Reproduction(claim string) string { return p.File("reproductions/" + claim + ".sh") }

// Script is what Pawl runs for one of the goal's claims: its admitted probe, its original's if it is inherited, or its reproduction.
func (p Paths) Script(c goal.Claim) string {
	switch {
	case c.Inherited():
		return Paths(c.Origin.Goal).Probe(c.Origin.Claim)
	case c.Bound():
		return p.Probe(c.ID)
	}
	return p.Reproduction(c.ID)
}

// Setup is one version of the setup script.
func (p Paths) Setup(digest string) string { return p.File("setups/" + digest + ".sh") }

// Loop is a file in a loop's folder.
func (p Paths) Loop(n int, name string) string {
	return p.File("loops/" + strconv.Itoa(n) + "/" + name)
}

// Plan is a loop's plan.
func (p Paths) Plan(n int) string { return p.Loop(n, "plan.json") }

// Evidence is what a loop proved.
func (p Paths) Evidence(n int) string { return p.Loop(n, "evidence.json") }

// ReplayLog lists what replay saw on a commit.
func (p Paths) ReplayLog(n int) string { return p.Loop(n, "replay.log") }

// CheckLog is the log of a run of the repository's CI that failed.
func (p Paths) CheckLog(n int, run int64) string { return p.Loop(n, fmt.Sprintf("check-%d.log", run)) }

// Digest identifies a setup script. No script has no digest.
func Digest(script string) string {
	if script == "" {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(script)))[:12]
}

func goalRef(id, name string) string { return "refs/pawl/goals/" + id + "/" + name }
