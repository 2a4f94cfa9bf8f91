package model

import (
	"encoding/json"
	"strings"
)

// content is a message's body. Every wire allows a string or a list of blocks.
type content []block

type block struct {
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	Content content `json:"content"` // of a tool's result
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	var parts []string
	for _, b := range c {
		if b.Text != "" {
			parts = append(parts, b.Text)
		}
	}
	return strings.Join(parts, "\n")
}

// hear adds a message's text to the request, by who said it.
func (r *Request) hear(role string, c content) {
	switch role {
	case "user":
		r.Prompt = content{{Text: r.Prompt}, {Text: c.text()}}.text()
	case "system", "developer":
		r.System = content{{Text: r.System}, {Text: c.text()}}.text()
	case "tool":
		r.Results = append(r.Results, c.text())
	}
}
