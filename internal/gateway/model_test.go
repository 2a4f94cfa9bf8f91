package gateway

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/standin/model"
)

const (
	messagesRoute  = "/_anthropic/v1/messages"
	responsesRoute = "/_openai/responses"
	chatRoute      = "/_openai/chat/completions"
)

// question suits all three routes.
func question(stream bool) string {
	return fmt.Sprintf(`{"model":"claude-sonnet-4-6","stream":%t,"stream_options":{"include_usage":true},"max_tokens":2000,"input":"Hi","messages":[{"role":"user","content":"Hi"}]}`, stream)
}

func (w *world) script(key string, script func(model.Request) model.Reply) *model.Server {
	server, err := model.StartWithKey(key, script)
	w.must(err)
	w.Cleanup(server.Close)
	w.provider(server.URL).open()
	return server
}

func hello(model.Request) model.Reply { return model.Reply{Text: "Hello."} }

func TestEachKindOfKeyIsAdded(t *testing.T) {
	for _, c := range []struct{ variable, route, header, want string }{
		{"ANTHROPIC_API_KEY", messagesRoute, "X-Api-Key", realKey},
		{"ANTHROPIC_AUTH_TOKEN", messagesRoute, "Authorization", "Bearer " + realKey},
		{"CLAUDE_CODE_OAUTH_TOKEN", messagesRoute, "Authorization", "Bearer " + realKey},
		{"OPENAI_API_KEY", chatRoute, "Authorization", "Bearer " + realKey},
		{"NONE", chatRoute, "Authorization", ""},
	} {
		w := newWorld(t)
		w.env = environ.Vars{"ANTHROPIC_API_KEY": "", "OPENAI_API_KEY": ""}.With(environ.Vars{c.variable: realKey + "\n"})
		server := w.script("", hello)
		r := w.request(http.MethodPost, c.route, question(false))
		r.Header.Set("Openai-Organization", "another")
		if got := send(direct, r); got.status != http.StatusOK {
			t.Fatalf("%s: got %+v", c.variable, got)
		}
		if seen := server.Requests()[0].Header; seen.Get(c.header) != c.want || strings.Contains(fmt.Sprint(seen), "dummy") || seen.Get("Openai-Organization") != "" {
			t.Errorf("%s: the provider got %v", c.variable, seen)
		}
	}
}

func TestOnlyInferenceIsForwarded(t *testing.T) {
	w := newWorld(t)
	w.provider(w.server(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("forwarded %s", r.URL) }).URL).open()
	wrongKey := w.request(http.MethodPost, messagesRoute, question(false))
	wrongKey.Header.Set("X-Api-Key", w.pass.gateway.ForSetup().dummy)
	for i, got := range []reply{
		send(direct, wrongKey), w.get(messagesRoute), w.get("/_openai/models"), w.post("/_openai/files", "{}"),
		w.post(messagesRoute+"/batches", "{}"), w.post(messagesRoute+"/../organizations/api_keys", "{}"),
		w.post(messagesRoute, "not JSON"), w.post(messagesRoute, `{"a":"`+strings.Repeat("a", maxRequest)+`"}`),
		w.post(messagesRoute, `{"mcp_servers":[{"url":"https://elsewhere.test"}]}`),
		w.post(messagesRoute, `{"tools":[{"type":"web_fetch_20250910"}],"Tools":[]}`),
		w.post(responsesRoute, `{"background":true}`), w.post(responsesRoute, `{"tools":[{"type":"mcp"}]}`),
		w.post(responsesRoute, `{"input":[{"type":"additional_tools","tools":[{"type":"web_search"}]}]}`),
	} {
		if got.status/100 != 4 {
			t.Errorf("request %d got %+v", i, got)
		}
	}
}

func TestSetupHasNoModel(t *testing.T) {
	w := newWorld(t)
	server := w.script(realKey, hello)
	setup, recorder := w.pass.gateway.ForSetup(), httptest.NewRecorder()
	r := httptest.NewRequest(http.MethodPost, messagesRoute, strings.NewReader(question(false)))
	r.Header.Set("X-Api-Key", setup.dummy)
	setup.ServeHTTP(recorder, r)
	if recorder.Code != http.StatusNotFound || len(server.Requests()) > 0 || len(setup.Endpoints(w.door)) > 0 {
		t.Errorf("got %d, and the provider %d requests", recorder.Code, len(server.Requests()))
	}
}

func TestRealKeyNeverComesBack(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusUnauthorized, http.StatusTemporaryRedirect} {
		w := newWorld(t)
		w.provider(w.server(func(out http.ResponseWriter, _ *http.Request) {
			for _, name := range []string{"Request-Id", "X-Echo", "Location"} {
				out.Header().Set(name, "http://elsewhere.test/"+realKey)
			}
			out.WriteHeader(status)
			for _, b := range []byte("your key is " + realKey + ", sk-re") {
				_, _ = flusher{out}.Write([]byte{b})
			}
		}).URL).open()
		got := w.post(messagesRoute, question(true))
		if all := fmt.Sprint(got, w.pass.Fault()); got.body != "your key is [redacted], sk-re" || strings.Contains(all, realKey) || len(w.dialled) != 1 {
			t.Errorf("%d: got %s after dialling %v", status, all, w.dialled)
		}
	}
}

func TestTokensAreCountedOnEveryWire(t *testing.T) {
	for _, route := range []string{messagesRoute, responsesRoute, chatRoute} {
		for _, stream := range []bool{true, false} {
			w := newWorld(t)
			w.script(realKey, hello)
			w.post(route, question(stream))
			if got := w.total(); got.Tokens != 1250 || math.Abs(got.USD-0.00381) > 1e-9 || got.Unpriced {
				t.Errorf("%s, stream %t: got %+v", route, stream, got)
			}
		}
	}
}

// streaming is a provider that sends events, and then does what end says.
func (w *world) streaming(events string, end func(*http.Request)) *world {
	return w.provider(w.server(func(out http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		out.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(flusher{out}, events)
		end(r)
	}).URL).open()
}

func TestCutOffStreamIsCharged(t *testing.T) {
	text, prompt := strings.Repeat("word", 1000), int64(len(question(true))/bytesPerToken)
	for _, c := range []struct {
		route, events string
		input         int64
	}{
		{messagesRoute, `data: {"type":"message_start","message":{"usage":{"input_tokens":700,"output_tokens":1}}}` + "\n\n" + `data: {"delta":{"text":"` + text + `"}}` + "\n\n", 700},
		{responsesRoute, `data: {"type":"response.output_text.delta","delta":"` + text + `"}` + "\n\n", prompt},
		{chatRoute, `data: {"choices":[{"delta":{"content":"` + text + `"}}]}` + "\r\n\r\n", prompt},
	} {
		w := newWorld(t).streaming(c.events, func(*http.Request) { panic(http.ErrAbortHandler) })
		w.post(c.route, question(true))
		if output := w.total().Tokens - c.input; output < 1000 || output > 1010 || w.pass.Fault().Kind != Overloaded {
			t.Errorf("%s: charged %d tokens of output, with the fault %+v", c.route, output, w.pass.Fault())
		}
	}
}

func TestStreamIsNotDelayedAndIsChargedIfAbandoned(t *testing.T) {
	const first = `data: {"type":"message_start","message":{"usage":{"input_tokens":700,"output_tokens":1}}}` + "\n"
	w := newWorld(t).streaming(first, func(r *http.Request) { <-r.Context().Done() })
	response, err := direct.RoundTrip(w.request(http.MethodPost, messagesRoute, question(true)))
	w.must(err)
	defer response.Body.Close()
	if line, err := bufio.NewReader(response.Body).ReadString('\n'); line != first {
		t.Errorf("got %q, %v", line, err)
	}
	if got := w.total(); got.Tokens != 701 {
		t.Errorf("charged %+v", got)
	}
}

func TestConcurrentRequestsOverspendByOneAtMost(t *testing.T) {
	w := newWorld(t)
	w.left.Tokens = 5500
	server := w.script(realKey, func(r model.Request) model.Reply {
		time.Sleep(20 * time.Millisecond)
		return model.Reply{Text: "Hello.", Usage: model.Usage{Input: int64(len(r.Body)), Output: 1000 - int64(len(r.Body))}}
	})
	var requests sync.WaitGroup
	for range 30 {
		requests.Go(func() { w.post(messagesRoute, question(true)) })
	}
	requests.Wait()
	if got := w.total(); got.Tokens != 6000 || len(server.Requests()) != 6 || w.pass.Fault().Kind != OverBudget {
		t.Errorf("%d requests cost %+v", len(server.Requests()), got)
	}
}

func TestRequestsRunSideBySideFarFromTheLimit(t *testing.T) {
	w := newWorld(t)
	var arrived, answered sync.WaitGroup
	arrived.Add(4)
	w.script(realKey, func(r model.Request) model.Reply { arrived.Done(); arrived.Wait(); return hello(r) })
	for range 4 {
		answered.Go(func() { w.post(messagesRoute, question(true)) })
	}
	answered.Wait()
	if got := w.total(); got.Tokens != 4*1250 {
		t.Errorf("charged %+v", got)
	}
}

func TestFaultsAreClassedByStatusAndCode(t *testing.T) {
	reset := time.Now().Add(3 * time.Hour).Truncate(time.Second)
	subscription := map[string]string{"Anthropic-Ratelimit-Unified-Status": "rejected", "Anthropic-Ratelimit-Unified-Reset": fmt.Sprint(reset.Unix())}
	for _, c := range []struct {
		model.Error
		kind  Kind
		until time.Time
	}{
		{Error: model.Error{Status: 401}, kind: Denied},
		{Error: model.Error{Status: 402}, kind: OutOfQuota},
		{Error: model.Error{Status: 403}, kind: NoModel},
		{Error: model.Error{Status: 400, Code: "model_not_found"}, kind: NoModel},
		{Error: model.Error{Status: 400, Message: "overloaded: quota exceeded"}, kind: Rejected},
		{Error: model.Error{Status: 429, Header: map[string]string{"Retry-After": "20"}, Message: "invalid key"}, kind: Overloaded},
		{Error: model.Error{Status: 429, Code: "insufficient_quota"}, kind: OutOfQuota},
		{Error: model.Error{Status: 429, Header: map[string]string{"Retry-After": reset.UTC().Format(http.TimeFormat)}}, kind: OutOfQuota, until: reset},
		{Error: model.Error{Status: 429, Header: subscription}, kind: OutOfQuota, until: reset},
		{Error: model.Error{Status: 529}, kind: Overloaded},
	} {
		w := newWorld(t)
		w.script(realKey, func(model.Request) model.Reply { return model.Reply{Error: &c.Error} })
		w.post(responsesRoute, question(true))
		if spent, f := w.total(), w.pass.Fault(); f.Kind != c.kind || !f.Until.Equal(c.until) || !f.First || spent.Tokens > 0 {
			t.Errorf("%+v: got %+v, and charged %+v", c.Error, f, spent)
		}
	}
	for event, kind := range map[string]Kind{
		`{"type":"error","error":{"type":"overloaded_error"}}`:                          Overloaded,
		`{"type":"response.failed","response":{"error":{"code":"insufficient_quota"}}}`: OutOfQuota,
		`{"type":"error","code":"context_length_exceeded","message":"Too long."}`:       Rejected,
	} {
		w := newWorld(t).streaming("data: "+event+"\n\n", func(*http.Request) {})
		w.post(responsesRoute, question(true))
		if spent, f := w.total(), w.pass.Fault(); f == nil || f.Kind != kind || spent.Tokens > 0 {
			t.Errorf("%s: got %+v, and charged %+v", event, f, spent)
		}
	}
}

// BenchmarkFirstByte reports the median time to the first byte of a streamed reply to a request of 200 KB.
func BenchmarkFirstByte(b *testing.B) {
	w := newWorld(b).streaming("data: {}\n\n", func(*http.Request) {})
	body := `{"model":"m","messages":[{"role":"user","content":"` + strings.Repeat("word ", 40_000) + `"}]}`
	for _, name := range []string{"direct", "gateway"} {
		b.Run(name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				r := w.request(http.MethodPost, messagesRoute, body)
				if name == "direct" {
					r.URL.Host = w.pass.gateway.providers[0].endpoint.Host
				}
				start := time.Now()
				response, err := direct.RoundTrip(r)
				w.must(err)
				_, first := response.Body.Read(make([]byte, 1))
				times = append(times, time.Since(start))
				_, rest := io.Copy(io.Discard, response.Body)
				w.must(cmp.Or(first, rest, response.Body.Close()))
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)/2].Microseconds()), "µs/first-byte")
		})
	}
}
