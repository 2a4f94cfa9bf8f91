package render

import (
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/plain"
)

// A Page is a goal with all that is needed to show it on GitHub.
type Page struct {
	*goal.Goal
	Probes   map[string]string // admitted probes by claim id
	Spec     string
	Setup    string
	Repo     string // its URL
	Ledger   string // the URL of the ledger's root, ending in a slash
	Folder   string // the goal's folder, from the ledger's root
	Evidence string // the latest evidence file, likewise; empty before the first loop ends
}

// Whole returns the URL of the fullest account that the ledger has.
func (p Page) Whole() string {
	if p.Evidence != "" {
		return p.Ledger + p.Evidence
	}
	return p.Ledger + p.Folder
}

// name is how a sentence refers to the goal.
func (p Page) name() string {
	if p.Issue == 0 {
		return inline(p.Source)
	}
	return fmt.Sprint("#", p.Issue)
}

func (p Page) folder() string { return p.Ledger + p.Folder }

// maxBody is safe for every body on GitHub, some of whose limits count bytes and some characters.
const maxBody = 60_000

// A body is Markdown in blocks. It is cut between blocks, so that a cut never leaves a fence open.
type body struct {
	text strings.Builder
	cut  bool
}

// add appends a block, if it and all before it fit.
func (b *body) add(format string, args ...any) { b.line("\n"+format, args...) }

// line appends a line to the last block.
func (b *body) line(format string, args ...any) {
	const reserved = 1000 // for the marker, and the note of a cut
	line := fmt.Sprintf(format, args...) + "\n"
	if b.cut = b.cut || b.text.Len()+len(line) > maxBody-reserved; !b.cut {
		b.text.WriteString(line)
	}
}

// end returns the text, with a link to the whole if it was cut.
func (b *body) end(whole string) string {
	if b.cut {
		fmt.Fprintf(&b.text, "\n*This is cut to fit. [The ledger has the whole](%s).*\n", whole)
	}
	return strings.TrimLeft(b.text.String(), "\n")
}

// inline is someone's text on one line, safe in a table cell or a list item.
func inline(s string) string { return plain.Markdown(plain.Clip(s, 2000)) }

// prose is someone's text as paragraphs.
func prose(s string) string { return plain.Markdown(plain.Head(s, 8000)) }

// code is a script or its output as a code block.
func code(language, s string) string { return plain.Fence(language, plain.Head(s, 6000)) }

// folded hides a block behind a caption of Pawl's own.
func folded(caption, block string) string {
	return "<details><summary>" + caption + "</summary>\n\n" + block + "\n\n</details>"
}

var icons = map[goal.Status]string{
	goal.Verified: "✅", goal.Regressed: "🔻", goal.Gap: "❌", goal.Parked: "⏸️", goal.Untested: "⬜", goal.Retired: "➖",
}

// claimLine is a claim as an item of a list.
func claimLine(c goal.Claim) string {
	return fmt.Sprintf("- %s `%s`, %s: %s", icons[c.Status], c.ID, standing(c), inline(c.Text))
}

// claimTable lists claims with the issues that own them.
func (p Page) claimTable(b *body, claims []goal.Claim) {
	if len(claims) == 0 {
		return
	}
	b.add("| Status | Claim | Issue |\n|---|---|---|")
	for _, c := range claims {
		issue := ""
		if n := p.IssueOf(c); n != p.Issue {
			issue = fmt.Sprint("#", n)
		}
		b.line("| %s %s | `%s`: %s | %s |", icons[c.Status], standing(c), c.ID, inline(c.Text), issue)
	}
}

// Title is someone's text as the title of an issue or a pull request.
func Title(s string) string { return plain.Head(plain.Title(s), 250) }
