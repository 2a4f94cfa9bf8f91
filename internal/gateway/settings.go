package gateway

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/pawl/pawl/internal/environ"
)

// settings are what the operator has told their own package managers.
type settings struct {
	env, golang, npm environ.Vars
	netrc            map[string]*url.Userinfo // by host
}

var npmVariable = regexp.MustCompile(`\$\{\w+\??\}`)

func readSettings(env environ.Vars) settings {
	configDir := cmp.Or(env["XDG_CONFIG_HOME"], filepath.Join(env["HOME"], ".config"))
	if runtime.GOOS == "darwin" {
		configDir = filepath.Join(env["HOME"], "Library", "Application Support")
	}
	golang := assignments(readFile(cmp.Or(env["GOENV"], filepath.Join(configDir, "go", "env"))))
	npm := environ.Vars{}
	for name, value := range env {
		if key, ok := strings.CutPrefix(strings.ToLower(name), "npm_config_"); ok && value != "" {
			npm[key] = value
		}
	}
	npmrc := npmVariable.ReplaceAllStringFunc(readFile(cmp.Or(npm["userconfig"], filepath.Join(env["HOME"], ".npmrc"))), func(reference string) string {
		return env[strings.Trim(reference, "${?}")]
	})
	return settings{
		env: env, golang: golang.With(env.Only("GOPROXY", "GOSUMDB", "GONOSUMDB", "GONOPROXY", "GOPRIVATE")), npm: assignments(npmrc).With(npm),
		netrc: logins(readFile(cmp.Or(env["NETRC"], filepath.Join(env["HOME"], ".netrc")))),
	}
}

// parseURL reads an address of the operator's. Its error does not quote it, since it may hold a password.
func parseURL(setting, text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, fmt.Errorf("%s is not an http:// or https:// address; correct it, or unset it", setting)
	}
	return u, nil
}

func withScheme(scheme, address string) string {
	if strings.Contains(address, "://") {
		return address
	}
	return scheme + "://" + address
}

// readFile returns "" for a file that is not there. A relative path, as an unset HOME gives, could lead into a repository.
func readFile(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	data, _ := os.ReadFile(path)
	return string(data)
}

// assignments reads name=value lines. A comment gives a name that nothing asks for.
func assignments(text string) environ.Vars {
	values := environ.Vars{}
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(line, "="); ok {
			values[strings.TrimSpace(name)] = strings.Trim(strings.TrimSpace(value), `"'`)
		}
	}
	return values
}

// logins reads a .netrc file's entries for named machines.
func logins(text string) map[string]*url.Userinfo {
	users := map[string]*url.Userinfo{}
	var machine, login, password string
	for words := strings.Fields(text); len(words) > 1 && words[0] != "default"; words = words[1:] {
		switch words[0] {
		case "machine":
			machine, login, password = words[1], "", ""
		case "login":
			login = words[1]
		case "password":
			password = words[1]
		default:
			continue
		}
		if words = words[1:]; password != "" {
			users[machine] = url.UserPassword(login, password)
		}
	}
	return users
}
