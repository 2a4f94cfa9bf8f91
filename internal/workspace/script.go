package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/sandbox"
)

// maxOutput is how much of a script's output is kept: half from its start and half from its end.
const maxOutput = 64 << 10

// A Run is one execution of a script. The zero value is a success.
type Run struct {
	Code     int
	TimedOut bool
	Took     time.Duration
	Output   string
}

// OK reports whether the script succeeded.
func (r Run) OK() bool { return r.Code == 0 && !r.TimedOut }

// Ending says how the script ended.
func (r Run) Ending() string {
	if r.TimedOut {
		return fmt.Sprintf("timed out after %s", r.Took.Round(time.Millisecond))
	}
	return fmt.Sprintf("exit %d after %s", r.Code, r.Took.Round(time.Millisecond))
}

var errTimedOut = errors.New("timed out")

// RunScript runs a setup script or a probe, under its #! line or else sh -e. c says where, and with which door.
func (m *Manager) RunScript(ctx context.Context, c sandbox.Command, script string, timeout time.Duration) (Run, error) {
	file, err := os.CreateTemp(m.Dir, "script")
	if err != nil {
		return Run{}, err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(script)
	if err := errors.Join(err, file.Close()); err != nil {
		return Run{}, err
	}
	mount := sandbox.Mount{Host: file.Name(), Guest: "/pawl/script"}
	output := plain.NewBuffer(maxOutput)
	c.Place, c.Stdout, c.Stderr = m.Box.Show(c.Place, "", mount), output, output
	c.Args = append(Interpreter(script), m.Box.Path(mount))

	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errTimedOut)
	defer cancel()
	start := time.Now()
	code, err := m.Box.Run(ctx, c)
	run := Run{Code: code, TimedOut: errors.Is(err, errTimedOut), Took: time.Since(start), Output: m.Secrets.Redact(output.String())}
	if run.TimedOut {
		err = nil
	}
	return run, err
}

// Interpreter returns the command that runs a script, less the script's own path.
func Interpreter(script string) []string {
	first, _, _ := strings.Cut(script, "\n")
	line, ok := strings.CutPrefix(first, "#!")
	words := strings.Fields(line)
	if len(words) > 1 && filepath.Base(words[0]) == "env" && words[1] == "-S" {
		words = words[2:]
	}
	if !ok || len(words) == 0 {
		return []string{"sh", "-e"}
	}
	return words
}

// Script tidies a script as a model or an editor may have written it. A blank one becomes "".
func Script(text string) string {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return text + "\n"
}
