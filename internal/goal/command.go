package goal

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Verb is what a writer tells Pawl to do.
type Verb string

// The verbs. Guide is also any text that starts with no verb. Unclear does nothing but get its note as a reply.
const (
	Stop     Verb = "stop"
	Continue Verb = "continue"
	Retire   Verb = "retire"
	Accept   Verb = "accept"
	Verify   Verb = "verify"
	Help     Verb = "help"
	Guide    Verb = "guide"
	Unclear  Verb = "unclear"
)

// A Command is one thing that a writer has said to a goal.
type Command struct {
	ID     int64 // of the comment; a command is obeyed once
	By     string
	Where  int // the issue or pull request to reply on; 0 for none
	Verb   Verb
	Claims []string // for Retire and Accept
	Text   string   // for Guide; for another verb, the lines after its own
	Note   string   // for the reply: what was not taken as it may have been meant, and how to say that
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

var (
	guideWord = regexp.MustCompile(`(?i)^guide(?:[:,\s\pZ]|$)`)
	shortcode = regexp.MustCompile(`:[a-z0-9_+-]+:`) // of an emoji

	courtesies = strings.Fields("please pls now thanks thx ok okay")
	// fillers say nothing about the product, so they cannot make guidance of a verb.
	fillers = append(strings.Fields("a again all and at away everything for goal here immediately issue it me moment on once pawl right run running thank that the this today with work working you"), courtesies...)
)

// ParseCommand reads what follows "/pawl". Words that could be a command or guidance spend nothing: "stop using jQuery" stops,
// "continue to support v1" does nothing, and the reply says how to say either. A lone word that is no verb gets help.
func ParseCommand(text string) Command {
	text = strings.TrimSpace(text)
	first, rest, _ := strings.Cut(text, "\n")
	if rest = strings.TrimSpace(rest); len(words(rest)) == 0 {
		rest = ""
	}
	var verb Verb
	said := except(courtesies, words(first))
	if len(said) > 0 {
		verb = Verb(said[0])
	}
	switch {
	case verb == Guide:
		if guidance := strings.TrimSpace(text[len(guideWord.FindString(text)):]); guidance != "" {
			return Command{Verb: Guide, Text: guidance}
		}
		return Command{Verb: Help}
	case verb == Retire || verb == Accept:
		names := strings.FieldsFunc(strings.TrimRight(first, ".! "), func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == '`' })
		names = slices.DeleteFunc(names, func(name string) bool { return len(except(courtesies, words(name))) == 0 })
		return Command{Verb: verb, Claims: names[min(1, len(names)):], Text: rest}
	case !slices.Contains([]Verb{Stop, Continue, Verify, Help}, verb):
		if len(strings.Fields(text)) < 2 || len(except(fillers, words(text))) < 2 {
			return Command{Verb: Help}
		}
		return Command{Verb: Guide, Text: text}
	case len(except(fillers, said[1:])) == 0:
		return Command{Verb: verb, Text: rest}
	case verb == Stop:
		return Command{Verb: Stop, Note: "If that was guidance, say it again after /pawl guide, and then comment /pawl continue."}
	}
	return Command{Verb: Unclear, Note: fmt.Sprintf("Nothing was done: that could be a command or guidance. Comment /pawl %s with nothing after it, or say it again after /pawl guide.", verb)}
}

// words returns a text's words in lower case, without punctuation or emoji.
func words(text string) []string {
	return strings.FieldsFunc(shortcode.ReplaceAllString(strings.ToLower(text), " "), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func except(unwanted, words []string) []string {
	return slices.DeleteFunc(words, func(w string) bool { return slices.Contains(unwanted, w) })
}
