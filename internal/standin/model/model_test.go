package model_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/standin/model"
)

func post(t *testing.T, reply model.Reply, route, key, body string) (int, string, model.Request) {
	t.Helper()
	server, err := model.Start(func(model.Request) model.Reply { return reply })
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	r, err := http.NewRequest(http.MethodPost, server.URL+"/v1/"+route, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	r.Header = http.Header{"Authorization": {"Bearer " + key}, "Anthropic-Version": {"2023-06-01"}}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text), server.Requests()[0]
}

func TestScriptSeesEveryWireAlike(t *testing.T) {
	for route, body := range map[string]string{
		"messages": `{"model":"m","max_tokens":9,"system":"Rules","tools":[{"name":"bash"}],"messages":[{"role":"user","content":"Task"},
			{"role":"user","content":[{"type":"tool_result","content":[{"text":"Out"}]}]}]}`,
		"responses": `{"model":"m","instructions":"Rules","tools":[{"type":"function","name":"bash"}],"input":[{"role":"user","content":[{"text":"Task"}]},
			{"type":"function_call_output","output":"Out"}]}`,
		"chat/completions": `{"model":"m","tools":[{"function":{"name":"bash"}}],"messages":[{"role":"system","content":"Rules"},{"role":"user","content":"Task"},
			{"role":"assistant","content":null},{"role":"tool","content":"Out"}]}`,
	} {
		status, text, r := post(t, model.Reply{Shell: "make"}, route, model.Key, body)
		if got := slices.Concat([]string{r.Model, r.System, r.Prompt}, r.Tools, r.Results); strings.Join(got, " ") != "m Rules Task bash Out" {
			t.Errorf("%s: the script saw %q", route, got)
		}
		if status != http.StatusOK || !strings.Contains(text, `"name":"bash"`) || !strings.Contains(text, "make") {
			t.Errorf("%s: got %d, %s", route, status, text)
		}
	}
}

func TestRejectsWhatTheRealAPIsReject(t *testing.T) {
	strict := func(schema string) string {
		return `{"model":"m","input":"Hi","text":{"format":{"name":"answer","strict":true,"schema":` + schema + `}}}`
	}
	for _, c := range []struct {
		route, key, body string
		want             int
	}{
		{"responses", model.Key, strict(`{"type":"object","properties":{"a":{"type":["string","null"]}},"required":["a"],"additionalProperties":false}`), 200},
		{"responses", "another", `{"model":"m","input":"Hi"}`, 401},
		{"responses", model.Key, strict(`{"type":"string"}`), 400},
		{"responses", model.Key, strict(`{"type":"object","properties":{"a":{"type":"string"}},"additionalProperties":false}`), 400},
		{"responses", model.Key, strict(`{"type":"object","properties":{"a":{"items":{"type":"object"}}},"required":["a"],"additionalProperties":false}`), 400},
		{"messages", model.Key, `{"model":"m","messages":[{"role":"user","content":"Hi"}]}`, 400},
		{"chat/completions", model.Key, `{"model":"m"}`, 400},
	} {
		if status, text, _ := post(t, model.Reply{Text: "Hello."}, c.route, c.key, c.body); status != c.want {
			t.Errorf("%s: got %d, %s", c.body, status, text)
		}
	}
}
