package plain

import (
	"regexp"
	"strings"
)

// joiner has no width. Inside a word that GitHub acts on, it stops the action and leaves the look.
const joiner = "\u2060"

var (
	// Each pattern's first group is what the joiner follows.
	reference = regexp.MustCompile(`(?i)(@)\w|(#)\d|\b(gh)-\d|(:)//|\b(www)\.`)
	closing   = regexp.MustCompile(`(?i)\b(c)los(?:e[sd]?):?\s*(?:[\w./-]*#\d|gh-\d|https?:)|\b(f)ix(?:e[sd])?:?\s*(?:[\w./-]*#\d|gh-\d|https?:)|\b(r)esolve[sd]?:?\s*(?:[\w./-]*#\d|gh-\d|https?:)`)
	directive = regexp.MustCompile(`(?im)(\[)(?:skip[ -](?:ci|actions)|(?:ci|actions)[ -]skip|no[ -]ci)\]|^\s*(?:[a-z-]+-by|on-behalf-of|skip-checks|pawl-[a-z]+)() *:`)
	command   = regexp.MustCompile(`(?m)^\s*(:):|(#)#\[`)
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&$]|(?m)^(?:[#=+:-]|\\d+[.)])")
	indent    = regexp.MustCompile(`(?m)^[ \t]+`)
)

// defuse puts a joiner after the group that took part in each match.
func defuse(pattern *regexp.Regexp, s string) string {
	var out strings.Builder
	for {
		match := pattern.FindStringSubmatchIndex(s)
		if match == nil {
			return out.String() + s
		}
		end := 0
		for i := 3; i < len(match); i += 2 {
			end = max(end, match[i])
		}
		out.WriteString(s[:end] + joiner)
		s = s[end:]
	}
}

// Markdown returns s as prose in which no markup, mention, link or reference takes effect.
func Markdown(s string) string {
	s = indent.ReplaceAllString(strings.TrimSpace(Visible(s)), "")
	return markup.ReplaceAllStringFunc(defuse(reference, s), func(m string) string {
		if m == "<" { // GitHub would read an escaped "<!--" as text too, but other tools search bodies for markers.
			return "&lt;"
		}
		return m[:len(m)-1] + `\` + m[len(m)-1:]
	})
}

// Title returns s as one line for the title of an issue or pull request, which a squash merge puts in a commit.
func Title(s string) string { return Commit(Line(s)) }

// Fence returns s as a Markdown code block that it cannot break out of.
func Fence(language, s string) string {
	s = strings.TrimRight(defuse(closing, Visible(s)), "\n")
	longest, run := 2, 0
	for _, r := range s {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + s + "\n" + fence
}

// Commit returns s as a commit message that closes no issue, mentions nobody, credits nobody and skips no CI.
func Commit(s string) string {
	return defuse(directive, defuse(reference, strings.TrimSpace(Visible(s))))
}

// Log returns s for a terminal or a workflow log, where it can neither move the cursor nor give a command.
func Log(s string) string { return defuse(command, Visible(s)) }
