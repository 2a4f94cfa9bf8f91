package marker

import (
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/plain"
)

// FuzzMarker holds that no text changes the marker above it, that a browser's saving is no edit, and that a person's is.
func FuzzMarker(f *testing.F) {
	for _, seed := range []string{"", " a\r\nb\r", Stamp("other/key", "text"), "-->\n<!--"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		body, want := Stamp("7/status", text), Mark{Key: "7/status", Digest: Digest(text)}
		saved := strings.ReplaceAll(strings.TrimSpace(plain.Newlines(body)), "\n", "\r\n")
		for _, same := range []string{body, saved} {
			if got, ok := Read(same); !ok || got != want {
				t.Errorf("%q reads as %+v", same, got)
			}
		}
		if got, _ := Read(body + "edit"); !got.Edited {
			t.Errorf("an edit of %q is not seen", body)
		}
		if got, ok := Read("> " + body); ok {
			t.Errorf("a quotation reads as %+v", got)
		}
	})
}
