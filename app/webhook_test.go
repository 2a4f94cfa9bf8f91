package app

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pawl/pawl/internal/standin/hub"
	"github.com/pawl/pawl/internal/testtool"
)

// The secret of the example in GitHub's documentation.
const testSecret = "It's a Secret to Everybody"

func testReceiver(allow string, store func(context.Context, []errand) error) *receiver {
	return &receiver{
		secret: []byte(testSecret), self: "pawl[bot]", accounts: accounts{allow}, store: store,
		metrics: newMetrics(), log: slog.New(slog.DiscardHandler), large: make(chan struct{}, largeAtOnce),
	}
}

func post(rc *receiver, d hub.Delivery, body io.Reader) int {
	r, w := httptest.NewRequest(http.MethodPost, webhookPath, body), httptest.NewRecorder()
	r.Header.Set("X-GitHub-Event", d.Event)
	r.Header.Set("X-Hub-Signature-256", d.Signature)
	rc.ServeHTTP(w, r)
	return w.Code
}

// deliver returns the reply's status, and the keys of what was stored before it.
func deliver(allow string, d hub.Delivery) (status int, keys string) {
	status = post(testReceiver(allow, func(_ context.Context, errands []errand) error {
		for _, e := range errands {
			keys += strings.TrimSpace(e.key()+" "+e.Again) + ";"
		}
		return nil
	}), d, bytes.NewReader(d.Body))
	return status, keys
}

func signed(event, fields string) hub.Delivery {
	return hub.Sign(testSecret, event, []byte(`{"repository": {"full_name": "Acme/app", "default_branch": "trunk"}, `+fields+`}`))
}

func TestWhatEventsAskFor(t *testing.T) {
	const look, labelled = "survey Acme/app 0;", `"issue": {"number": 7, "labels": [{"name": "Pawl"}]}`
	for _, c := range []struct{ event, fields, want string }{
		{"issues", `"action": "labeled", "label": {"name": "PAWL"}, "issue": {"number": 7}`, "goal Acme/app 7;"},
		{"issues", `"action": "labeled", "label": {"name": "bug"}, ` + labelled, ""},
		{"issues", `"action": "opened", ` + labelled, "goal Acme/app 7;"},
		{"issues", `"action": "unlabeled", "label": {"name": "pawl"}`, look},
		{"issues", `"action": "edited", ` + labelled, look},
		{"issues", `"action": "edited", "sender": {"login": "pawl[bot]"}, ` + labelled, ""},
		{"issues", `"action": "assigned", ` + labelled, ""},
		{"issues", `"action": "closed", "issue": {"state_reason": "completed"}`, ""},
		{"issues", `"action": "closed", "issue": {"state_reason": "not_planned"}`, look},
		{"issue_comment", `"action": "created", "comment": {"body": "Enough.\r\n/pawl stop"}`, look},
		{"issue_comment", `"action": "created", "comment": {"body": "> /pawl stop"}`, ""},
		{"pull_request", `"action": "synchronize"`, look},
		{"pull_request", `"action": "assigned"`, ""},
		{"pull_request_review", `"action": "submitted", "pull_request": {"head": {"ref": "pawl/goal-7"}}`, look},
		{"pull_request_review", `"action": "submitted", "pull_request": {"head": {"ref": "mine"}}`, ""},
		{"pull_request_review_comment", `"action": "created", "pull_request": {"head": {"ref": "pawl/goal-7"}}`, look},
		{"push", `"ref": "refs/heads/trunk"`, look},
		{"push", `"ref": "refs/heads/pawl/goal-7"`, look},
		{"push", `"ref": "refs/heads/main"`, ""},
		{"push", `"ref": "refs/tags/trunk"`, ""},
		{"status", `"state": "failure", "branches": [{"name": "x"}, {"name": "pawl/goal-7"}]`, look},
		{"status", `"state": "pending", "branches": [{"name": "pawl/goal-7"}]`, ""},
		{"status", `"state": "success", "branches": [{"name": "feature"}]`, ""},
		{"check_run", `"action": "completed", "check_run": {"name": "build", "check_suite": {"head_branch": "pawl/goal-7"}}`, look},
		{"check_run", `"action": "completed", "check_run": {"name": "build", "check_suite": {"pull_requests": [{"head": {"ref": "pawl/goal-7"}}]}}`, look},
		{"check_run", `"action": "completed", "check_run": {"name": "build", "check_suite": {"head_branch": "feature"}}`, ""},
		{"check_run", `"action": "completed", "check_run": {"name": "build", "check_suite": {"head_branch": "trunk"}}`, "survey Acme/app 0;"},
		{"check_run", `"action": "completed", "check_run": {"name": "pawl/qa", "check_suite": {"head_branch": "pawl/goal-7"}}`, ""},
		{"check_run", `"action": "rerequested", "check_run": {"name": "pawl/guard", "head_sha": "abc"}`, "survey Acme/app 0 abc;"},
		{"check_suite", `"action": "rerequested", "check_suite": {"head_sha": "abc"}`, "survey Acme/app 0 abc;"},
		{"check_suite", `"action": "requested", "check_suite": {"head_sha": "abc"}`, ""},
		{"installation", `"action": "created", "repositories": [{"full_name": "acme/a"}, {"full_name": "acme/b"}]`, "sweep acme/a 0;sweep acme/b 0;"},
		{"installation", `"action": "created", "repositories": [{"full_name": "stranger/a"}]`, ""},
		{"installation", `"action": "deleted", "repositories": [{"full_name": "acme/a"}]`, ""},
		{"sub_issues", `"action": "sub_issue_added"`, ""},
	} {
		if status, got := deliver("acme", signed(c.event, c.fields)); got != c.want || status/100 != 2 {
			t.Errorf("%s with %s: status %d, stored %q, want %q", c.event, c.fields, status, got, c.want)
		}
	}
}

func TestOnlyGenuineDeliveriesAreStored(t *testing.T) {
	push := signed("push", `"ref": "refs/heads/trunk"`)
	with := func(signature string) hub.Delivery {
		return hub.Delivery{Event: push.Event, Body: push.Body, Signature: signature}
	}
	for name, c := range map[string]struct {
		hub.Delivery
		want int
	}{
		"GitHub's example": {hub.Delivery{Event: "ping", Body: []byte("Hello, World!"), Signature: "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"}, http.StatusOK},
		"no signature":     {with(""), http.StatusUnauthorized},
		"half a signature": {with(push.Signature[:39]), http.StatusUnauthorized},
		"another secret":   {with(hub.Sign("", "push", push.Body).Signature), http.StatusUnauthorized},
		"not JSON":         {hub.Sign(testSecret, "push", []byte("payload=x")), http.StatusBadRequest},
		"no repository":    {hub.Sign(testSecret, "pull_request", []byte(`{"action": "opened"}`)), http.StatusBadRequest},
	} {
		if status, stored := deliver("*", c.Delivery); status != c.want || stored != "" {
			t.Errorf("%s: status %d, want %d; stored %q", name, status, c.want, stored)
		}
	}
	broken := testReceiver("*", func(context.Context, []errand) error { return errors.New("the disk is full") })
	if status := post(broken, push, bytes.NewReader(push.Body)); status != http.StatusServiceUnavailable {
		t.Errorf("a delivery that was not stored got status %d", status)
	}
}

// endless is a body that never ends, and counts what is read of it.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return len(p), nil
}

func TestTheSizeLimit(t *testing.T) {
	push := signed("push", `"ref": "refs/heads/trunk"`)
	largest := slices.Concat(push.Body, bytes.Repeat([]byte(" "), maxPayload-len(push.Body)))
	if status, _ := deliver("*", hub.Sign(testSecret, "push", largest)); status != http.StatusAccepted {
		t.Errorf("the largest payload got status %d", status)
	}
	if status, _ := deliver("*", hub.Sign(testSecret, "push", append(largest, ' '))); status != http.StatusRequestEntityTooLarge {
		t.Errorf("one byte more got status %d", status)
	}
	body := new(endless)
	if status := post(testReceiver("*", nil), push, body); status != http.StatusRequestEntityTooLarge || body.read > maxPayload+1 {
		t.Errorf("a body of no stated length got status %d after %d bytes", status, body.read)
	}
}

// examples returns the payloads of @octokit/webhooks-examples, by event.
func examples(t testing.TB) map[string][]json.RawMessage {
	var events []struct {
		Name     string
		Examples []json.RawMessage
	}
	if err := json.Unmarshal(must(os.ReadFile(testtool.File(t, "node_modules/@octokit/webhooks-examples/api.github.com/index.json"))), &events); err != nil {
		t.Fatal(err)
	}
	all := map[string][]json.RawMessage{}
	for _, e := range events {
		all[e.Name] = e.Examples
	}
	return all
}

func TestOctokitsExamples(t *testing.T) {
	total, storedBy := 0, map[string]int{}
	for event, payloads := range examples(t) {
		for i, payload := range payloads {
			total++
			if status, _ := deliver("*", hub.Sign(testSecret, event, payload)); status == http.StatusAccepted {
				storedBy[event]++
			} else if status != http.StatusOK {
				t.Errorf("example %d of %s got status %d", i, event, status)
			}
		}
	}
	// The others have no example with Pawl's label, branches or checks.
	want := []string{"check_suite", "installation", "installation_repositories", "pull_request", "push", "status"}
	if got := slices.Sorted(maps.Keys(storedBy)); total < 300 || !slices.Equal(got, want) {
		t.Errorf("of %d examples, those stored are %v; want some of each of %v", total, storedBy, want)
	}
}

// BenchmarkWebhookBurst sends GitHub's example of a labelled issue, for 100 repositories in turn, over 64 connections.
// The sender shares the process. The first errands start, and never end.
func BenchmarkWebhookBurst(b *testing.B) {
	issues := examples(b)["issues"]
	var example bytes.Buffer
	if err := json.Compact(&example, issues[slices.IndexFunc(issues, func(p json.RawMessage) bool { return bytes.Contains(p[:40], []byte(`"labeled"`)) })]); err != nil {
		b.Fatal(err)
	}
	deliveries := make([]hub.Delivery, 100)
	for i := range deliveries {
		payload := strings.NewReplacer(`"name":"bug"`, `"name":"pawl"`, "Hello-World", fmt.Sprint("Hello-", i)).Replace(example.String())
		deliveries[i] = hub.Sign(testSecret, "issues", []byte(payload))
	}
	for _, name := range []string{"sqlite", "postgres"} {
		b.Run(name, func(b *testing.B) {
			where := queueOptions{file: filepath.Join(b.TempDir(), "queue.db")}
			if name == "postgres" {
				where.postgres = testtool.Postgres(b)
			}
			server := httptest.NewServer(testReceiver("*", startDesk(b, where, map[kind]int{work: 2}).tell))
			defer server.Close()
			const connections = 64
			var (
				client  = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}
				sent    atomic.Int64
				senders sync.WaitGroup
			)
			b.SetBytes(int64(len(deliveries[0].Body)))
			b.ResetTimer()
			for range connections {
				senders.Go(func() {
					for n := int(sent.Add(1)); n <= b.N; n = int(sent.Add(1)) {
						if status, err := deliveries[n%len(deliveries)].Send(client, server.URL); status != http.StatusAccepted {
							b.Errorf("status %d: %v", status, err)
							return
						}
					}
				})
			}
			senders.Wait()
			b.StopTimer()
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "webhooks/s")
		})
	}
}
