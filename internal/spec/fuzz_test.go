package spec

import (
	"bytes"
	"strings"
	"testing"

	"github.com/yuin/goldmark"

	"github.com/pawl/pawl/internal/plain"
)

// FuzzReadable holds that nothing is added to a text, and that a comment before it never comes through.
func FuzzReadable(f *testing.F) {
	for _, seed := range []string{"a <!-- b --> c", "`<!-- a -->`", "> <!--\n> a\n> -->\n", "[a]: b 'c'\n\n[a]\n\n[d]: e", "<?x\n\ny?>", "- <!A\n\tb>", "\u202e\x1b[2J\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, _ := Readable(text)
		rest := plain.Visible(text)
		for _, r := range got {
			var found bool
			if _, rest, found = strings.Cut(rest, string(r)); !found {
				t.Fatalf("%q became %q", text, got)
			}
		}
		if !strings.ContainsAny(text, "<[") && got != strings.TrimSpace(plain.Visible(text)) {
			t.Errorf("%q lost text, and became %q", text, got)
		}
		if after, _ := Readable("<!-- unseen -->\n\n" + text); after != got {
			t.Errorf("%q became %q, but after a comment %q", text, got, after)
		}
	})
}

func TestOnlyTheDefinitionThatALinkUsesIsKept(t *testing.T) {
	const text = "See [a].\n\n[a]: first\n[A]: second 'unseen'"
	var page bytes.Buffer
	if err := goldmark.Convert([]byte(text), &page); err != nil || strings.Contains(page.String(), "unseen") {
		t.Fatalf("the control failed: %s, %v", &page, err)
	}
	if got, _ := Readable(text); got != "See [a].\n\n[a]: first" {
		t.Errorf("got %q", got)
	}
}
