package secret

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
)

// Text is searched in windows, so memory does not grow with its size. A secret no longer than overlap lies whole in one of them.
const (
	stride  = 1 << 20
	overlap = 256 << 10
)

// A Finding is a credential in a text.
type Finding struct{ Kind, Value string }

// Find returns the credentials in a text, each once, with Pawl's own first.
func (k Known) Find(text io.Reader) ([]Finding, error) {
	rules, err := loadRules()
	if err != nil {
		return nil, err
	}
	var own, others []Finding
	seen := map[string]bool{}
	add := func(to *[]Finding, kind, value string) {
		if !seen[value] {
			value = strings.Clone(value) // It must not keep its window alive.
			seen[value], *to = true, append(*to, Finding{kind, value})
		}
	}
	err = windows(text, func(window string) {
		for _, value := range k {
			if strings.Contains(window, value) {
				add(&own, "one of Pawl's own credentials", value)
			}
		}
		for _, finding := range rules.find(window) {
			add(&others, "a secret ("+finding.RuleID+")", finding.Secret)
		}
	})
	return append(own, others...), err
}

// Strike removes from each of the lists the findings that an older text holds too.
func Strike(older io.Reader, lists ...*[]Finding) error {
	return windows(older, func(window string) {
		for _, list := range lists {
			*list = slices.DeleteFunc(*list, func(f Finding) bool { return strings.Contains(window, f.Value) })
		}
	})
}

func windows(text io.Reader, visit func(window string)) error {
	var window bytes.Buffer
	for {
		n, err := io.CopyN(&window, text, stride)
		if n > 0 {
			visit(window.String())
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		window.Next(window.Len() - overlap)
	}
}
