package gateway

import (
	"io"
	"strings"

	"github.com/pawl/pawl/internal/secret"
)

// A redactor removes secrets from a stream, also where one is split between writes.
// It holds back only an ending that could be the start of one, so whole events pass at once.
type redactor struct {
	to      io.Writer
	secrets secret.Known
	held    string
}

func (r *redactor) Write(p []byte) (int, error) {
	text, keep := r.secrets.Redact(r.held+string(p)), 0
	for _, value := range r.secrets {
		for n := min(len(value)-1, len(text)); n > keep; n-- {
			if strings.HasSuffix(text, value[:n]) {
				keep = n
			}
		}
	}
	r.held = text[len(text)-keep:]
	_, err := io.WriteString(r.to, text[:len(text)-keep])
	return len(p), err
}

func (r *redactor) flush() { _, _ = io.WriteString(r.to, r.held) }
