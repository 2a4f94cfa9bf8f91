package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
)

// codeTool is the one tool that Codex gives its newer models. It takes JavaScript, which calls the others.
const codeTool = "exec"

type responsesRequest struct {
	Model        string          `json:"model"`
	Stream       bool            `json:"stream"`
	Instructions string          `json:"instructions"`
	Input        items           `json:"input"`
	Tools        []responsesTool `json:"tools"`
	Text         struct {
		Format shaped `json:"format"`
	} `json:"text"`

	codeMode bool
}

type item struct {
	Type    string          `json:"type"`
	Role    string          `json:"role"`
	Content content         `json:"content"`
	Output  content         `json:"output"`
	Tools   []responsesTool `json:"tools"`
}

// items are a conversation. A bare string is one message from the user.
type items []item

func (s *items) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]item)(s))
	}
	*s = items{{Role: "user"}}
	return json.Unmarshal(data, &(*s)[0].Content)
}

type responsesTool struct {
	shaped
	Type  string          `json:"type"`
	Tools []responsesTool `json:"tools"` // of a namespace
}

func readResponses(_ http.Header, body []byte) (x exchange, err error) {
	var r responsesRequest
	if err := json.Unmarshal(body, &r); err != nil {
		return x, err
	}
	x.Model, x.System, x.stream = r.Model, r.Instructions, r.Stream
	for _, item := range r.Input {
		x.hear(item.Role, item.Content)
		if item.Type == "function_call_output" || item.Type == "custom_tool_call_output" {
			x.hear("tool", item.Output)
		}
		r.Tools = append(r.Tools, item.Tools...)
	}
	err = x.offer(r.Tools)
	r.codeMode = slices.Contains(x.Tools, codeTool)
	x.render = r.render
	if r.Model == "" || len(r.Input) == 0 {
		return x, errors.New("model and input are required")
	}
	return x, errors.Join(err, r.Text.Format.check())
}

func (x *exchange) offer(tools []responsesTool) (err error) {
	for _, tool := range tools {
		switch {
		case tool.Type == "namespace":
			err = errors.Join(err, x.offer(tool.Tools))
		case tool.Name == "":
			x.Tools = append(x.Tools, tool.Type)
		default:
			x.Tools, err = append(x.Tools, tool.Name), errors.Join(err, tool.check())
		}
	}
	return err
}

// output returns a turn as an item, the item as it is before its one delta, and that delta.
func (r responsesRequest) output(id string, t turn) (done, added, delta object) {
	var field string
	switch {
	case t.call == nil:
		done = object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": t.text, "annotations": []object{}}}}
		field, delta = "content", object{"type": "response.output_text.delta", "content_index": 0, "delta": t.text}
	case r.codeMode:
		name := t.call.Name
		if t.call.Server != "" {
			name = "mcp__" + t.call.Server + "__" + name
		}
		code := fmt.Sprintf("text(await tools.%s(%s))", name, t.call.Input)
		done = object{"type": "custom_tool_call", "call_id": "call_" + id, "name": codeTool, "input": code}
		field, delta = "input", object{"type": "response.custom_tool_call_input.delta", "delta": code}
	default:
		done = object{"type": "function_call", "call_id": "call_" + id, "name": t.call.Name, "arguments": t.call.Input}
		field, delta = "arguments", object{"type": "response.function_call_arguments.delta", "delta": t.call.Input}
		if t.call.Server != "" {
			done["namespace"] = "mcp__" + t.call.Server
		}
	}
	done["id"], done["status"], delta["item_id"], delta["output_index"] = "item_"+id, "completed", "item_"+id, 0
	added = maps.Clone(done)
	added["status"], added[field] = "in_progress", ""
	if t.call == nil {
		added[field] = []object{}
	}
	return done, added, delta
}

func (r responsesRequest) render(id string, t turn, u Usage) (object, []object) {
	response := func(status string, output []object, usage object) object {
		return object{"id": "resp_" + id, "object": "response", "created_at": 1, "model": r.Model, "status": status, "output": output, "usage": usage}
	}
	done, added, delta := r.output(id, t)
	whole := response("completed", []object{done}, object{
		"input_tokens": u.prompt(), "output_tokens": u.Output, "total_tokens": u.prompt() + u.Output,
		"input_tokens_details": object{"cached_tokens": u.CacheRead}, "output_tokens_details": object{"reasoning_tokens": 0},
	})
	events := []object{
		{"type": "response.created", "response": response("in_progress", []object{}, nil)},
		{"type": "response.output_item.added", "output_index": 0, "item": added},
		delta,
		{"type": "response.output_item.done", "output_index": 0, "item": done},
		{"type": "response.completed", "response": whole},
	}
	for i, event := range events {
		event["sequence_number"] = i
	}
	return whole, events
}
