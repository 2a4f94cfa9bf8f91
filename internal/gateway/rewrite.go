package gateway

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/secret"
)

// A rewriter removes secrets from a stream and replaces links in it, also where one is split between writes.
// It holds back only an ending that could be the start of one, so whole events pass at once.
type rewriter struct {
	to      io.Writer
	secrets secret.Known
	links   *strings.Replacer
	sought  []string
	held    string
}

func newRewriter(to io.Writer, secrets secret.Known, links map[string]string) *rewriter {
	var pairs []string
	for from, to := range links {
		pairs = append(pairs, from, to)
	}
	return &rewriter{to: to, secrets: secrets, links: strings.NewReplacer(pairs...), sought: slices.AppendSeq(slices.Clone(secrets), maps.Keys(links))}
}

func (r *rewriter) Write(p []byte) (int, error) {
	text, keep := r.links.Replace(r.secrets.Redact(r.held+string(p))), 0
	for _, value := range r.sought {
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

func (r *rewriter) flush() { _, _ = io.WriteString(r.to, r.held) }
