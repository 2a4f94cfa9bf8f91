package ledger

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strconv"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/render"
)

// ErrBranchMoved reports that a person moved the goal branch while Pawl was working. Nothing was written.
var ErrBranchMoved = errors.New("someone else moved the goal branch")

// A Hold is the right to write one goal. Once the lease is lost, every write returns a [HeldError].
type Hold struct {
	ledger   *Ledger
	id       string
	holder   string
	lease    string // the lease commit that this holder last pushed
	last     string // the ledger commit that this holder last saw
	inFlight InFlight
}

// An Entry is one commit to the ledger: a goal, and the files that go with its change.
type Entry struct {
	Goal    *goal.Goal
	Message string
	Files   git.Files
}

// A write is one push.
type write struct {
	entry    *Entry
	inFlight InFlight
	release  bool
}

// Save commits an entry, and moves the goal branch to the head candidate in the same push.
// What was in flight counts as part of the entry.
func (h *Hold) Save(ctx context.Context, e Entry) error { return h.locked(ctx, write{entry: &e}) }

// Renew extends the lease, and records what is in flight in case this worker dies.
func (h *Hold) Renew(ctx context.Context, f InFlight) error { return h.locked(ctx, write{inFlight: f}) }

// Release gives up the lease, saving a last entry if there is one.
func (h *Hold) Release(ctx context.Context, e *Entry) error {
	w := write{entry: e, release: true}
	if e == nil {
		w.inFlight = h.inFlight
	}
	return h.locked(ctx, w)
}

func (h *Hold) locked(ctx context.Context, w write) error {
	h.ledger.mu.Lock()
	defer h.ledger.mu.Unlock()
	return h.push(ctx, w)
}

// maxRaces is how many pushes in a row may lose to other goals'.
const maxRaces = 100

func (h *Hold) push(ctx context.Context, w write) error {
	l, p := h.ledger, patient(briefly)
	if w.entry != nil {
		p = patient(doggedly)
	}
	var tried []staged
	for races := 0; ; {
		s, err := h.stage(ctx, w)
		if err != nil {
			return err
		}
		pushErr := l.repo.Push(ctx, l.remote, s.updates...)
		if pushErr == nil {
			for _, u := range s.updates {
				l.refs[u.Ref] = u.New
			}
			l.view = s.view
			h.landed(s, w)
			return nil
		}
		tried = append(tried, staged{lease: s.lease, view: View{Commit: s.view.Commit}})
		before := l.view.Commit
		// The next try would be refused as stale if this one has landed, so it is worth waiting to find out.
		if err := l.refresh(ctx, p); err != nil {
			return fmt.Errorf("writing the ledger: %w; then %w", pushErr, err)
		}
		if settled, err := h.diagnose(tried, w); settled {
			return err
		}
		if l.view.Commit != before && races < maxRaces {
			races++
			err = pause(ctx, 50*time.Millisecond<<min(races, 4))
		} else {
			err = p.wait(ctx, pushErr)
		}
		if err != nil {
			return fmt.Errorf("writing the ledger: %w", err)
		}
	}
}

// diagnose reads the fresh refs after a failed push, and reports whether trying again would be wrong.
func (h *Hold) diagnose(tried []staged, w write) (settled bool, err error) {
	refs := h.ledger.refs
	current := refs[goalRef(h.id, "lease")]
	for _, s := range tried {
		if current == s.lease { // Only the reply was lost.
			h.landed(s, w)
			return true, nil
		}
	}
	if current != h.lease {
		return true, &HeldError{}
	}
	if w.entry != nil && movesBranch(w.entry.Goal) && refs["refs/heads/"+w.entry.Goal.Branch] != w.entry.Goal.Pushed {
		return true, ErrBranchMoved
	}
	return false, nil
}

func (h *Hold) landed(s staged, w write) {
	h.lease, h.last, h.inFlight = s.lease, s.view.Commit, w.inFlight
	if w.entry != nil && movesBranch(w.entry.Goal) {
		w.entry.Goal.Pushed = w.entry.Goal.Head.Commit
	}
}

func movesBranch(g *goal.Goal) bool { return g.Changed() && g.Head.Commit != g.Pushed }

// staged is a write, made into commits.
type staged struct {
	updates []git.Update
	lease   string
	view    View
}

func (h *Hold) stage(ctx context.Context, w write) (staged, error) {
	l := h.ledger
	if err := l.checkIntact(ctx, h.id, h.last); err != nil {
		return staged{}, err
	}
	s := staged{view: l.view}
	var edits []git.Edit
	keep := func(name, commit string) {
		if ref := goalRef(h.id, name); l.refs[ref] != commit {
			s.updates = append(s.updates, git.Update{Ref: ref, New: commit, Any: true})
		}
	}
	if w.entry != nil {
		g := Clone(w.entry.Goal)
		if movesBranch(g) {
			s.updates = append(s.updates, git.Update{Ref: "refs/heads/" + g.Branch, Old: g.Pushed, New: g.Head.Commit})
			g.Pushed = g.Head.Commit
		}
		// Evidence names commits, which must outlive squash merges, rewrites and deleted branches.
		keep("candidates-"+strconv.Itoa(g.Rewrites), g.Head.Commit)
		keep("checkpoint", g.Checkpoint)
		keep("conflict", g.Conflict.Commit)
		for _, reply := range g.Replies {
			keep(inboxName(reply.To), "")
		}
		s.view.goals = l.view.with(g)
		files := git.Files{formatPath: []byte(format + "\n"), readmePath: []byte(render.Index(s.view.goals)), Paths(g.ID).File(goalFile): Encode(g)}
		maps.Copy(files, w.entry.Files)
		edits = append(edits, git.Edit{Message: fmt.Sprintf("Goal %s: %s\n", g.ID, plain.Title(w.entry.Message)), Files: files})
	} else if w.inFlight.Checkpoint != "" {
		keep("checkpoint", w.inFlight.Checkpoint)
	}
	next := lease{InFlight: w.inFlight}
	if !w.release {
		next.Holder, next.Machine, next.PID, next.Expires = h.holder, machine(), os.Getpid(), time.Now().Add(leaseLife).UTC()
	}
	commits, err := l.repo.Append(ctx, l.view.Commit, append(edits, git.Edit{Message: next.message()})...)
	if err != nil {
		return s, err
	}
	if w.entry != nil {
		s.view.Commit = commits[0]
		s.updates = append(s.updates, git.Update{Ref: branchRef, Old: l.view.Commit, New: commits[0]})
	}
	s.lease = commits[len(commits)-1]
	s.updates = append(s.updates, git.Update{Ref: goalRef(h.id, "lease"), Old: h.lease, New: s.lease})
	return s, nil
}
