package app

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/run"
)

// credentials are the App's identity, as the set-up page saves it.
type credentials struct {
	ID            int64  `json:"id"`
	Key           string `json:"key"`
	WebhookSecret string `json:"webhook_secret"`
}

const credentialsFile, keyVariable = "app.json", "PAWL_APP_KEY_FILE"

func (c credentials) app() *github.App { return &github.App{ID: c.ID, Key: []byte(c.Key)} }

// stateDir returns the folder for the credentials and the queue, and makes it if it is not there.
func stateDir(given string, env environ.Vars) (string, error) {
	switch {
	case given != "":
	case filepath.IsAbs(env["XDG_STATE_HOME"]):
		given = filepath.Join(env["XDG_STATE_HOME"], "pawl")
	case filepath.IsAbs(env["HOME"]):
		given = filepath.Join(env["HOME"], ".local", "state", "pawl")
	default:
		return "", run.Invalid("there is no folder for the App's key and queue; set HOME, or give --state")
	}
	if err := os.MkdirAll(given, 0o700); err != nil {
		return "", run.Invalid("making the folder for the App's key and queue (--state moves it): %w", err)
	}
	return filepath.Abs(given)
}

// loadCredentials reads the environment, or else what the set-up page saved. It returns nil if neither has any.
func loadCredentials(o run.Options, dir string) (*credentials, error) {
	app, err := o.GitHubApp()
	secret := strings.TrimSpace(o.Env["PAWL_WEBHOOK_SECRET"])
	switch {
	case err != nil:
		return nil, err
	case app != nil && secret != "":
		return &credentials{app.ID, string(app.Key), secret}, nil
	case app != nil || secret != "":
		return nil, run.Invalid("set all of PAWL_APP_ID, PAWL_APP_KEY_FILE and PAWL_WEBHOOK_SECRET from the App's settings page, or none of them")
	}
	file, c := filepath.Join(dir, credentialsFile), new(credentials)
	text, err := os.ReadFile(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, run.Invalid("reading the App's credentials: %w", err)
	case json.Unmarshal(text, c) != nil || c.ID == 0 || c.Key == "" || c.WebhookSecret == "":
		return nil, run.Invalid("%s does not hold an App's id, key and webhook_secret; restore it, or move it away to register a new App", file)
	}
	return c, nil
}

// save writes the whole file or nothing, readable by its owner alone.
func (c credentials) save(dir string) error {
	text, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(dir, credentialsFile), append(text, '\n'), 0o600, renameio.WithTempDir(dir), renameio.WithStaticPermissions(0o600))
}
