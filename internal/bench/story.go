package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/render"
	"github.com/pawl/pawl/internal/spec"
)

// A story is a local goal that is played by Pawl's own rules, with no agent called and no probe run.
type story struct {
	*goal.Goal
	lab     *lab
	dir     string
	repo    *git.Repo
	paths   ledger.Paths
	files   git.Files // of the loop in hand
	entries []git.Edit
}

const (
	claimText   = "A basket keeps its items, their number and their prices when the page is loaded again, also after a restart."
	observation = "Added two items, loaded the page again, restarted the server, and compared the basket with what was added."
)

func (l *lab) newStory(claims int) *story {
	dir, repo := l.repository(100)
	g := goal.New("spec", strings.TrimSpace(l.shell(dir, "git rev-parse HEAD").output()), time.Now())
	approved := must(spec.Read(l.file("spec.md", specText)))
	g.Title, g.Source, g.Spec = approved.Title, "spec.md", approved.Digest()
	g.Budget.Limits = goal.Limits{Loops: 1000, USD: 1000, DailyUSD: 200, Tokens: 50_000_000}
	var start goal.Initialization
	for i := range claims {
		start.Claims = append(start.Claims, goal.NewClaim{ID: fmt.Sprint("claim-", i), Text: claimText, Steps: []string{"Add two items.", "Load the page again."}})
	}
	g.Initialize(start, "")
	s := &story{Goal: &g, lab: l, dir: dir, repo: repo, paths: ledger.Paths(g.ID)}
	s.files = git.Files{"format": []byte("1\n"), s.paths.File(ledger.SpecFile): []byte(approved.Text)}
	return s
}

// finding returns what a run of a claim's probe leaves, and keeps its log.
func (s *story) finding(id string) goal.Finding {
	f := goal.Finding{Observation: observation, Output: strings.Repeat("GET /basket 200\n", 10), Log: s.paths.Loop(s.Loop, "logs/"+id+".log")}
	s.files[f.Log] = []byte(id + "\n" + strings.Repeat(f.Output, 4))
	return f
}

// A turn says what happens in one loop. Every other bound claim passes its replay.
type turn struct {
	work        git.Files
	probes      map[string]string // of the claims that are proved
	gap, broken string
}

func (s *story) play(t turn) {
	var (
		planned []string
		replays []goal.Replay
		log     []render.Replayed
		review  = goal.Review{Handoff: goal.Handoff{Preserve: []string{claimText}, Update: []string{claimText}, Validate: []string{observation}}}
		passes  = goal.Outcomes{goal.Passed, goal.Passed}
		fails   = goal.Outcomes{goal.Failed, goal.Failed}
	)
	for _, c := range s.Claims {
		if c.Status == goal.Regressed || c.ID == t.gap || t.probes[c.ID] != "" {
			planned = append(planned, c.ID)
		}
	}
	s.Begin(goal.Plan{Priorities: []goal.Priority{{Title: "Keep the basket", Target: claimText, Validation: observation, Claims: planned}}})
	s.Freeze(goal.Candidate{Commit: must(s.repo.Append(s.lab.ctx, s.Head.Commit, git.Edit{Message: "Work\n", Files: t.work}))[0]}, nil, nil)
	for _, c := range s.Where(goal.Claim.Bound) {
		r := goal.Replay{ClaimID: c.ID, Candidate: passes}
		if c.ID == t.broken {
			r.Candidate, r.Good = fails, passes
		}
		if c.ID == t.broken || c.Status == goal.Regressed {
			r.Finding = s.finding(c.ID)
		}
		replays = append(replays, r)
		log = append(log, render.Replayed{Claim: c.ID, Result: string(goal.Replayed(c.Status, r)), Runs: r.Candidate, Unchanged: c.ID != t.broken && c.Status == goal.Verified})
	}
	s.RecordReplay(replays)
	for _, id := range planned {
		if s.Claim(id).Bound() {
			continue
		}
		v := goal.Verdict{Record: goal.Record{ClaimID: id}, Kind: goal.Change, Claimed: id != t.gap, Finding: s.finding(id)}
		if v.Claimed {
			v.Trial, s.files[s.paths.Probe(id)] = goal.Trial{Candidate: passes, Base: fails}, []byte(t.probes[id])
		} else {
			v.Finding.UserImpact, v.Finding.Recommended = "The basket is empty after a restart.", "Write the basket to the database before answering."
		}
		review.Verdicts = append(review.Verdicts, v)
	}
	s.Conclude(review)
	s.Pushed = s.Head.Commit
	s.files[s.paths.Plan(s.Loop)], s.files[s.paths.ReplayLog(s.Loop)] = ledger.Encode(&s.Plan), render.ReplayLog(s.Head.Commit, log)
	s.files[s.paths.Evidence(s.Loop)] = ledger.Encode(new(s.Evidence(s.paths.ReplayLog(s.Loop))))
	s.files[s.paths.File("goal.json")] = ledger.Encode(s.Goal)
	s.entries, s.files = append(s.entries, git.Edit{Message: "Loop\n", Files: s.files}), git.Files{}
}

// save gives the story's repository its ledger and its goal branch, and returns its folder.
func (s *story) save() string {
	commits := must(s.repo.Append(s.lab.ctx, "", s.entries...))
	s.lab.shell(s.dir, `git fetch -q "$@"`, s.repo.Dir, commits[len(commits)-1]+":"+ledger.Branch, s.Head.Commit+":"+s.Branch)
	return s.dir
}
