package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// A Reply is the model's next turn. Set one of its first five fields.
type Reply struct {
	Shell  string // a command, for whichever shell tool the CLI offers
	Answer string // the final JSON: through the CLI's structured-output tool if it offers one, or else as text
	Text   string
	Call   *Call
	Error  *Error
	Usage  Usage // DefaultUsage if zero
}

// A Call is the use of a tool by its name.
type Call struct {
	Server string // the MCP server that has the tool, if any. Each CLI joins the two names in its own way
	Name   string
	Input  string // a JSON object
}

// Usage counts a turn's tokens. Input leaves out those read from the cache or written to it.
type Usage struct{ Input, Output, CacheRead, CacheWrite int64 }

// DefaultUsage is what a turn uses unless its script says otherwise.
var DefaultUsage = Usage{Input: 1000, Output: 50, CacheRead: 200}

func (u Usage) prompt() int64 { return u.Input + u.CacheRead + u.CacheWrite }

// An Error is an HTTP error, with a body in the wire's own shape.
type Error struct {
	Status  int
	Code    string // such as overloaded_error or insufficient_quota
	Message string
	Header  map[string]string
}

func invalidRequest(err error) Error {
	return Error{Status: http.StatusBadRequest, Code: "invalid_request_error", Message: err.Error()}
}

func (e Error) write(w http.ResponseWriter, wire Wire) {
	for name, value := range e.Header {
		w.Header().Set(name, value)
	}
	detail := object{"type": cmp.Or(e.Code, "api_error"), "message": cmp.Or(e.Message, http.StatusText(e.Status))}
	body := object{"error": detail}
	if wire == Messages {
		body["type"] = "error"
	} else {
		detail["code"], detail["param"] = detail["type"], nil
	}
	writeJSON(w, e.Status, body)
}

// A turn is a reply in terms of the tools on offer: text, or a call.
type turn struct {
	text string
	call *Call
}

const structuredOutput = "StructuredOutput"

func (r Reply) turn(to Request) (turn, error) {
	switch {
	case r.Shell != "":
		return shell(r.Shell, to)
	case r.Answer != "" && slices.Contains(to.Tools, structuredOutput):
		r.Call = &Call{Name: structuredOutput, Input: r.Answer}
	case r.Call == nil:
		return turn{text: cmp.Or(r.Answer, r.Text)}, nil
	}
	call := *r.Call
	if call.Input = cmp.Or(call.Input, "{}"); !json.Valid([]byte(call.Input)) {
		return turn{}, fmt.Errorf("the script gave %s input that is not JSON; use Text for prose", call.Name)
	}
	if call.Server != "" && to.Wire != Responses {
		joined := call.Server + "_" + call.Name
		if !slices.Contains(to.Tools, joined) {
			joined = "mcp__" + call.Server + "__" + call.Name
		}
		call.Server, call.Name = "", joined
	}
	return turn{call: &call}, nil
}

func shell(command string, to Request) (turn, error) {
	for _, name := range to.Tools {
		switch name {
		case "Bash", "bash":
			return turn{call: &Call{Name: name, Input: encode(object{"command": command, "description": "Run a command"})}}, nil
		case "exec_command", codeTool:
			return turn{call: &Call{Name: "exec_command", Input: encode(object{"cmd": command, "yield_time_ms": 30_000})}}, nil
		}
	}
	return turn{}, errors.New("the script ran a command, but the client offers no shell tool")
}
