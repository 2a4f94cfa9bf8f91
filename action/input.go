package action

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/secret"
)

// inputs are those of action.yml that do not go to the engine's options.
type inputs struct {
	issue         int
	spec          string
	timeout, wait time.Duration
	tools         string // the folder that CLIs are installed in
}

// variables names the inputs that stand for a variable of pawl run. One that is left out leaves the job's own variable.
var variables = map[string]string{
	"token": "GITHUB_TOKEN", "anthropic_api_key": secret.AnthropicKey, "claude_code_oauth_token": secret.ClaudeSubscription, "openai_api_key": secret.OpenAIKey,
}

// prepare reads the inputs, and sets the options from them. cleanUp removes the key that it had to write down.
func (j *job) prepare() (cleanUp func(), err error) {
	o := &j.options
	temp := cmp.Or(o.Env["RUNNER_TEMP"], o.Env["HOME"]) // Never a folder that other users share: programs run from it.
	j.spec, j.tools = j.runner.GetInput("spec"), filepath.Join(temp, "pawl-tools")
	o.Env = o.Env.With(environ.Vars{"PATH": o.Env["PATH"] + ":" + filepath.Join(j.tools, "bin")})
	maps.DeleteFunc(o.Env, func(name, _ string) bool { return strings.HasPrefix(name, "INPUT_") })
	for input, name := range variables {
		if value := j.runner.GetInput(input); value != "" {
			o.Env[name] = value
		}
	}
	o.Config, o.Provide = cmp.Or(j.runner.GetInput("config"), o.Config), j.provide
	if err := errors.Join(
		j.number("issue", &j.issue), j.duration("timeout", "5h30m", &j.timeout), j.duration("wait", "15m", &j.wait), j.readSandbox(), j.readApp(),
	); err != nil {
		return func() {}, &run.InputError{Err: err}
	}
	return j.keepSigningKey(temp)
}

func (j *job) number(name string, to *int) (err error) {
	if text := j.runner.GetInput(name); text != "" {
		if *to, err = strconv.Atoi(strings.TrimPrefix(text, "#")); err != nil || *to < 1 {
			return fmt.Errorf("the input %s is not a number above zero; correct it, or leave it out", name)
		}
	}
	return nil
}

func (j *job) duration(name, usual string, to *time.Duration) (err error) {
	text := cmp.Or(j.runner.GetInput(name), usual)
	if *to, err = time.ParseDuration(text); err != nil || *to < 0 {
		return fmt.Errorf("the input %s is %q; give a time with its unit, such as %s", name, text, usual)
	}
	return nil
}

func (j *job) readSandbox() error {
	switch kind := j.runner.GetInput("sandbox"); kind {
	case "none":
		j.options.NoSandbox = true
	case "", "bubblewrap":
	default:
		return fmt.Errorf("the input sandbox is %q; use bubblewrap or none", kind)
	}
	return nil
}

func (j *job) readApp() error {
	var id int
	err, key := j.number("app_id", &id), j.runner.GetInput("app_key")
	if err == nil && (id == 0) != (key == "") {
		err = errors.New("only one of the inputs app_id and app_key has a value; give both, and check the name of the secret")
	}
	if id != 0 {
		j.options.App = &github.App{ID: int64(id), Key: []byte(key)}
	}
	return err
}

// keepSigningKey writes the key to a file, which is how ssh-keygen takes it.
func (j *job) keepSigningKey(temp string) (cleanUp func(), err error) {
	key := j.runner.GetInput("signing_key")
	if key == "" {
		return func() {}, nil
	}
	file, err := os.CreateTemp(temp, "pawl-key")
	if err != nil {
		return func() {}, fmt.Errorf("saving the signing key: %w", err)
	}
	j.options.Env["PAWL_SIGNING_KEY_FILE"] = file.Name()
	_, err = fmt.Fprintln(file, key)
	return func() { _ = os.Remove(file.Name()) }, errors.Join(err, file.Close())
}
