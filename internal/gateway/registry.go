package gateway

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/secret"
)

// doorMark stands for the door's address in a mirror's variables.
const doorMark = "{door}"

// mirrors are the operator's registries, and the variables that lead programs to them.
type mirrors struct {
	list []mirror
	env  environ.Vars
}

func readMirrors(s settings) (mirrors, error) {
	m := mirrors{env: s.golang.Only("GONOSUMDB", "GONOPROXY", "GOPRIVATE", "GOSUMDB")}
	return m, cmp.Or(m.addGo(s), m.addPip(s), m.addNpm(s)) // npm's prefix is empty, so it must come last
}

func (m *mirrors) add(prefix string, base *url.URL, s settings) (door string) {
	added := mirror{prefix: prefix, base: base}
	if user := cmp.Or(base.User, s.netrc[base.Hostname()]); user != nil {
		password, _ := user.Password()
		added.auth, added.secrets = basicAuth(user), secret.Of(cmp.Or(password, user.Username()))
	}
	if prefix == "" && base.User == nil {
		added.auth = cmp.Or(s.npmAuth(base), added.auth)
	}
	_, credential, _ := strings.Cut(added.auth, " ")
	added.secrets, base.User = append(secret.Of(credential), added.secrets...), nil
	m.list = append(m.list, added)
	return doorMark + prefix
}

var goProxyEntry = regexp.MustCompile(`[^,|\s]+`)

// addGo takes even the default proxy through the door, since that redirects large modules to an object store.
func (m *mirrors) addGo(s settings) (err error) {
	relay := func(setting, entry string) string {
		if entry == "direct" || entry == "off" || strings.HasPrefix(entry, "file:") {
			return entry
		}
		base, parseErr := parseURL(setting, withScheme("https", entry))
		if err = cmp.Or(err, parseErr); err != nil {
			return ""
		}
		return m.add(fmt.Sprintf("/_go%d", len(m.list)), base, s)
	}
	m.env["GOPROXY"] = goProxyEntry.ReplaceAllStringFunc(cmp.Or(s.golang["GOPROXY"], "https://proxy.golang.org,direct"), func(entry string) string {
		return relay("GOPROXY", entry)
	})
	if key, address, ok := strings.Cut(strings.TrimSpace(s.golang["GOSUMDB"]), " "); ok {
		m.env["GOSUMDB"] = key + " " + relay("GOSUMDB", strings.TrimSpace(address))
	}
	return err
}

// addPip serves the folder above each index, since an index keeps its files beside it.
func (m *mirrors) addPip(s settings) error {
	for _, name := range []string{"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"} {
		for _, entry := range strings.Fields(s.env[name]) {
			base, err := parseURL(name, entry)
			if err != nil {
				return err
			}
			folder, index := path.Split(base.Path)
			base.Path, base.RawPath = strings.TrimSuffix(folder, "/"), ""
			m.env[name] = strings.TrimSpace(m.env[name] + " " + m.add(fmt.Sprintf("/_pip%d", len(m.list)), base, s) + "/" + index)
		}
	}
	return nil
}

// addNpm serves the registry at the door's root, since npm drops a registry's path from some addresses.
func (m *mirrors) addNpm(s settings) error {
	if s.npm["registry"] == "" {
		return nil
	}
	base, err := parseURL("npm's registry setting", s.npm["registry"])
	if err == nil {
		m.env["npm_config_registry"], m.env["npm_config_audit"] = m.add("", base, s)+"/", "false"
	}
	return err
}

// npmAuth finds a registry's credentials as npm does: under its address, or the nearest one above it.
func (s settings) npmAuth(registry *url.URL) string {
	for dir := "/" + strings.Trim(registry.Path, "/"); ; dir = path.Dir(dir) {
		at := "//" + registry.Host + strings.TrimSuffix(dir, "/")
		get := func(name string) string { return cmp.Or(s.npm[at+"/:"+name], s.npm[at+":"+name]) }
		password, _ := base64.StdEncoding.DecodeString(get("_password"))
		switch {
		case get("_authToken") != "":
			return "Bearer " + get("_authToken")
		case get("_auth") != "":
			return "Basic " + get("_auth")
		case get("username") != "":
			return basicAuth(url.UserPassword(get("username"), string(password)))
		case dir == "/":
			return ""
		}
	}
}
