// Package spec turns what a person wrote into the text that the roles are given.
package spec

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gosimple/slug"

	"github.com/pawl/pawl/internal/plain"
)

// MaxBytes is the size of the largest spec.
const MaxBytes = 1 << 20

// A Spec is a goal's text as its approver saw it: an issue as GitHub renders it, a file as it is written.
type Spec struct {
	Title string
	Text  string
}

// Digest identifies the text.
func (s Spec) Digest() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s.Text)))[:20] }

// FromIssue makes a spec of an issue's title and body.
func FromIssue(title, body string) (Spec, error) {
	body, err := Readable(body)
	if err != nil {
		return Spec{}, err
	}
	if title = plain.Line(title); body == "" {
		return Spec{}, errors.New("its description is empty; write there what should be built or fixed")
	}
	return Spec{Title: title, Text: "# " + title + "\n\n" + body + "\n"}, nil
}

// Read makes a spec of a file.
func Read(path string) (Spec, error) {
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return Spec{}, errors.New("there is no such file; give the path from the folder that you are in")
	}
	if err != nil {
		return Spec{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return Spec{}, fmt.Errorf("%w; name a text file", err)
	}
	return FromFile(data)
}

// FromFile makes a spec of a file's content, which is nil if there is no such file.
func FromFile(data []byte) (Spec, error) {
	if data == nil {
		return Spec{}, errors.New("there is no such file; give its path from the repository's root")
	}
	if len(data) > MaxBytes {
		return Spec{}, errors.New("it is larger than 1 MB; shorten it, or split it into several goals")
	}
	text, err := plain.Decode(data)
	if err != nil {
		return Spec{}, err
	}
	if text = strings.TrimSpace(plain.Visible(text)); withoutPrefix(comments, text) == "" {
		return Spec{}, errors.New("it is empty; write there what should be built or fixed")
	}
	return Spec{Title: title(text), Text: text + "\n"}, nil
}

var (
	frontMatter = regexp.MustCompile(`^(?:---|\+\+\+)[ \t]*\n(?:#.*\n|\n)*[\w-]+ *[:=](?s:.*?)\n(?:---|\+\+\+|\.\.\.)[ \t]*\n`)
	comments    = regexp.MustCompile(`^(?:\s*<!--(?s:.*?)-->)*`)
	worded      = regexp.MustCompile(`.*[\pL\pN].*`)
	heading     = regexp.MustCompile(`^#+ ?| #+$`)
)

func withoutPrefix(prefix *regexp.Regexp, text string) string {
	return text[len(prefix.FindString(text)):]
}

// title returns a file's first line of words, after any front matter and comments.
func title(text string) string {
	line := cmp.Or(worded.FindString(withoutPrefix(comments, withoutPrefix(frontMatter, text))), text)
	return plain.Head(heading.ReplaceAllString(plain.Line(line), ""), 200)
}

// ID returns the id of the local goal whose spec is the file at path.
func ID(path string) (string, error) {
	name := filepath.Base(path)
	id := slug.Make(strings.TrimSuffix(name, filepath.Ext(name)))
	if id == "" || len(id) > 100 {
		return "", errors.New("its name gives the goal's id; rename it to 1 to 100 letters or digits")
	}
	return id, nil
}
