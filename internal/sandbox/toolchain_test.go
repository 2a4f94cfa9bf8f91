package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/testtool"
)

// install makes a program that prints a file of its own installation, and returns the program's path.
func install(t *testing.T, prefix, name string) string {
	write(t, filepath.Join(prefix, "lib", name), name+" works", 0o644)
	return write(t, filepath.Join(prefix, "bin", name), "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/../lib/"+name+"\"\n", 0o755)
}

func symlink(t *testing.T, target, path string) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.Symlink(target, path))
}

func TestToolchainsInTheHomeRunReadOnly(t *testing.T) {
	t.Parallel()
	env := testtool.Env(t)
	home := env["HOME"]
	tool := install(t, home+"/.tools/v1", "direct")
	symlink(t, "v1", home+"/.tools/current")
	symlink(t, install(t, home+"/.local/share/linked", "linked"), home+"/.local/bin/linked")
	write(t, home+"/.asdf/shims/shim", "#!/bin/sh\ncat ../.tool-versions $ASDF_DATA_DIR/installs/node/22/lib/node", 0o755)
	write(t, home+"/.tool-versions", "shim ", 0o644)
	install(t, home+"/.asdf/installs/node/22", "node")
	env["PATH"] = fmt.Sprintf("%[1]s/.tools/current/bin:%[1]s/.local/bin:%[1]s/.asdf/shims:%[1]s:%s", home, env["PATH"])
	repository := home + "/.tools/v1/lib/repository"
	secrets := []string{".npmrc", ".tools/v1/etc/npmrc", ".local/share/keys", ".local/bin/.env", ".asdf/installs/node/22/etc/npmrc", ".tools/v1/lib/repository/file"}
	for _, name := range secrets {
		write(t, filepath.Join(home, name), canary, 0o644)
	}

	w := isolated(t, env, repository)
	want(t, "output", w.sh("direct; echo; linked; echo; shim"), "direct works\nlinked works\nshim node works")
	for _, name := range secrets {
		outOfReach(t, w, "cat "+filepath.Join(home, name))
	}
	want(t, "after a write", w.sh("(echo 'echo changed' >"+tool+") 2>/dev/null; direct"), "direct works")

	_, err := w.Run(t.Context(), w.command("true", Mount{Host: t.TempDir(), Guest: home}))
	wantError(t, err, "would cover", "sandbox.Work")

	must(t, os.RemoveAll(home+"/.local"))
	want(t, "after another tool was removed", w.sh("direct"), "direct works")
}

func TestProgramBringsWhatItNeeds(t *testing.T) {
	t.Parallel()
	env, repository := testtool.Env(t), t.TempDir()
	modules := repository + "/.tools/node_modules"
	install(t, modules+"/@maker/agent", "agent")
	symlink(t, "../@maker/agent/bin/agent", modules+"/.bin/agent")
	secret := write(t, repository+"/.env", canary, 0o644)
	elsewhere := filepath.Join(t.TempDir(), "other")
	symlink(t, install(t, t.TempDir(), "other"), elsewhere)
	env["PATH"] = modules + "/.bin:" + env["PATH"]
	w := isolated(t, env, repository)

	path, mounts := w.Program("agent")
	want(t, "path", path, modules+"/.bin/agent")
	want(t, "mounts", fmt.Sprint(mounts), fmt.Sprint([]Mount{{Host: modules, Guest: modules}}))
	want(t, "with its mounts", w.sh(path+"; cat "+secret+" 2>/dev/null", mounts...), "agent works")
	want(t, "without them", w.sh(path+" 2>/dev/null; echo $?"), "127")

	path, mounts = w.Program(elsewhere)
	want(t, "through a link, with its mounts twice", w.sh(path, append(mounts, mounts...)...), "other works")

	path, mounts = w.Program("cat")
	want(t, "a program that shows already", fmt.Sprint(path, mounts), w.LookPath("cat")+"[]")
	path, mounts = None(env).Program("agent")
	want(t, "without a sandbox", fmt.Sprint(path, mounts), modules+"/.bin/agent[]")
	for _, name := range []string{"no-such-program", "", "./agent", secret, repository} {
		path, mounts = w.Program(name)
		want(t, "Program of "+name, fmt.Sprint(path, mounts), "[]")
	}
}

func TestEmptyPathFindsTheSystem(t *testing.T) {
	t.Parallel()
	want(t, "output", newWorld(t, None(environ.Vars{})).sh("basename /works"), "works")
}
