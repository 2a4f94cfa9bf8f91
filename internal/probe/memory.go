package probe

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// memoryLife bounds how long a pass stands for another run. The machine's tools change, and Pawl cannot see that.
const memoryLife = 24 * time.Hour

// A Memory knows which probes have lately passed on which files. It is a cache: only passes go into it, and losing it costs only time.
// The zero value remembers nothing.
type Memory struct {
	Dir     string
	Setting string // all else that a pass depends on, such as the sandbox and the time limit
}

// Passes are the probes that have passed on one tree in one period.
type Passes struct {
	file  string
	known map[string]bool
}

// On returns the passes on a tree, and forgets those that are too old, on any tree.
func (m Memory) On(tree string) Passes {
	if m.Dir == "" {
		return Passes{}
	}
	period := fmt.Sprint(time.Now().Truncate(memoryLife).Unix())
	periods, _ := os.ReadDir(m.Dir)
	for _, old := range periods {
		if old.Name() != period {
			_ = os.RemoveAll(filepath.Join(m.Dir, old.Name()))
		}
	}
	p := Passes{file: filepath.Join(m.Dir, period, digest(tree, m.Setting)), known: map[string]bool{}}
	text, _ := os.ReadFile(p.file)
	for key := range strings.FieldsSeq(string(text)) {
		p.known[key] = true
	}
	return p
}

// Has reports whether a probe has passed under the setup scripts that it is to be tried with.
func (p Passes) Has(a *Admitted) bool { return p.known[a.key()] }

// Note remembers the probes that passed every time, and forgets any that did not.
func (p Passes) Note(probes []*Admitted) {
	if p.file == "" {
		return
	}
	for _, a := range probes {
		p.known[a.key()] = len(a.Runs.On) > 0 && a.Runs.On.Passes() == len(a.Runs.On)
	}
	var text strings.Builder
	for key, passed := range p.known {
		if passed {
			text.WriteString(key + "\n")
		}
	}
	if os.MkdirAll(filepath.Dir(p.file), 0o700) == nil { // A torn write leaves keys that match nothing.
		_ = os.WriteFile(p.file, []byte(text.String()), 0o600)
	}
}

func (a *Admitted) key() string {
	parts := []string{a.Script}
	if a.UsesHelpers() {
		parts = append(parts, fmt.Sprintf("%q", a.Helpers))
	}
	for _, s := range a.On {
		parts = append(parts, s.Setup)
	}
	return digest(parts...)
}

func digest(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}
