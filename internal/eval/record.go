package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
)

const (
	recordFile = "run.json"
	repoFolder = "repo"
	// goalID is the same in every run, so that it tells the agents nothing.
	goalID = "task"
)

// A record is what is kept of a run, besides its repository.
type record struct {
	Conditions string  `json:"conditions"`
	Session    string  `json:"session,omitempty"` // of an arm with no protocol
	Ending     string  `json:"ending,omitempty"`  // why it is over; "" while it is not
	Done       bool    `json:"done,omitempty"`    // Pawl found every claim verified
	Start      stage   `json:"start"`
	Loops      []stage `json:"loops"`
	End        stage   `json:"end"`              // where it stands now: a pause may restore an earlier candidate
	Scored     string  `json:"scored,omitempty"` // a digest of the tests that the stages were scored by
}

// A stage is a run as it stood after a loop.
type stage struct {
	Commit    string     `json:"commit"`
	Spent     goal.Spend `json:"spent"`
	Unmetered bool       `json:"unmetered,omitempty"` // some call's tokens are not known
	Verified  []string   `json:"verified,omitempty"`  // claims
	Failed    []string   `json:"failed,omitempty"`    // hidden tests
}

func (s *stage) charge(spend goal.Spend) {
	s.Spent, s.Unmetered = s.Spent.Plus(spend), s.Unmetered || spend.Unpriced && spend.Tokens == 0
}

func stageOf(g *goal.Goal, commit string, spent map[goal.Role]goal.Spend, e goal.Evidence) stage {
	s := stage{Commit: commit}
	for _, spend := range spent {
		s.charge(spend)
	}
	statuses := e.Statuses(g.Claims)
	s.Verified = goal.IDs(g.Where(func(c goal.Claim) bool { return statuses[c.ID] == goal.Verified }))
	return s
}

// follow brings the record up to date with a goal. evidence is the text of each loop's.
func (r *record) follow(g *goal.Goal, evidence []string) error {
	r.Loops, r.End, r.Done = nil, stageOf(g, g.Head.Commit, g.Budget.ByRole, g.Evidence("")), g.State == goal.Done
	for i, l := range g.Loops {
		var e goal.Evidence
		if err := json.Unmarshal([]byte(evidence[i]), &e); err != nil {
			return fmt.Errorf("reading %s: %w", ledger.Paths(g.ID).Evidence(l.Loop), err)
		}
		r.Loops = append(r.Loops, stageOf(g, l.Commit, l.Spent, e))
	}
	return nil
}

// readRecord returns the zero record for a run that has not begun.
func readRecord(dir string) (r record, err error) {
	data, err := os.ReadFile(filepath.Join(dir, recordFile))
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil {
		return r, fmt.Errorf("reading the run in %s: %w; delete that folder to have the run made again", dir, err)
	}
	return r, nil
}

func writeJSON[T record | results](path string, value *T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, append(data, '\n'), 0o644, renameio.WithTempDir(filepath.Dir(path)))
}
