package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/pawl/pawl/internal/standin/model"
)

// scriptedAgent is the program for harness: command. It sends its prompt through the gateway
// to the scripted model, and runs the shell script that comes back.
func scriptedAgent() {
	turn, prompt := os.ExpandEnv("$PAWL_ROLE-$PAWL_LOOP-$PAWL_ATTEMPT"), []byte("No prompt.")
	if len(os.Args) > 1 {
		turn = os.Args[1]
	} else {
		prompt = must(io.ReadAll(os.Stdin))
	}
	body := fmt.Sprintf(`{"model": "claude-sonnet-4-6", "max_tokens": 1000, "messages": [{"role": "user", "content": %s}]}`, must(json.Marshal(turn+"\n"+string(prompt))))
	request := must(http.NewRequest(http.MethodPost, os.Getenv("ANTHROPIC_BASE_URL")+"/v1/messages", strings.NewReader(body)))
	request.Header = http.Header{"X-Api-Key": {os.Getenv("ANTHROPIC_API_KEY")}, "Anthropic-Version": {"2023-06-01"}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		log.Fatal(err)
	}
	text := must(io.ReadAll(response.Body))
	_ = response.Body.Close()
	var reply struct{ Content []struct{ Text string } }
	if json.Unmarshal(text, &reply) != nil || len(reply.Content) == 0 {
		log.Fatalf("the model answered %s", text)
	}
	log.Fatal(syscall.Exec("/bin/sh", []string{"sh", "-ec", reply.Content[0].Text}, append(os.Environ(), "AGENT="+os.Args[0])))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// agents is the scripted model of one scenario. It answers from the files in the folder "agent".
type agents struct {
	world  *world
	server *model.Server

	mu    sync.Mutex
	turns []string
}

func startAgents(w *world) (a *agents, err error) {
	a = &agents{world: w}
	a.server, err = model.Start(a.reply)
	return a, err
}

func (a *agents) reply(r model.Request) model.Reply {
	turn, prompt, _ := strings.Cut(r.Prompt, "\n")
	a.mu.Lock()
	a.turns = append(a.turns, turn)
	a.mu.Unlock()
	prompts := filepath.Join(a.world.dir, "prompts")
	_ = os.MkdirAll(prompts, 0o755)
	_ = os.WriteFile(filepath.Join(prompts, turn), []byte(prompt), 0o644)
	if script := a.find(turn, ".host"); script != nil {
		cmd := exec.Command("sh", "-ec", string(script))
		cmd.Dir, cmd.Env = a.world.dir, a.world.env.List()
		if output, err := cmd.CombinedOutput(); err != nil {
			a.world.t.Errorf("the host's script for %s: %v: %s", turn, err, output)
		}
		if a.find(turn, "") == nil {
			return model.Reply{Text: "true"}
		}
	}
	if text := a.find(turn, ".error"); text != nil {
		var failure model.Error
		if err := json.Unmarshal(text, &failure); err != nil {
			a.world.t.Errorf("the error for %s: %v", turn, err)
		}
		return model.Reply{Error: &failure}
	}
	switch script := a.find(turn, ""); {
	case script == nil:
		return model.Reply{Text: "echo the scenario has no turn " + turn + " >&2; exit 1"}
	case bytes.HasPrefix(script, []byte("{")):
		return model.Reply{Text: "cat <<'END_OF_ANSWER'\n" + string(script) + "END_OF_ANSWER"}
	default:
		return model.Reply{Text: string(script)}
	}
}

// find returns the most specific file for a turn: for ROLE-LOOP-ATTEMPT, for ROLE-LOOP, or for ROLE.
func (a *agents) find(turn, suffix string) []byte {
	for parts := strings.Split(turn, "-"); len(parts) > 0; parts = parts[:len(parts)-1] {
		if data, err := os.ReadFile(filepath.Join(a.world.dir, "agent", strings.Join(parts, "-")+suffix)); err == nil {
			return data
		}
	}
	return nil
}

func (w *world) printCalls([]string) {
	w.agents.mu.Lock()
	defer w.agents.mu.Unlock()
	w.printLines(w.agents.turns)
}

func (w *world) printLines(lines []string) {
	out := w.Stdout()
	for _, line := range lines {
		fmt.Fprintln(out, line)
	}
}
