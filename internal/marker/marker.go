// Package marker puts a key inside each thing that Pawl writes on GitHub, so that the thing is its own receipt.
//
// Anyone can type a marker. One counts only if Pawl is also the author.
package marker

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/plain"
)

// A Mark is what a marker says.
type Mark struct {
	Key    string
	Digest string // of the text that Pawl wrote
	Edited bool   // the text is no longer that
}

// Digest identifies a text, whatever GitHub or a browser does to its line endings and outer spaces.
func Digest(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.TrimSpace(plain.Newlines(text)))))[:12]
}

// Key names a thing across all of a repository's goals.
func Key(goal, name string) string { return goal + "/" + name }

// Nth names one comment of a series.
func Nth(series string, n int) string { return fmt.Sprintf("%s-%d", series, n) }

// Stamp returns text under a marker. key has letters, digits, hyphens and slashes.
func Stamp(key, text string) string {
	return fmt.Sprintf("<!-- pawl %s %s -->\n%s", key, Digest(text), text)
}

// Only the first line can be a marker, and that line is always Pawl's own words.
var pattern = regexp.MustCompile(`\A<!-- pawl ([\w/-]+) ([0-9a-f]{12}) -->`)

// Read returns the marker of a body, if it has one.
func Read(body string) (Mark, bool) {
	m := pattern.FindStringSubmatch(body)
	if m == nil {
		return Mark{}, false
	}
	return Mark{Key: m[1], Digest: m[2], Edited: Digest(body[len(m[0]):]) != m[2]}, true
}

// Find reports whether a body is the one with the given key, and Pawl's own.
func Find(ctx context.Context, client *github.Client, key, body string, author github.User) (Mark, bool, error) {
	mark, ok := Read(body)
	if !ok || mark.Key != key {
		return mark, false, nil
	}
	self, err := client.IsSelf(ctx, author)
	return mark, self, err
}
