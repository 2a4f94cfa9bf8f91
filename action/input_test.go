package action

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/sethvargo/go-githubactions"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/run"
)

// TestEveryInputArrives does what act cannot: it gives every step all the inputs, where GitHub gives a composite action none.
func TestEveryInputArrives(t *testing.T) {
	var action struct {
		Inputs map[string]struct{ Description string }
		Runs   struct {
			Steps []struct{ Env map[string]string }
		}
	}
	check(t, yaml.Unmarshal(read(t, "action.yml"), &action))
	unread := action.Runs.Steps[len(action.Runs.Steps)-1].Env
	passed, manual := environ.Vars(unread).With(action.Runs.Steps[0].Env), string(read(t, "docs/action.md"))
	for name := range action.Inputs {
		if got := passed["INPUT_"+strings.ToUpper(name)]; got != "${{ inputs."+name+" }}" {
			t.Errorf("action.yml passes the input %s as %q", name, got)
		}
		if !strings.Contains(manual, "`"+name+"`") {
			t.Errorf("docs/action.md lacks the input %s", name)
		}
	}
	given := maps.Clone(unread)
	j := &job{runner: githubactions.New(githubactions.WithGetenv(func(name string) string {
		if delete(unread, name); given[name] == "" {
			t.Errorf("Pawl reads %s, which action.yml does not pass", name)
		}
		return ""
	}))}
	if _, err := j.prepare(); err != nil || len(unread) > 0 {
		t.Errorf("Pawl does not read %v (error: %v)", unread, err)
	}
}

func TestSigningKeyIsPrivateAndRemoved(t *testing.T) {
	env := environ.Vars{"RUNNER_TEMP": t.TempDir(), "INPUT_SIGNING_KEY": "first\nlast"}
	j := &job{options: run.Options{Env: env}, runner: githubactions.New(githubactions.WithGetenv(func(name string) string { return env[name] }))}
	cleanUp, err := j.prepare()
	check(t, err)
	file := j.options.Env["PAWL_SIGNING_KEY_FILE"]
	info, err := os.Stat(file)
	check(t, err)
	// ssh-keygen refuses a key that others can read, or that has lost its last line break.
	if text, _ := os.ReadFile(file); string(text) != "first\nlast\n" || info.Mode() != 0o600 {
		t.Errorf("the file holds %q, with mode %v", text, info.Mode())
	}
	cleanUp()
	if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the key is still there: %v", err)
	}
}
