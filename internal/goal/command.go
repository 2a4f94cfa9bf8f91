package goal

import (
	"slices"
	"strings"
	"time"
)

// Verb is what a writer tells Pawl to do.
type Verb string

// The verbs. Guide is any text that is not another.
const (
	Stop     Verb = "stop"
	Continue Verb = "continue"
	Retire   Verb = "retire"
	Accept   Verb = "accept"
	Verify   Verb = "verify"
	Help     Verb = "help"
	Guide    Verb = "guide"
)

// A Command is one thing that a writer has said to a goal.
type Command struct {
	ID     int64 // of the comment; a command is obeyed once
	By     string
	Where  int // the issue or pull request to reply on; 0 for none
	Verb   Verb
	Claims []string // for Retire and Accept
	Text   string   // for Guide; for another verb, the lines after its own
	At     time.Time
}

// A Reply acknowledges a command.
type Reply struct {
	To    int64  `json:"to"`
	Where int    `json:"where,omitempty"`
	Text  string `json:"text"`
	Help  bool   `json:"help,omitempty"` // it should list the commands
}

// Guidance is a writer's addition to the spec.
type Guidance struct {
	By   string `json:"by"`
	Text string `json:"text"`
}

// ParseCommand reads what follows "/pawl". A lone word that is no verb is more likely a slip than guidance, and gets help.
func ParseCommand(text string) Command {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	rest = strings.TrimSpace(rest)
	// "Stop, this is wrong" must not start work, as guidance would. "Stop using globals" is guidance.
	if after, ok := strings.CutPrefix(strings.ToLower(first), string(Stop)); ok && strings.IndexAny(strings.TrimSpace(after), ",.!:;-–—(") == 0 && !strings.HasPrefix(after, " .") {
		return Command{Verb: Stop}
	}
	words := strings.FieldsFunc(strings.TrimRight(first, ".! "), func(r rune) bool { return strings.ContainsRune(" \t\u00a0,`", r) })
	words = slices.DeleteFunc(words, func(w string) bool { return strings.EqualFold(w, "please") || strings.EqualFold(w, "now") })
	if len(words) == 0 {
		words = []string{""}
	}
	switch verb := Verb(strings.ToLower(words[0])); {
	case verb == Retire || verb == Accept:
		return Command{Verb: verb, Claims: words[1:], Text: rest}
	case len(words) == 1 && slices.Contains([]Verb{Stop, Continue, Verify, Help}, verb):
		return Command{Verb: verb, Text: rest}
	case len(strings.Fields(text)) < 2:
		return Command{Verb: Help}
	}
	return Command{Verb: Guide, Text: strings.TrimSpace(text)}
}
