package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/standin/hub"
)

const burstRepositories, connections = 100, 64

// webhooks measures taking deliveries in. GitHub does not answer meanwhile, so the first errands start and then wait.
func webhooks(l *lab) {
	g, over := l.gitHub(100), make(chan struct{})
	defer close(over)
	pawl := g.serve("--allow", "Codertocat")
	pawl.settle()
	g.Inject(func(hub.Request) hub.Fault { <-over; return hub.Fault{} })

	port := freePort()
	l.env = l.env.With(environ.Vars{
		"APP_ID": fmt.Sprint(pawl.app.ID), "PRIVATE_KEY": string(pawl.app.Key), "WEBHOOK_SECRET": pawl.app.WebhookSecret, "WEBHOOK_PATH": "/webhook",
		"HOST": "127.0.0.1", "PORT": port, "NODE_ENV": "production", "LOG_LEVEL": "warn", "GHE_PROTOCOL": "http", "GHE_HOST": strings.TrimPrefix(g.URL, "http://"),
	})
	probot := l.start(l.tools, "node", "probot.mjs")
	probot.await("ready", 1)

	deliveries, sent := l.labelledIssues(pawl.app.WebhookSecret), 0
	both := func(count, repeats int) []time.Duration {
		sent += count * repeats
		return medians(repeats,
			func() time.Duration { return burst("127.0.0.1:"+port, deliveries, count, http.StatusOK) },
			func() time.Duration { return burst(pawl.address, deliveries, count, http.StatusAccepted) })
	}
	both(2000, 1) // Node.js compiles what runs often.
	for _, count := range []int{2000, 20_000} {
		took, theirs, ours := both(count, 3), probot.peakMemory(), pawl.peakMemory()
		rate := func(d time.Duration) string { return number(int(float64(count)/d.Seconds())) + " a second" }
		input, speed := fmt.Sprintf("%s over %d repositories", number(count), burstRepositories), ratio(took[0], took[1])
		l.add(result{"Webhooks against Probot: rate", input, rate(took[0]), rate(took[1]), times(speed), "at least 2x", speed >= 2},
			result{"Webhooks against Probot: peak memory", input, fmt.Sprint(theirs, " MB"), fmt.Sprint(ours, " MB"), times(ratio(ours, theirs)), "at most 0.5x", 2*ours <= theirs})
	}
	pawl.require(pawl.metric(`pawl_webhooks_total\{result="stored"\}`) == sent && pawl.metric(`pawl_errands\{kind="goal"\}`) == burstRepositories, "did not store every delivery")
	probot.stop()
	probot.require(probot.count(fmt.Sprintf(`handled %d\n`, sent)) == 1, "did not handle every delivery")
}

// labelledIssues returns GitHub's example of a labelled issue for each repository, as whole signed requests.
func (l *lab) labelledIssues(secret string) (requests [][]byte) {
	type event struct {
		Name     string
		Examples []json.RawMessage
	}
	var events []event
	check(json.Unmarshal(must(os.ReadFile(filepath.Join(l.tools, "node_modules/@octokit/webhooks-examples/api.github.com/index.json"))), &events))
	examples := events[slices.IndexFunc(events, func(e event) bool { return e.Name == "issues" })].Examples
	labelled := slices.IndexFunc(examples, func(p json.RawMessage) bool { return bytes.Contains(p, []byte(`"action": "labeled"`)) })
	example := string(must(json.Marshal(examples[labelled])))
	for i := range burstRepositories {
		d := hub.Sign(secret, "issues", []byte(strings.NewReplacer(`"bug"`, `"pawl"`, "Hello-World", fmt.Sprint("repository-", i)).Replace(example)))
		requests = append(requests, fmt.Appendf(nil, "POST /webhook HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n"+
			"X-GitHub-Event: %s\r\nX-GitHub-Delivery: %s\r\nX-Hub-Signature-256: %s\r\n\r\n%s", len(d.Body), d.Event, d.ID, d.Signature, d.Body))
	}
	return requests
}

// burst sends ready-made bytes, since the sender shares the processors with the server.
func burst(address string, requests [][]byte, count, status int) time.Duration {
	var sent atomic.Int64
	send := func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		defer conn.Close()
		replies := bufio.NewReader(conn)
		for n := int(sent.Add(1)); n <= count; n = int(sent.Add(1)) {
			if _, err := conn.Write(requests[n%len(requests)]); err != nil {
				return err
			}
			reply, err := http.ReadResponse(replies, nil)
			if err != nil {
				return err
			}
			if text, _ := io.ReadAll(reply.Body); reply.Body.Close() != nil || reply.StatusCode != status {
				return fmt.Errorf("%s answered %s: %s", address, reply.Status, text)
			}
		}
		return nil
	}
	return timed(func() {
		var senders errgroup.Group
		for range connections {
			senders.Go(send)
		}
		check(senders.Wait())
	})
}
