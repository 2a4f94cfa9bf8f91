package gateway

import (
	"bytes"
	"cmp"
	"encoding/json"
)

const (
	maxEvent      = 8 << 20 // a longer event, or unstreamed reply, passes unread, and its tokens are estimated
	bytesPerToken = 4
	maxCount      = 1 << 40 // more than any budget. A sum that overflowed would count as a credit
)

// usage counts tokens by their price.
type usage struct{ input, cacheRead, cacheWrite, hourWrite, output int64 }

func (u usage) prompt() int64 { return u.input + u.cacheRead + u.cacheWrite + u.hourWrite }

// A meter reads a reply as it passes, in any of the three formats, streamed or not.
type meter struct {
	query             query
	started, streamed bool

	pending   []byte
	overlong  bool
	generated int64 // bytes of output so far
	counted   usage
	final     bool // the provider has given its count of the output
	model     string
	problem   *problem
}

// An event is what matters in a reply or a piece of one. Messages and Responses nest it in the events that start and end a stream.
type event struct {
	Type     string          `json:"type"`
	Model    string          `json:"model"`
	Usage    *reportedUsage  `json:"usage"`
	Error    *problem        `json:"error"`
	Message  *event          `json:"message"`
	Response *event          `json:"response"`
	Delta    json.RawMessage `json:"delta"`
	Choices  []struct {
		Delta json.RawMessage `json:"delta"`
	} `json:"choices"`
}

type reportedUsage struct {
	Input      int64 `json:"input_tokens"`
	Prompt     int64 `json:"prompt_tokens"`
	Output     int64 `json:"output_tokens"`
	Completion int64 `json:"completion_tokens"`

	// Anthropic counts these beside the input.
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Creation   struct {
		Hour int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`

	// OpenAI counts these within it.
	InputDetails  cacheDetails `json:"input_tokens_details"`
	PromptDetails cacheDetails `json:"prompt_tokens_details"`
}

type cacheDetails struct {
	Read  int64 `json:"cached_tokens"`
	Write int64 `json:"cache_write_tokens"`
}

func (m *meter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if m.overlong = m.overlong || len(m.pending)+len(piece) > maxEvent; m.overlong {
			m.generated += int64(len(m.pending) + len(piece))
			m.pending = nil
		} else {
			m.pending = append(m.pending, piece...)
		}
		if m.streamed && piece[len(piece)-1] == '\n' {
			m.end()
		}
	}
	return len(p), nil
}

// end reads what is pending: a line of a stream, or a whole reply.
func (m *meter) end() {
	data, isData := bytes.CutPrefix(m.pending, []byte("data:"))
	m.pending, m.overlong = m.pending[:0], false
	if m.streamed && !isData {
		return
	}
	var e event
	_ = json.Unmarshal(data, &e) // A field of another type is skipped, and the rest still count.
	if m.streamed {
		m.generated += int64(len(e.Delta))
		for _, choice := range e.Choices {
			m.generated += int64(len(choice.Delta))
		}
	} else {
		m.generated += int64(len(data))
	}
	if e.Type == "error" && e.Error == nil {
		e.Error = new(readProblem(string(data)))
	}
	inner := cmp.Or(e.Response, e.Message, &e)
	m.model, m.problem = cmp.Or(inner.Model, m.model), cmp.Or(e.Error, inner.Error, m.problem)
	if inner.Usage != nil {
		m.count(*inner.Usage)
		m.final = e.Type != "message_start" && m.counted.output > 0
	}
}

// count takes a running total. Later ones may leave out what earlier ones gave.
func (m *meter) count(r reportedUsage) {
	within, c := cmp.Or(r.InputDetails, r.PromptDetails), &m.counted
	c.input = max(c.input, cmp.Or(r.Input, r.Prompt)-within.Read-within.Write)
	c.cacheRead = max(c.cacheRead, r.CacheRead, within.Read)
	c.hourWrite = max(c.hourWrite, r.Creation.Hour)
	c.cacheWrite = max(c.cacheWrite, r.CacheWrite-c.hourWrite, within.Write)
	c.output = max(c.output, r.Output, r.Completion)
	for _, n := range []*int64{&c.input, &c.cacheRead, &c.hourWrite, &c.cacheWrite, &c.output} {
		*n = min(*n, maxCount)
	}
}

// usage returns the provider's count. What a reply left out, because it was cut off or never says, is estimated from its size.
func (m *meter) usage() usage {
	u := m.counted
	if m.started && u.prompt() == 0 && (m.problem == nil || m.generated > 0) {
		u.input = int64(len(m.query.body)) / bytesPerToken
	}
	if !m.final {
		u.output = max(u.output, min(m.generated/bytesPerToken, m.query.maxOutput))
	}
	return u
}
