package plain

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/pawl/pawl/internal/testtool"
)

// hostile makes text out of the pieces that mean something to GitHub, git, a terminal or a runner.
var hostile = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"@", "team", "#", "12", "GH-", "Fixes", "closes:", " ", "    ", "\t", "\n", "\r", "\n\n", "`", "```", "~~~", "*", "_", "[", "]", "(", ")", "!", "<", ">", "<!--", "-->",
	"&#64;", "\\", "|", "-", "=", "+", "1.", "https://", "www.", "example.com", ":", "::", "##[", "\x1b[2J", "\u200b", "\u202e", "é", "\xff",
	"[skip ci]", "Co-authored-by", "$",
}), 0, 25), func(pieces []string) string { return strings.Join(pieces, "") })

func toHTML(t rapid.TB, markdown string) string {
	var out bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe())).Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var (
	tag    = regexp.MustCompile(`<[^>]*>`)
	acts   = regexp.MustCompile(`(?i)@\w|#\d|\bgh-\d|://`)
	closes = regexp.MustCompile(`(?i)\b(fixes|closes):?\s*#\d`)
)

func TestMarkdownStaysText(t *testing.T) {
	testtool.Check(t, func(t *rapid.T) { staysText(t, hostile.Draw(t, "text")) })
}

func staysText(t rapid.TB, text string) {
	page := toHTML(t, Markdown(text))
	for _, found := range tag.FindAllString(page, -1) {
		if found != "<p>" && found != "</p>" && found != "<br>" {
			t.Fatalf("%q became %q", text, page)
		}
	}
	shown := html.UnescapeString(tag.ReplaceAllString(page, ""))
	if acts.MatchString(shown) {
		t.Fatalf("%q is shown as %q, which GitHub would act on", text, shown)
	}
	if Line(shown) != Line(text) {
		t.Fatalf("%q is shown as %q", text, shown)
	}
}

func TestFenceCannotBeLeft(t *testing.T) {
	testtool.Check(t, func(t *rapid.T) { staysFenced(t, hostile.Draw(t, "text")) })
}

func staysFenced(t rapid.TB, text string) {
	fenced := Fence("text", text)
	page := toHTML(t, fenced+"\n\nafter")
	if len(tag.FindAllString(page, -1)) != 6 || !strings.HasSuffix(page, "</code></pre>\n<p>after</p>\n") || closes.MatchString(fenced) {
		t.Fatalf("%q became %q", fenced, page)
	}
}

var (
	inCommit = regexp.MustCompile(`(?im)\[skip ci\]|^\s*co-authored-by *:`)
	inLog    = regexp.MustCompile(`(?m)^\s*::|##\[|[\x1b\r]`)
)

func TestCommitAndLogGiveNoOrders(t *testing.T) {
	testtool.Check(t, func(t *rapid.T) { givesNoOrders(t, hostile.Draw(t, "text")) })
}

func givesNoOrders(t rapid.TB, text string) {
	if got := Commit(text); acts.MatchString(got) || inCommit.MatchString(got) {
		t.Fatalf("the commit message is %q", got)
	}
	if got := Log(text); inLog.MatchString(got) {
		t.Fatalf("the log has %q", got)
	}
}

func TestCutsKeepCharactersWhole(t *testing.T) {
	testtool.Check(t, func(t *rapid.T) {
		text, n := rapid.String().Draw(t, "text"), rapid.IntRange(3, 40).Draw(t, "n")
		for _, got := range []string{Head(text, n), Tail(text, n)} {
			if len(got) > n || !utf8.ValidString(got) || len(text) <= n && got != text {
				t.Fatalf("%q cut to %d is %q", text, n, got)
			}
		}
	})
}

func TestBufferKeepsBothEnds(t *testing.T) {
	b := NewBuffer(8)
	for _, piece := range strings.Fields("abc def ghijklmnopqrstuv wx yz") {
		_, _ = b.Write([]byte(piece))
	}
	if got, want := b.String(), "abcd\n[18 bytes left out]\nwxyz"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzCleaner holds the same promises for any bytes.
func FuzzCleaner(f *testing.F) {
	for _, seed := range []string{"@a #1 GH-2 https://a.test", "1. a\n===\n| a |\n|-|", "```\nFixes #1", "::a\n##[b]\x1b[2J\xff", "[skip ci]\nCo-authored-by: a", "<!-- &#64;a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		staysText(t, text)
		staysFenced(t, text)
		givesNoOrders(t, text)
	})
}
