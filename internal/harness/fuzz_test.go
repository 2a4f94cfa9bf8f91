package harness

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

// FuzzEvents holds, for every CLI, that the outcome does not depend on how a pipe splits the output,
// that a failure is one short line, and that no event can name a conversation by a flag or a path.
func FuzzEvents(f *testing.F) {
	for _, seed := range []string{
		`{"type":"assistant","session_id":"a-1","message":{"content":[{"name":"StructuredOutput","input":{"a":1}}]}}` + "\n" + `{"type":"result","is_error":true,"errors":["x\ny"]}`,
		`{"type":"thread.started","thread_id":"--last"}` + "\n" + `{"type":"item.completed","item":{"type":"agent_message","text":"{}"}}` + "\n" + `{"type":"turn.failed"}`,
		`{"type":"text","sessionID":"ses_1","part":{"text":"{}"}}` + "\r\n" + `{"type":"error","error":{"name":"E","data":{"message":"\u001b[2J"}}}`,
		`{"type":"session","id":"../x"}` + "\n" + `{"type":"message_end","message":{"role":"assistant","stopReason":"error","content":[{"text":"{}"}]}}` + "\n",
	} {
		f.Add([]byte(seed), uint8(6))
	}
	f.Fuzz(func(t *testing.T, printed []byte, size uint8) {
		for _, c := range clis {
			read := func(size int) (outcome, string) {
				o := newOutput(c)
				for piece := range slices.Chunk(printed, size) {
					_, _ = o.Write(piece)
				}
				end := o.end()
				return end, o.conversation
			}
			whole, id := read(len(printed) + 1)
			if split, splitID := read(int(size) + 1); !reflect.DeepEqual(split, whole) || splitID != id {
				t.Errorf("%s: whole, %+v; split, %+v", c.name, whole, split)
			}
			if failure := whole.failure; failure != nil && (len(failure.Reason) > 1100 || strings.ContainsAny(failure.Reason, "\n\x1b")) {
				t.Errorf("%s: the reason is %q", c.name, failure.Reason)
			}
			if strings.HasPrefix(id, "-") || strings.ContainsAny(id, "/.\n") {
				t.Errorf("%s: the conversation is %q", c.name, id)
			}
		}
	})
}
