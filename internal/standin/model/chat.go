package model

import (
	"encoding/json"
	"errors"
	"net/http"
)

type chatRequest struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
	Tools []struct {
		Function shaped `json:"function"`
	} `json:"tools"`
	Format struct {
		Schema shaped `json:"json_schema"`
	} `json:"response_format"`
}

func readChat(_ http.Header, body []byte) (x exchange, err error) {
	var r chatRequest
	if err := json.Unmarshal(body, &r); err != nil {
		return x, err
	}
	x.Model, x.stream, x.render = r.Model, r.Stream, r.render
	for _, m := range r.Messages {
		x.hear(m.Role, m.Content)
	}
	for _, tool := range r.Tools {
		x.Tools, err = append(x.Tools, tool.Function.Name), errors.Join(err, tool.Function.check())
	}
	if r.Model == "" || len(r.Messages) == 0 {
		return x, errors.New("model and messages are required")
	}
	return x, errors.Join(err, r.Format.Schema.check())
}

func (r chatRequest) render(id string, t turn, u Usage) (object, []object) {
	message, finish := object{"role": "assistant", "content": t.text}, "stop"
	if t.call != nil {
		call := object{"index": 0, "id": "call_" + id, "type": "function", "function": object{"name": t.call.Name, "arguments": t.call.Input}}
		message, finish = object{"role": "assistant", "content": nil, "tool_calls": []object{call}}, "tool_calls"
	}
	usage := object{
		"prompt_tokens": u.prompt(), "completion_tokens": u.Output, "total_tokens": u.prompt() + u.Output,
		"prompt_tokens_details": object{"cached_tokens": u.CacheRead},
	}
	completion := func(kind string, usage object, choices []object) object {
		return object{"id": "chatcmpl-" + id, "object": kind, "created": 1, "model": r.Model, "choices": choices, "usage": usage}
	}
	const chunk = "chat.completion.chunk"
	events := []object{
		completion(chunk, nil, []object{{"index": 0, "delta": message, "finish_reason": nil}}),
		completion(chunk, nil, []object{{"index": 0, "delta": object{}, "finish_reason": finish}}),
	}
	if r.StreamOptions.IncludeUsage {
		events = append(events, completion(chunk, usage, []object{}))
	}
	return completion("chat.completion", usage, []object{{"index": 0, "message": message, "finish_reason": finish}}), events
}
