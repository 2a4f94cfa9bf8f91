package sandbox

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/pawl/pawl/internal/environ"
)

// A view is the part of the host that commands see, read-only and at the host's own paths.
// It is a function of the disk and the environment, and changes neither.
type view struct {
	disk
	home, toolCache string
	private         []string         // folders of which nothing shows, not even a program on PATH
	rules           map[string]Mount // by real path. The nearest rule above a file decides whether it shows
	surveyed        map[string]bool  // installations that have been added
}

// systemFolders hold the system's programs and libraries.
const systemFolders = "usr bin sbin lib lib32 lib64 libx32 nix/store"

// systemSettings are the parts of /etc that programs need. The rest may hold credentials.
const systemSettings = `alternatives ld.so.* ssl/certs ssl/openssl.cnf ca-certificates pki/tls/certs pki/ca-trust crypto-policies
	localtime os-release protocols services mime.types fonts terminfo chromium.d
	java* maven/m2.conf maven/logging python3* perl php R`

// systemSecrets lie in the system's folders, but hold the operator's own settings, data and sources.
const systemSecrets = "usr/etc usr/src usr/home usr/local/etc usr/local/src usr/local/var"

// newView returns the view of the system and of the toolchains that env leads to.
func newView(d disk, env environ.Vars, private []string) *view {
	v := &view{disk: d, rules: map[string]Mount{}, surveyed: map[string]bool{}}
	v.home, _ = d.resolve(env["HOME"])
	v.toolCache, _ = d.resolve(env["RUNNER_TOOL_CACHE"])
	v.show(d.glob("/", systemFolders)...)
	for _, path := range d.glob("/etc", systemSettings) {
		v.rules[path] = Mount{Host: path, Guest: path} // What a link here leads to shows in its place.
	}
	if slices.Contains([]string{"/", "/usr/bin", "/usr/sbin"}, v.home) { // as given to accounts that have no home
		v.home = ""
	}
	v.hide(d.glob("/", systemSecrets)...)
	v.hide(d.glob(env["CARGO_HOME"], "credentials* config*")...)
	v.hide(d.glob(v.home, ". .local .local/share .config")...) // None is an installation, whatever it holds.
	for _, folder := range private {
		if resolved, _ := d.resolve(folder); resolved != "" {
			v.private = append(v.private, resolved)
			v.hide(resolved)
		}
	}
	v.addToolchains(env)
	return v
}

// show adds files and folders, unless a rule names them already. A symbolic link is copied, and not followed.
func (v *view) show(paths ...string) {
	for _, path := range paths {
		if _, ruled := v.rules[path]; ruled || v.isPrivate(path) {
			continue
		}
		if target := v.readLink(path); target != "" {
			v.rules[path] = Mount{Host: target, Guest: path, Access: link}
		} else {
			v.rules[path] = Mount{Host: path, Guest: path}
		}
	}
}

// hide makes files and folders look empty, by whatever link they are reached.
func (v *view) hide(paths ...string) {
	for _, path := range paths {
		switch resolved, _ := v.resolve(path); {
		case resolved == "":
		case v.isFolder(resolved):
			v.rules[resolved] = Mount{Guest: resolved, Access: emptyFolder}
		default:
			v.rules[resolved] = Mount{Guest: resolved, Access: emptyFile}
		}
	}
}

// follow returns the real path of a file, and shows the links on the way.
// It returns "" if there is no such file, or if the way leads through a private folder.
func (v *view) follow(path string) string {
	resolved, links := v.resolve(path)
	way := slices.Collect(maps.Keys(links))
	if v.isPrivate(resolved) || slices.ContainsFunc(way, v.isPrivate) {
		return ""
	}
	v.show(way...)
	return resolved
}

func (v *view) isPrivate(path string) bool {
	return slices.ContainsFunc(v.private, func(dir string) bool { return within(path, dir) })
}

// shows reports whether commands see the file at a real path.
func (v *view) shows(path string) bool {
	for ; filepath.IsAbs(path) && path != "/"; path = filepath.Dir(path) {
		if rule, ok := v.rules[path]; ok {
			return !rule.hides()
		}
	}
	return false
}

// mounts returns the rules that make a difference, each folder before what lies in it.
func (v *view) mounts() (mounts []Mount) {
	for _, path := range slices.Sorted(maps.Keys(v.rules)) {
		if rule := v.rules[path]; rule.hides() == v.shows(filepath.Dir(path)) {
			mounts = append(mounts, rule)
		}
	}
	return mounts
}

// mountsFor returns what a program needs besides the view, even if it lies in a private folder.
func (v *view) mountsFor(program string) []Mount {
	wider := *v
	wider.private, wider.rules, wider.surveyed = nil, maps.Clone(v.rules), maps.Clone(v.surveyed)
	wider.addProgram(program)
	have := v.mounts()
	return slices.DeleteFunc(wider.mounts(), func(m Mount) bool { return slices.Contains(have, m) })
}

// coveredBy returns a part of the view that a command's mount would put out of sight, or "".
func (v *view) coveredBy(m Mount) string {
	if m.Host == m.Guest || m.hides() {
		return ""
	}
	for path, rule := range v.rules {
		if !rule.hides() && within(filepath.Dir(path), m.Guest) {
			return path
		}
	}
	return ""
}
