package role

import (
	"fmt"
	"strings"
)

// Standing returns the part of the role's prompt that no goal changes: all that comes before the spec.
func (b Brief) Standing() (string, error) {
	text, _, err := b.cutAt("spec")
	return text, err
}

// Contract returns the shape of the role's answer: what its standing prompt says after asking for one.
func (b Brief) Contract() (string, error) {
	b.Addition, b.Guidelines = "", nil
	standing, err := b.Standing()
	if err != nil {
		return "", err
	}
	before, length, err := b.cutAt("answer")
	return strings.TrimSpace(standing[min(len(before)+length, len(standing)):]), err
}

// cutAt returns the prompt up to one of the shared templates, and the length of that template's own text.
func (b Brief) cutAt(name string) (before string, length int, err error) {
	var part strings.Builder
	if err := templates().ExecuteTemplate(&part, name, b); err != nil {
		return "", 0, err
	}
	prompt, err := b.Prompt()
	if err != nil {
		return "", 0, err
	}
	text := strings.TrimSpace(part.String())
	before, _, found := strings.Cut(prompt, text)
	if !found {
		return "", 0, fmt.Errorf("the %s's prompt does not use the template %q", b.Role, name)
	}
	return before, len(text), nil
}
