package hubtest_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/standin/hubtest"
)

// An exchange is a request such as "GET ~/issues", where "~" is a repository, and the reply that a server gives.
type exchange struct {
	request, body string
	status        int
	reply         string
}

// check requires a report that holds want or, if want is "", none. Either way the exchange must pass unchanged.
func (x exchange) check(t *testing.T, want string) {
	t.Helper()
	var reported error
	handler := hubtest.Validator(t, func(err error) { reported = errors.Join(reported, err) })(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if body, _ := io.ReadAll(req.Body); string(body) != x.body {
			t.Errorf("%v: the server got %q", x, body)
		}
		w.WriteHeader(x.status)
		_, _ = io.WriteString(w, x.reply)
	}))
	method, path, _ := strings.Cut(strings.Replace(x.request, "~", "/repos/acme/todo", 1), " ")
	got := httptest.NewRecorder()
	handler.ServeHTTP(got, httptest.NewRequest(method, path, strings.NewReader(x.body)))
	if got.Code != x.status || got.Body.String() != x.reply {
		t.Errorf("%v: the client got %d %q", x, got.Code, got.Body)
	}
	if (reported == nil) != (want == "") || reported != nil && !strings.Contains(reported.Error(), want) {
		t.Errorf("%v: reported %v; want %q", x, reported, want)
	}
}

func TestSoundExchangesPass(t *testing.T) {
	for _, x := range []exchange{
		{"POST ~/issues", `{"title":"x","labels":["a"]}`, 201, `{"id":5000000001,"body":null,"user":{"login":"a"},"labels":[{"name":"a"}]}`},
		{"GET /repositories/7/issues?after=abc&per_page=100&since=2020-01-02T03:04:05Z", "", 200, `[]`},
		{"GET ~/issues/comments/12", "", 404, `{"message":"Not Found"}`},
		{"GET ~/commits/pawl/goal-1/check-runs?check_name=12", "", 200, `{"total_count":0,"check_runs":[]}`},
		{"GET ~/contents/a/b.md", "", 304, ""},
		{"POST /app/installations/1/access_tokens", "null", 201, `{"token":"x"}`},
		{"POST /graphql", "anything", 200, "anything"},
		{"GET /acme/todo.git/info/refs", "", 200, "anything"},
	} {
		x.check(t, "")
	}
}

func TestWrongRequestsAreCaught(t *testing.T) {
	for _, c := range []struct{ request, body, want string }{
		{"GET ~/isues", "", "no such operation"},
		{"PUT ~/issues/1", "", "no such operation"},
		{"GET ~/issues/one", "", "parameter issue_number"},
		{"GET ~/issues?label=a", "", "no parameter label"},
		{"GET ~/pulls?after=a", "", "no parameter after"},
		{"GET ~/issues?state=done", "", "parameter state"},
		{"GET ~/issues?per_page=many", "", "parameter per_page"},
		{"GET ~/issues?since=yesterday", "", "parameter since"},
		{"GET ~/issues", `{}`, "takes no JSON body"},
		{"POST ~/issues", "", "body is missing"},
		{"POST ~/issues", `{"body":"x"}`, `"title" is missing`},
		{"POST ~/issues", `{"title":"x","parent":1}`, "no field body.parent"},
		{"POST ~/issues", `{"title":"x","body":null}`, "body.body may not be null"},
		{"POST ~/issues", `{"title":"x","labels":"a"}`, "body.labels"},
		{"PATCH ~/issues/1", `{"state_reason":"done"}`, "body.state_reason"},
		{"PATCH ~/check-runs/1", `{"conclusion":"success","verdict":"x"}`, "no field body.verdict"},
		{"POST ~/check-runs", `{"name":"a","head_sha":"b","output":{"title":"t","summary":"s","body":"b"}}`, "no field body.output.body"},
	} {
		exchange{c.request, c.body, 404, `{}`}.check(t, c.want)
	}
}

func TestWrongRepliesAreCaught(t *testing.T) {
	for _, c := range []struct {
		path        string
		status      int
		reply, want string
	}{
		{"~/issues/1", 200, `{"number":"1"}`, "body.number"},
		{"~/issues/1", 200, `{"number":1.5}`, "body.number"},
		{"~/issues/1", 200, `{"state_reason":"done"}`, "body.state_reason"},
		{"~/issues/1", 200, `{"created_at":"today"}`, "body.created_at"},
		{"~/issues/1", 200, `{"html_url":"issues/1"}`, "not a URI"},
		{"~/issues/1", 200, `{"title":null}`, "body.title may not be null"},
		{"~/issues/1", 200, `{"user":{"handle":"a"}}`, "no field body.user.handle"},
		{"~/issues/1", 200, `[]`, "may not be an array"},
		{"~/issues/1", 201, `{}`, "never answers 201"},
		{"~/issues/1", 404, `{"error":"x"}`, "no field body.error"},
		{"~/pulls", 200, `[{"merged":true}]`, "no field body[0].merged"},
		{"~/issues/1/events", 200, `[{"event":"labeled","label":{"title":"a"}}]`, "no field body[0].label.title"},
		{"~/rules/branches/main", 200, `[{"type":"invented"}]`, "body[0].type"},
	} {
		exchange{"GET " + c.path, "", c.status, c.reply}.check(t, c.want)
	}
}

// A spy keeps a failure from the real test.
type spy struct {
	testing.TB
	failures chan struct{}
}

func (s spy) Error(...any) { s.failures <- struct{}{} }

func TestStartFailsTheTestOnAMismatch(t *testing.T) {
	s := spy{t, make(chan struct{}, 2)}
	resp, err := http.Get(hubtest.Start(s).URL + "/user?verbose=1")
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusUnauthorized || len(s.failures) != 1 {
		t.Errorf("got status %d and %d failures; want 401 and 1", resp.StatusCode, len(s.failures))
	}
}
