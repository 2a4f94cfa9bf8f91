package harness

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/plain"
)

// maxEvent leaves room for an event that holds the largest answer twice, as Claude Code's last one does.
const maxEvent = 2*MaxAnswer + 1<<20

// An output reads what a CLI prints, in bounded memory.
type output struct {
	cli
	outcome
	whole *plain.Buffer // for a CLI that prints no events
	line  []byte

	conversation string // the first that an event names
}

func newOutput(c cli) *output {
	o := &output{cli: c, whole: plain.NewBuffer(MaxAnswer)}
	if c.read == nil {
		o.conversation = c.name // It has one at most, and no way to name it.
	}
	return o
}

func (o *output) Write(p []byte) (int, error) {
	if o.read == nil {
		return o.whole.Write(p)
	}
	for piece := range bytes.Lines(p) {
		o.line = append(o.line, piece[:min(len(piece), maxEvent-len(o.line))]...)
		if piece[len(piece)-1] == '\n' {
			o.endLine()
		}
	}
	return len(p), nil
}

func (o *output) endLine() {
	start := string(o.line[:min(len(o.line), 100)])
	switch {
	case slices.ContainsFunc(o.echoes, func(echo string) bool { return strings.HasPrefix(start, echo) }):
	case len(o.line) == maxEvent:
		o.answer = string(o.line[:MaxAnswer+1]) // It may have been the answer. If not, the answer is still to come.
	default:
		o.read(o.line, &o.outcome)
		if o.conversation == "" {
			o.conversation = conversationIn(o.line)
		}
	}
	o.line = o.line[:0]
}

func (o *output) end() outcome {
	if o.read == nil {
		return outcome{answer: o.whole.String()}
	}
	o.endLine()
	return o.outcome
}

// fail records a failure in a CLI's own words.
func (o *outcome) fail(name, message string) {
	o.failure = &Failure{Reason: name + " failed: " + plain.Clip(message, 1000)}
}
