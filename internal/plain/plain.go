// Package plain keeps text from users and models as text, wherever Pawl writes it.
package plain

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads a file as people save it: UTF-8, or UTF-16 with a byte order mark, and any line ending.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(xunicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(decoded) || strings.ContainsRune(string(decoded), 0) {
		return "", fmt.Errorf("it is not UTF-8 text; save it as UTF-8")
	}
	return Newlines(string(decoded)), nil
}

// Newlines turns every line ending into "\n".
func Newlines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

var terminalEscape = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\))`)

// Visible drops what a reader cannot see: terminal escapes, control characters, and characters that hide or reorder text.
// The two joiners stay, since some scripts and emoji are spelt with them.
func Visible(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || r == '\u200c' || r == '\u200d':
			return r
		case unicode.In(r, unicode.Cc, unicode.Cf) || r >= 0xe0000 && r <= 0xe0fff:
			return -1
		}
		return r
	}, terminalEscape.ReplaceAllString(Newlines(s), ""))
}

// Line makes s one visible line.
func Line(s string) string { return strings.Join(strings.Fields(Visible(s)), " ") }

// Clip is the [Head] of a [Line].
func Clip(s string, n int) string { return Head(Line(s), n) }

// Head returns at most n bytes from the start of s, cut between characters and marked if cut.
func Head(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return strings.ToValidUTF8(s[:max(0, n-len(ellipsis))], "") + ellipsis
}

// Tail is Head for the end of s.
func Tail(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return ellipsis + strings.ToValidUTF8(s[len(s)-max(0, n-len(ellipsis)):], "")
}

const ellipsis = "…"

// Some lists the first few of some names on one line, and counts the rest.
func Some(names []string) string {
	const few = 10
	var shown []string
	for _, name := range names[:min(len(names), few)] {
		shown = append(shown, Clip(name, 200))
	}
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-few)
	}
	return strings.Join(shown, ", ")
}
