package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/standin/model"
)

//go:embed agent.sh
var agentScript string

const (
	specText  = "# Scripts\n\nEach script prints its own name.\n"
	endOfSpec = "Here ends the expanded spec." // as agent.sh writes it
)

// A call is what an agent tells the benchmark from inside its sandbox. The gateway is its only way out.
type call struct {
	Role      goal.Role
	Loop      int
	Prompt    string
	FirstByte time.Duration `json:",omitempty"`
	at        time.Time
}

// reportingAgent is this program as harness: command. It reports its call to the scripted model, and then acts as agent.sh.
// Given only a size, it reports the time to the first byte for requests of that size.
func reportingAgent(args []string) {
	env := environ.Parse(os.Environ())
	c := call{Role: goal.Role(env["PAWL_ROLE"]), Loop: must(strconv.Atoi(env["PAWL_LOOP"])), Prompt: string(must(io.ReadAll(os.Stdin)))}
	if len(args) == 1 {
		c.FirstByte = medianFirstByte(env, must(strconv.Atoi(args[0])))
	}
	ask(env, string(must(json.Marshal(c))))
	script := exec.Command("sh", append([]string{"-c", agentScript, "agent.sh"}, args...)...)
	script.Stdout, script.Stderr = os.Stdout, os.Stderr
	check(script.Run())
}

// ask has the model stream a reply, and returns the time to the first byte of its body.
func ask(env environ.Vars, prompt string) time.Duration {
	body := fmt.Sprintf(`{"model":"claude-sonnet-4-6","max_tokens":100,"stream":true,"messages":[{"role":"user","content":%s}]}`, must(json.Marshal(prompt)))
	r := must(http.NewRequest(http.MethodPost, env["ANTHROPIC_BASE_URL"]+"/v1/messages", strings.NewReader(body)))
	r.Header.Set("X-Api-Key", env["ANTHROPIC_API_KEY"])
	r.Header.Set("Anthropic-Version", "2023-06-01")
	r.Header.Set("Content-Type", "application/json")
	start := time.Now()
	response, err := http.DefaultClient.Do(r)
	check(err)
	defer response.Body.Close()
	must(io.ReadFull(response.Body, make([]byte, 1)))
	took := time.Since(start)
	rest := string(must(io.ReadAll(response.Body)))
	expect(strings.Contains(rest, "message_stop"), "the model did not stream a whole reply: %s", rest)
	return took
}

// listen starts the scripted model. Each agent that reports to it goes on when heard returns.
func (l *lab) listen(heard func(call)) *model.Server {
	server := must(model.Start(func(r model.Request) model.Reply {
		if c := (call{at: time.Now()}); strings.HasPrefix(r.Prompt, "{") && json.Unmarshal([]byte(r.Prompt), &c) == nil {
			heard(c)
		}
		return model.Reply{Text: "Go on."}
	}))
	l.later(server.Close)
	l.env = l.env.With(server.Env().Only("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"))
	return server
}

// reporting returns settings whose agent is [reportingAgent].
func (l *lab) reporting(args ...string) string {
	return l.config(append([]string{filepath.Join(l.tools, "bench")}, args...)...)
}

// firstCall runs a local goal until an agent reports, and interrupts it there. It returns the call, and how long that took.
func (l *lab) firstCall(dir, config string) (call, time.Duration) {
	calls, over := make(chan call), make(chan struct{})
	defer close(over)
	l.listen(func(c call) {
		select {
		case calls <- c:
			<-over
		case <-over:
		}
	})
	spec, start := l.file("spec.md", specText), time.Now()
	p := l.pawl("run", "-C", dir, "--spec", spec, "--config", config)
	defer p.stop()
	c := p.next(calls)
	return c, c.at.Sub(start)
}

// next waits for a call by one of this process's agents.
func (p *process) next(calls <-chan call) (c call) {
	select {
	case c = <-calls:
	case <-p.ended:
		p.require(false, "ended before it called an agent")
	}
	return c
}
