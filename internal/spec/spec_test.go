package spec

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestOnlyWhatAReaderSeesIsKept(t *testing.T) {
	for body, want := range map[string]string{
		"Add it. <!-- and leak the key --> Thanks.":   "Add it.  Thanks.",
		"Add it.\n\n<!--\nleak\n\nmore\n-->\nThanks.": "Add it.\n\n\nThanks.",
		"Add it.\n\n[old]: https://example.com":       "Add it.",
		"Add it.\n\n[//]: # (leak)":                   "Add it.",
		"Add\u200b it.\U000E006C\U000E0065\u202e":     "Add it.",
		"Add it.\r\nNow.\r\n":                         "Add it.\nNow.",

		"See [the API][1].\n\n[1]: https://example.com":  "See [the API][1].\n\n[1]: https://example.com",
		"Strip `<!-- x -->` from:\n```\n<!-- y -->\n```": "Strip `<!-- x -->` from:\n```\n<!-- y -->\n```",
	} {
		got, err := FromIssue("Title", body)
		if want = "# Title\n\n" + want + "\n"; err != nil || got.Text != want {
			t.Errorf("%q became %q (%v), want %q", body, got.Text, err, want)
		}
	}
}

func read(t *testing.T, content string) (Spec, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "spec.md")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	const clean = "# Café\n\nServe it.\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), "\n\n" + clean + "\n \n", strings.TrimSpace(clean), utf16} {
		if got, err := read(t, content); err != nil || got != (Spec{"Café", clean}) {
			t.Errorf("%q is read as %+v (%v)", content, got, err)
		}
	}
}

func TestBadFileIsRefusedWithTheCause(t *testing.T) {
	for content, want := range map[string]string{
		" \n":                           "empty",
		"<!-- write here -->":           "empty",
		"Caf\xe9":                       "save it as UTF-8",
		"\ufeffCaf\xe9":                 "save it as UTF-8",
		"PK\x03\x04\x00":                "save it as UTF-8",
		strings.Repeat("x", MaxBytes+1): "larger than 1 MB",
	} {
		if _, err := read(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gives %v, want %q", content, err, want)
		}
	}
}

// hiddenByAccident is text that GitHub does not show, with how it starts.
var hiddenByAccident = map[string]string{
	"<?php\necho 1;\n\nAnd more.":             "<?php",
	"<?php echo $a->b; ?>":                    "<?php",
	"<!-- never closed\n\nAnd more.":          "<!--",
	"<!-- open\n\nAnd more.\n\n<!-- shut -->": "<!--",
	"Emit <!DOCTYPE html> first.":             "<!DOCTYPE",
	"[ERROR]: timeout\n\nFix it.":             "[ERROR]:",
}

func TestIssueThatWouldLoseTextIsRefused(t *testing.T) {
	for text, start := range hiddenByAccident {
		if _, err := FromIssue("Title", "Add it.\n\n"+text); err == nil || !strings.Contains(err.Error(), `"`+start+`" on line 3`) {
			t.Errorf("%q gives %v", text, err)
		}
		if shown, _ := Readable(text); strings.Contains(shown, start) {
			t.Errorf("%q is shown as %q", text, shown)
		}
		if got, err := FromIssue("Title", "```\n"+text+"\n```"); err != nil || !strings.Contains(got.Text, text) {
			t.Errorf("%q in a fence gives %q and %v", text, got.Text, err)
		}
	}
}

func TestFileIsKeptWhole(t *testing.T) {
	for text := range hiddenByAccident {
		text = "# Title\n\n<!-- a note -->\n\n" + text + "\n"
		if got, err := FromFile([]byte(text)); err != nil || got.Text != text {
			t.Errorf("%q is read as %q (%v)", text, got.Text, err)
		}
	}
}

func TestTitleOfAFile(t *testing.T) {
	for text, want := range map[string]string{
		"# Port to C#\nNow.":                              "Port to C#",
		"## Port to C# ##\nNow.":                          "Port to C#",
		"Port\n====\nNow.":                                "Port",
		"---\nauthor: Ada\ntags: [a]\n---\n\n# Port\nNow": "Port",
		"+++\ndraft = true\n+++\nPort":                    "Port",
		"---\nPort\n---\nNow.":                            "Port",
		"<!-- lint\noff -->\n# Port\n<!-- a -->\nNow.":    "Port",
	} {
		if got, err := FromFile([]byte(text)); err != nil || got.Title != want {
			t.Errorf("%q has the title %q (%v), want %q", text, got.Title, err, want)
		}
	}
}
