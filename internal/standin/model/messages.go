package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

type messagesRequest struct {
	Model     string  `json:"model"`
	MaxTokens int     `json:"max_tokens"`
	Stream    bool    `json:"stream"`
	System    content `json:"system"`
	Messages  []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
	Tools []struct {
		Name   string `json:"name"`
		Schema *struct {
			Type string `json:"type"`
		} `json:"input_schema"`
	} `json:"tools"`
}

func readMessages(header http.Header, body []byte) (x exchange, err error) {
	var r messagesRequest
	if err := json.Unmarshal(body, &r); err != nil {
		return x, err
	}
	x.Model, x.System, x.stream, x.render = r.Model, r.System.text(), r.Stream, r.render
	for _, m := range r.Messages {
		x.hear(m.Role, m.Content)
		for _, b := range m.Content {
			if b.Type == "tool_result" {
				x.hear("tool", b.Content)
			}
		}
	}
	for i, tool := range r.Tools {
		if tool.Schema != nil && tool.Schema.Type != "object" {
			return x, fmt.Errorf("tools.%d.input_schema.type: Input should be 'object'", i)
		}
		x.Tools = append(x.Tools, tool.Name)
	}
	switch {
	case header.Get("Anthropic-Version") == "":
		return x, errors.New("anthropic-version: header is required")
	case r.Model == "" || r.MaxTokens < 1 || len(r.Messages) == 0:
		return x, errors.New("model, max_tokens and messages are required")
	}
	return x, nil
}

func (r messagesRequest) render(id string, t turn, u Usage) (object, []object) {
	whole, start := object{"type": "text", "text": t.text}, object{"type": "text", "text": ""}
	delta, stop := object{"type": "text_delta", "text": t.text}, "end_turn"
	if t.call != nil {
		use := func(input string) object {
			return object{"type": "tool_use", "id": "toolu_" + id, "name": t.call.Name, "input": json.RawMessage(input)}
		}
		whole, start = use(t.call.Input), use("{}")
		delta, stop = object{"type": "input_json_delta", "partial_json": t.call.Input}, "tool_use"
	}
	message := func(blocks []object, stop *string, output int64) object {
		return object{
			"id": "msg_" + id, "type": "message", "role": "assistant", "model": r.Model, "content": blocks, "stop_reason": stop, "stop_sequence": nil,
			"usage": object{"input_tokens": u.Input, "cache_read_input_tokens": u.CacheRead, "cache_creation_input_tokens": u.CacheWrite, "output_tokens": output},
		}
	}
	return message([]object{whole}, &stop, u.Output), []object{
		{"type": "message_start", "message": message([]object{}, nil, 1)},
		{"type": "content_block_start", "index": 0, "content_block": start},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop, "stop_sequence": nil}, "usage": object{"output_tokens": u.Output}},
		{"type": "message_stop"},
	}
}
