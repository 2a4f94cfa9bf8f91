package gateway

import (
	"slices"
	"testing"
)

// FuzzMeter holds that a count is never negative, and does not depend on how the network splits a reply.
func FuzzMeter(f *testing.F) {
	for _, seed := range []string{
		"event: message_start\ndata: " + `{"type":"message_start","message":{"model":"m","usage":{"input_tokens":9,"cache_creation_input_tokens":5,"cache_creation":{"ephemeral_1h_input_tokens":2}}}}` +
			"\n\ndata: " + `{"type":"message_delta","delta":{},"usage":{"output_tokens":3}}` + "\n\n",
		"data: " + `{"type":"response.completed","response":{"usage":{"input_tokens":9,"output_tokens":3,"input_tokens_details":{"cached_tokens":20}}}}` + "\r\n\r\n",
		"data: " + `{"choices":[{"delta":{"content":"hi"}}],"usage":{"prompt_tokens":-9}}` + "\n\ndata: [DONE]\n\n",
		`{"type":"error","message":"no"}`,
		`{"usage":{"input_tokens":9223372036854775807,"output_tokens":9223372036854775807,"cache_read_input_tokens":5}}`,
	} {
		f.Add([]byte(seed), true, uint8(3))
		f.Add([]byte(seed), false, uint8(0))
	}
	f.Fuzz(func(t *testing.T, reply []byte, streamed bool, size uint8) {
		read := func(size int) usage {
			m := &meter{query: query{body: []byte("a request"), maxOutput: 1000}, started: true, streamed: streamed}
			for piece := range slices.Chunk(reply, size) {
				_, _ = m.Write(piece)
			}
			m.end()
			return m.usage()
		}
		u := read(len(reply) + 1)
		if split := read(int(size) + 1); split != u {
			t.Errorf("whole, it counts %+v; split, %+v", u, split)
		}
		if min(u.input, u.cacheRead, u.cacheWrite, u.hourWrite, u.output, u.prompt(), u.prompt()+u.output) < 0 {
			t.Errorf("it counts %+v", u)
		}
	})
}
