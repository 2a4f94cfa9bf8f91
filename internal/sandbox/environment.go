package sandbox

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/environ"
)

// homeVariables name installations. A tool that would look in the user's home has its default here,
// since a command's home is another.
var homeVariables = map[string]string{
	"GOROOT": "", "JAVA_HOME": "", "PYENV_ROOT": "", "RBENV_ROOT": "", "ASDF_DIR": "",
	"RUSTUP_HOME": ".rustup", "ASDF_DATA_DIR": ".asdf", "MISE_DATA_DIR": ".local/share/mise",
}

// toolHomes returns those of homeVariables that name a folder.
func toolHomes(d disk, env environ.Vars) environ.Vars {
	homes := environ.Vars{}
	for name, usual := range homeVariables {
		dir := env[name]
		if dir == "" && usual != "" {
			dir = filepath.Join(env["HOME"], usual)
		}
		if d.isFolder(dir) {
			homes[name] = dir
		}
	}
	return homes
}

// commandEnv is all that a command takes from the user's environment. It names only the folders that usable accepts.
func commandEnv(d disk, env environ.Vars, usable func(dir string) bool) environ.Vars {
	folders := func(name string) string {
		return strings.Join(slices.DeleteFunc(filepath.SplitList(env[name]), func(dir string) bool { return !usable(dir) }), ":")
	}
	homes := toolHomes(d, env)
	maps.DeleteFunc(homes, func(_, dir string) bool { return !usable(dir) })
	return environ.Vars{"PATH": cmp.Or(folders("PATH"), "/usr/bin:/bin"), "LANG": "C.UTF-8", "TZ": "UTC", "CI": "true"}.With(
		homes,
		env.Only("RUSTUP_TOOLCHAIN", "PYENV_VERSION", "RBENV_VERSION"),
		environ.Vars{"LD_LIBRARY_PATH": folders("LD_LIBRARY_PATH")}.Only("LD_LIBRARY_PATH"), // A runner's Python needs it.
	)
}

// reaches reports whether commands see anything in a folder.
func (v *view) reaches(dir string) bool {
	resolved, _ := v.resolve(dir)
	if resolved == "" || v.isPrivate(resolved) || within(v.home, resolved) {
		return false
	}
	return v.shows(resolved) || slices.ContainsFunc(v.mounts(), func(m Mount) bool { return !m.hides() && within(m.Guest, resolved) })
}

// etcFiles replace those of the host that name its users and neighbours.
var etcFiles = map[string]string{
	"passwd":        "root:x:0:0::/root:/bin/sh\npawl:x:1000:1000::" + Home + ":/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
	"group":         "root:x:0:\npawl:x:1000:\nnogroup:x:65534:\n",
	"hosts":         "127.0.0.1 localhost pawl\n::1 localhost\n",
	"nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}

// settings returns the mounts of the files that every command gets, after writing Pawl's own to dir.
func settings(env environ.Vars, dir string) ([]Mount, error) {
	var mounts []Mount
	// asdf and mise look for this file in each folder above the workspace, so a repository's own comes first.
	if versions := filepath.Join(env["HOME"], ".tool-versions"); filepath.IsAbs(versions) {
		mounts = append(mounts, Mount{Host: versions, Guest: filepath.Join(filepath.Dir(Work), ".tool-versions")})
	}
	for name, text := range etcFiles {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			return nil, err
		}
		mounts = append(mounts, Mount{Host: filepath.Join(dir, name), Guest: "/etc/" + name})
	}
	return mounts, nil
}
