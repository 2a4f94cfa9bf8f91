package app

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"strings"

	"github.com/pawl/pawl/internal/secret"
)

// newLog writes one JSON object a line, with the known secrets taken out.
func newLog(out io.Writer, verbose bool, secrets secret.Known) *slog.Logger {
	level := slog.LevelInfo
	if verbose {
		level = slog.LevelDebug
	}
	return slog.New(slog.NewJSONHandler(redacted{out, secrets}, &slog.HandlerOptions{Level: level}))
}

type redacted struct {
	out     io.Writer
	secrets secret.Known
}

func (r redacted) Write(line []byte) (int, error) {
	_, err := io.WriteString(r.out, r.secrets.Redact(string(line)))
	return len(line), err
}

// lines makes a record of each piece of text that the engine writes.
type lines struct {
	log   *slog.Logger
	level slog.Level
}

func (l lines) Write(text []byte) (int, error) {
	l.log.Log(context.Background(), l.level, strings.TrimSpace(string(text)))
	return len(text), nil
}

// timed drops the time of day from a line of progress, since a record has its own.
type timed struct{ lines }

func (t timed) Write(line []byte) (int, error) {
	_, text, _ := bytes.Cut(line, []byte(" "))
	_, err := t.lines.Write(text)
	return len(line), err
}

// atLeast keeps a library's chatter out of the log.
type atLeast struct {
	slog.Handler
	level slog.Level
}

func (a atLeast) Enabled(_ context.Context, level slog.Level) bool { return level >= a.level }
