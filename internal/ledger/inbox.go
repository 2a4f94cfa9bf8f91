package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
)

// A local goal has no issue to comment on, so a command to it waits in a ref of its own, which needs no lease.
// The write that obeys the command deletes the ref.

func inboxName(command int64) string { return fmt.Sprint("inbox/", command) }

// Post leaves a command for a goal, and returns its id.
func (l *Ledger) Post(ctx context.Context, id string, c goal.Command) (int64, error) {
	c.ID = time.Now().UnixMicro()
	text, err := json.Marshal(c)
	if err != nil {
		return 0, err
	}
	commits, err := l.repo.Append(ctx, "", git.Edit{Files: git.Files{"command.json": text}})
	if err == nil {
		err = l.repo.Push(ctx, l.remote, git.Update{Ref: goalRef(id, inboxName(c.ID)), New: commits[0]})
	}
	if err == nil {
		err = l.Refresh(ctx)
	}
	return c.ID, err
}

// Inbox returns the commands that wait for a goal, as last seen, oldest first.
func (l *Ledger) Inbox(ctx context.Context, id string) ([]goal.Command, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var names []string
	for _, ref := range slices.Sorted(maps.Keys(l.refs)) {
		if strings.HasPrefix(ref, goalRef(id, "inbox/")) && l.refs[ref] != "" {
			names = append(names, l.refs[ref]+":command.json")
		}
	}
	texts, err := l.repo.Read(ctx, names...)
	commands := make([]goal.Command, len(texts))
	for i, text := range texts {
		if err := json.Unmarshal(text, &commands[i]); err != nil {
			return nil, fmt.Errorf("a ref under %s is not a command (%w); delete it", goalRef(id, "inbox"), err)
		}
	}
	return commands, err
}
