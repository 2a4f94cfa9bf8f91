package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/environ"
)

// systemFolders hold the system's programs and libraries.
var systemFolders = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"}

// etcPatterns are the parts of /etc that programs need. The rest may hold credentials.
var etcPatterns = []string{
	"alternatives", "ld.so.*", "ssl/certs", "ssl/openssl.cnf", "ca-certificates", "pki/tls/certs", "pki/ca-trust", "crypto-policies",
	"localtime", "os-release", "protocols", "services", "mime.types", "fonts", "java*", "python3*", "perl", "terminfo",
}

// etcFiles replace those of the host that name its users and neighbours.
var etcFiles = map[string]string{
	"passwd":        "root:x:0:0::/root:/bin/sh\npawl:x:1000:1000::/home/pawl:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
	"group":         "root:x:0:\npawl:x:1000:\nnogroup:x:65534:\n",
	"hosts":         "127.0.0.1 localhost pawl\n::1 localhost\n",
	"nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}

// baseEnv is all that a command takes from the user's environment.
func baseEnv(env environ.Vars) environ.Vars {
	path := slices.DeleteFunc(filepath.SplitList(env["PATH"]), func(dir string) bool { return !filepath.IsAbs(dir) })
	return environ.Vars{"PATH": cmp.Or(strings.Join(path, ":"), "/usr/bin:/bin"), "LANG": "C.UTF-8", "TZ": "UTC", "CI": "true"}
}

// systemView returns the bubblewrap arguments that show the system's tools, read-only.
func systemView(env environ.Vars, dir string, private []string) ([]string, error) {
	var args []string
	for _, folder := range systemFolders {
		if target, err := os.Readlink(folder); err == nil {
			args = append(args, "--symlink", target, folder)
		} else {
			args = append(args, "--ro-bind-try", folder, folder)
		}
	}
	for _, pattern := range etcPatterns {
		matches, _ := filepath.Glob("/etc/" + pattern)
		for _, path := range matches {
			args = append(args, "--ro-bind-try", path, path)
		}
	}
	for name, text := range etcFiles {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			return nil, err
		}
		args = append(args, "--ro-bind", filepath.Join(dir, name), "/etc/"+name)
	}
	for _, folder := range append(private, env["HOME"]) {
		if strings.HasPrefix(folder, "/usr/") {
			args = append(args, "--tmpfs", folder)
		}
	}
	return args, nil
}
