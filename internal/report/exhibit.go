package report

import (
	"encoding/base64"
	"html/template"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/render"
)

// An exhibit is one of the ledger's files on the page. It has an image, a text, or the reason for neither.
type exhibit struct {
	Label, Path  string
	Open         bool
	Image        template.URL
	Text, Absent string
}

// exhibit returns nil for the path "".
func (a *archive) exhibit(label, file string, open bool) *exhibit {
	if file == "" {
		return nil
	}
	e := &exhibit{Label: label, Path: file, Open: open}
	content, chosen := a.contents[file]
	_, exists := a.sizes[file]
	switch kind := http.DetectContentType([]byte(content[:min(len(content), 512)])); {
	case !exists:
		e.Absent = "missing from the ledger"
	case !chosen:
		e.Absent = "left out to keep this page small"
	case render.IsImage(file) && strings.HasPrefix(kind, "image/"):
		e.Image = template.URL("data:" + kind + ";base64," + base64.StdEncoding.EncodeToString([]byte(content)))
	case strings.Contains(file, "/captures/") && (!utf8.ValidString(content) || strings.ContainsRune(content, 0)):
		e.Absent = "neither text nor an image"
	case len(content) > maxFile:
		e.Text = plain.Head(content, maxFile/2) + "\n\n[The middle is left out. The ledger has the whole.]\n\n" + plain.Tail(content, maxFile/2)
	default:
		e.Text = content
	}
	return e
}
