package export

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/pawl/pawl/internal/plain"
)

// agentsFile is the one file of which only a section is Pawl's.
const agentsFile = "AGENTS.md"

// A file is what is to be written, before its stamp.
type file struct{ path, text string }

// A stamp ends each text with its digest, which is how a later export knows that nobody has edited it.
var stamp = regexp.MustCompile(`(?m)^(?:<!--|#) End of pawl export (\w+)\b[^\r\n]*(\r?\n|\z)`)

const sectionStart = "<!-- Start of pawl export -->"

func digest(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(plain.Newlines(text))))[:12]
}

func stamped(name, text string) string {
	if path.Ext(name) == ".sh" {
		return text + "# End of pawl export " + digest(text) + "\n"
	}
	return text + "<!-- End of pawl export " + digest(text) + " -->\n"
}

// untouched reports whether a text is as an export left it, apart from its line endings.
func untouched(text string) bool {
	at := stamp.FindStringSubmatchIndex(text)
	return at != nil && at[1] == len(text) && text[at[2]:at[3]] == digest(text[:at[0]])
}

// over returns the file's content given the old one, and whether that loses something which a person wrote.
func (f file) over(old string) (content string, loses bool, err error) {
	if f.path != agentsFile {
		return stamped(f.path, f.text), old != "" && !untouched(old), nil
	}
	if !utf8.ValidString(old) || strings.ContainsRune(old, 0) {
		return "", false, errors.New("it is not UTF-8 text; save it as that")
	}
	newline := "\n"
	if strings.Contains(old, "\r\n") {
		newline = "\r\n"
	}
	section := strings.ReplaceAll(stamped(f.path, sectionStart+"\n"+f.text), "\n", newline)
	start, ends := strings.Index(old, sectionStart), stamp.FindAllStringIndex(old, -1)
	switch {
	case start < 0 && len(ends) == 0:
		for old != "" && !strings.HasSuffix(old, newline+newline) {
			old += newline
		}
		return old + section, false, nil
	case strings.Count(old, sectionStart) != 1 || len(ends) != 1 || ends[0][0] < start:
		return "", false, errors.New(`it must have one "Start of pawl export" line and then one "End of pawl export" line, or neither; remove what is left of the section`)
	}
	end := ends[0][1]
	return old[:start] + section + old[end:], !untouched(old[start:end]), nil
}
