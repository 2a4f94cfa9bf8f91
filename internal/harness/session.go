package harness

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"

	"github.com/pawl/pawl/internal/gateway"
	"github.com/pawl/pawl/internal/sandbox"
)

// A session is where one CLI keeps its conversation between calls. Only the conversation lasts: an agent
// that could change the CLI's settings would leave hooks for the next call. The zero value keeps nothing.
type session struct {
	folder string // the CLI may write here, so Pawl reads no file in it
	id     string // of the conversation that it holds, if any
}

// openSession gives each harness its own part of dir, since none can read another's conversation.
func openSession(dir string, c cli) (session, error) {
	if dir == "" {
		return session{}, nil
	}
	s := session{folder: filepath.Join(dir, c.name)}
	if kept, _ := os.ReadDir(s.folder); len(kept) > 0 {
		id, _ := os.ReadFile(s.idFile())
		s.id = string(id)
	}
	return s, os.MkdirAll(s.folder, 0o700)
}

func (s session) idFile() string { return s.folder + ".id" }

func (s session) mount() sandbox.Mount {
	return sandbox.Mount{Host: s.folder, Guest: "/pawl/session", Access: sandbox.Writable}
}

// remember records the conversation that a call had.
func (s session) remember(id string) error {
	if s.folder == "" || id == "" {
		return nil
	}
	return os.WriteFile(s.idFile(), []byte(id), 0o600)
}

// forget empties the session.
func (s *session) forget() error {
	s.id = ""
	old := s.folder + "." + rand.Text() // It may hold read-only folders, which can be moved but not removed.
	defer os.RemoveAll(old)
	return errors.Join(os.Rename(s.folder, old), os.RemoveAll(s.idFile()), os.Mkdir(s.folder, 0o700))
}

// conversationID cannot be taken for a flag or a path.
var conversationID = regexp.MustCompile(`^\w[\w-]{0,99}$`)

// conversationIn returns the conversation that an event names, in any CLI's words, or "".
func conversationIn(event []byte) string {
	var e struct {
		Claude   string `json:"session_id"`
		Codex    string `json:"thread_id"`
		OpenCode string `json:"sessionID"`
		Pi       string `json:"id"`
	}
	_ = json.Unmarshal(event, &e)
	return conversationID.FindString(cmp.Or(e.Claude, e.Codex, e.OpenCode, e.Pi))
}

// neverBegan reports whether a call ended before any work, for a reason that may lie in its conversation:
// the CLI could not read it, or the model would not take it.
func neverBegan(answer string, err error, pass *gateway.Pass) bool {
	if pass.Metered() {
		return false
	}
	failure := (*Failure)(nil)
	if !errors.As(err, &failure) {
		return err == nil && answer == ""
	}
	if fault := pass.Fault(); fault != nil {
		return fault.Kind == gateway.Rejected
	}
	return failure.Class == Crashed
}
