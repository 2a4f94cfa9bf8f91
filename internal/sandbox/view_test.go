package sandbox

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/pawl/pawl/internal/environ"
)

// A machine is a disk in words. In a path, ~ is the home; a final * marks a program, @TARGET a link, and !PATH a #! line.
type machine struct {
	name, env, private string
	shown, unseen      string
}

func (m machine) view() (*view, environ.Vars) {
	words := func(s string) []string { return strings.Fields(strings.ReplaceAll(s, "~", "/home/u")) }
	files := fstest.MapFS{"home/u/.ssh/key": {}}
	for _, word := range words(m.shown + " " + m.unseen) {
		file := &fstest.MapFile{Mode: 0o644}
		if _, target, ok := strings.Cut(word, "@"); ok {
			file = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
		} else if _, interpreter, ok := strings.Cut(word, "!"); ok || strings.HasSuffix(word, "*") {
			file = &fstest.MapFile{Mode: 0o755, Data: []byte("#!" + interpreter + "\n")}
		}
		files[pathOf(word)[1:]] = file
	}
	env := environ.Parse(words("HOME=~ " + m.env))
	return newView(disk{files}, env, words(m.private)), env
}

func pathOf(word string) string {
	return strings.ReplaceAll(word[:strings.IndexAny(word+"*", "*@!")], "~", "/home/u")
}

var machines = []machine{
	{name: "system", env: "PATH=/usr/bin:/bin CARGO_HOME=/usr/local/cargo",
		shown: "/usr/bin/sh* /bin@usr/bin /etc/ssl/certs/a.pem /etc/maven/m2.conf /usr/local/cargo/bin/cargo*",
		unseen: `/etc/shadow /etc/ssl/private/key /etc/maven/settings.xml /etc/npmrc /usr/etc/npmrc /usr/local/etc/npmrc /usr/src/app/.env
			/usr/local/cargo/credentials.toml /opt/app/bin/run* /srv/data ~/.npmrc`},
	{name: "own scripts", env: "PATH=~/bin", shown: "~/bin/tool* ~/bin/run@../code/run.sh ~/code/run.sh*",
		unseen: "~/bin/.env ~/bin/.git/config ~/bin/notes@~/notes ~/notes ~/lib/mine ~/share/mine ~/code/main.go ~/bin/loop@loop"},
	{name: "home on PATH", env: "PATH=~:/home:/:.:bin", unseen: "~/tool* ~/lib/mine ~/bin/tool*"},
	{name: "go", env: "PATH=~/sdk/go/bin:~/go/bin",
		shown:  "~/sdk/go/bin/go* ~/sdk/go/pkg/tool/compile* ~/sdk/go/src/fmt/print.go ~/sdk/go/go.env ~/go/bin/gopls*",
		unseen: "~/go/src/mine/main.go ~/go/pkg/mod/private/main.go ~/.config/go/env"},
	{name: "nvm", env: "PATH=~/.nvm/v22/bin",
		shown:  "~/.nvm/v22/bin/node* ~/.nvm/v22/bin/npm@../lib/node_modules/npm/cli.js ~/.nvm/v22/lib/node_modules/npm/cli.js* ~/.nvm/v22/include/node/v8.h",
		unseen: "~/.nvm/v22/etc/npmrc ~/.npmrc ~/.nvm/v18/bin/node*"},
	{name: "pyenv", env: "PATH=~/.pyenv/shims",
		shown:  "~/.pyenv/shims/python* ~/.pyenv/libexec/pyenv* ~/.pyenv/versions/3/bin/python* ~/.pyenv/version",
		unseen: "~/.pyenv/.git/config ~/.pyenv/versions/3/pip.conf ~/.pypirc"},
	{name: "rustup", env: "PATH=~/.cargo/bin",
		shown:  "~/.cargo/bin/rustup* ~/.cargo/bin/cargo@rustup ~/.rustup/settings.toml ~/.rustup/toolchains/stable/bin/rustc*",
		unseen: "~/.cargo/credentials.toml ~/.cargo/config.toml ~/.cargo/registry/src/private"},
	{name: "conda", env: "PATH=~/conda/condabin",
		shown:  "~/conda/condabin/conda* ~/conda/bin/python* ~/conda/conda-meta/history ~/conda/ssl/cert.pem ~/conda/x86_64-conda-linux-gnu/sysroot/libc",
		unseen: "~/conda/.condarc ~/conda/etc/conda/activate.d/token.sh ~/conda/envs/other/bin/python* ~/conda/pkgs/urls.txt"},
	{name: "sdkman", env: "PATH=~/.sdkman/maven/current/bin JAVA_HOME=~/.sdkman/java/current",
		shown: `~/.sdkman/java/current@21 ~/.sdkman/java/21/lib/jvm.cfg ~/.sdkman/java/21/conf/security/java.security
			~/.sdkman/maven/current@3 ~/.sdkman/maven/3/bin/m2.conf ~/.sdkman/maven/3/boot/a.jar`,
		unseen: "~/.sdkman/maven/3/conf/settings.xml ~/.m2/settings.xml"},
	{name: "asdf and mise", env: "PATH=~/.asdf/shims:~/.local/share/mise/shims",
		shown: `~/.asdf/shims/node* ~/.asdf/installs/nodejs/22/bin/node* ~/.asdf/plugins/nodejs/bin/exec-env*
			~/.local/share/mise/shims/go@~/.local/bin/mise ~/.local/bin/mise* ~/.local/share/mise/installs/go/1/bin/go*`,
		unseen: "~/.asdf/installs/nodejs/22/etc/npmrc ~/.config/mise/config.toml ~/.local/share/keyrings/login"},
	{name: "pipx and uv", env: "PATH=~/.local/bin",
		shown: `~/.local/bin/ruff@~/.local/share/uv/tools/ruff/bin/ruff ~/.local/share/uv/tools/ruff/bin/ruff* ~/.local/share/uv/tools/ruff/pyvenv.cfg
			~/.local/share/uv/tools/ruff/lib/ruff.py ~/.local/share/uv/tools/ruff/bin/python@~/py/bin/python ~/py/bin/python* ~/py/lib/os.py
			~/.local/bin/script!~/venv/bin/python ~/venv/bin/python* ~/venv/lib/script.py`,
		unseen: "~/.local/share/keyrings/login ~/.local/lib/mine ~/.local/state/history ~/.local/share/uv/tools/ruff/uv-receipt.toml"},
	{name: "runner", env: "PATH=/opt/cache/Python/x64:/opt/cache/Python/x64/bin:~/_tool/uv/1 RUNNER_TOOL_CACHE=~/_tool",
		shown:  "/opt/cache/Python/x64/bin/python* /opt/cache/Python/x64/lib/libpython.so ~/_tool/uv/1/uv* ~/_tool/uv/1/data",
		unseen: "/opt/cache/Python/x64/pip.conf /opt/other/data ~/_work/repository/file ~/.credentials"},
	{name: "a link from the system", env: "PATH=/usr/bin",
		shown:  "/usr/bin/chrome@/etc/alternatives/chrome /etc/alternatives/chrome@/opt/google/chrome/chrome /opt/google/chrome/chrome* /opt/google/chrome/icu.dat",
		unseen: "/opt/google/token"},
	{name: "another project on PATH", env: "PATH=~/shop/bin", shown: "~/shop/bin/rails*", unseen: "~/shop/.git/HEAD ~/shop/lib/billing.rb ~/shop/.env"},
	{name: "the repository on PATH", env: "PATH=~/repo/bin:~/repo/node_modules/.bin:~/repo/out:~/bin JAVA_HOME=~/repo/jdk", private: "~/repo",
		unseen: `~/repo/bin/tool* ~/repo/lib/code ~/repo/node_modules/.bin/x* ~/repo/jdk/lib/jvm.cfg ~/bin/tool@~/repo/bin/tool
			~/repo/out@~/elsewhere ~/elsewhere/tool*`},
	{name: "private under the system and behind links", env: "PATH=/usr/bin:/home/u/tools/bin", private: "/srv/state ~/tools/lib/repo",
		shown:  "/usr/bin/sh* /usr/share/doc/a ~/tools/bin/tool* ~/tools/lib/a",
		unseen: "/srv/state@/usr/share/pawl /usr/share/pawl/mirror ~/tools/lib/repo/file"},
	{name: "a home under the system", env: "HOME=/var/u PATH=/var/u/node/bin",
		shown:  "/var/u@/usr/users/u /usr/users/u/node/bin/node* /usr/users/u/node/lib/a",
		unseen: "/usr/users/u/.netrc /usr/users/u/node/etc/npmrc"},
	{name: "a home under /opt", env: "HOME=/opt/ci/u PATH=/opt/ci/u/scripts", shown: "/opt/ci/u/scripts/run*", unseen: "/opt/ci/u/scripts/.env"},
	{name: "no home", env: "HOME=/ PATH=/usr/bin", shown: "/usr/bin/sh*", unseen: "/root/.netrc"},
}

// mounted judges by the mounts alone, as bubblewrap would: the last one above a file decides.
func mounted(mounts []Mount, path string) (shows bool) {
	for _, m := range mounts {
		if within(path, m.Guest) {
			shows = !m.hides()
		}
	}
	return shows
}

func TestViewShowsToolchainsAndNothingElse(t *testing.T) {
	t.Parallel()
	for _, m := range machines {
		v, _ := m.view()
		mounts := v.mounts()
		for word := range strings.FieldsSeq(m.shown) {
			want(t, m.name+" shows "+word, mounted(mounts, pathOf(word)), true)
		}
		for word := range strings.FieldsSeq(m.unseen + " ~/.ssh/key") {
			want(t, m.name+" shows "+word, mounted(mounts, pathOf(word)), false)
		}
		if i := slices.IndexFunc(mounts, func(m Mount) bool { return m.Access == Writable || m.Access == Overlay }); i >= 0 {
			t.Errorf("%s can write to %s", m.name, mounts[i].Guest)
		}
	}
}

func TestEnvironmentNamesOnlyWhatShows(t *testing.T) {
	t.Parallel()
	v, env := machine{
		env: `PATH=~/repo/bin:~/.cargo/bin:.:~:/gone:/usr/bin JAVA_HOME=~/jdk GOROOT=~/repo/go CARGO_HOME=~/.cargo
			LD_LIBRARY_PATH=~/jdk/lib:~/mine PYENV_VERSION=3.13 NPM_TOKEN=secret`,
		private: "~/repo",
		shown:   "/usr/bin/sh* ~/.cargo/bin/cargo* ~/.rustup/toolchains/a ~/jdk/lib/jvm.cfg",
		unseen:  "~/repo/bin/tool* ~/repo/go/pkg/tool/a ~/mine/a.so",
	}.view()
	want(t, "the environment", strings.Join(commandEnv(v.disk, env, v.reaches).List(), " "),
		"CI=true JAVA_HOME=/home/u/jdk LANG=C.UTF-8 LD_LIBRARY_PATH=/home/u/jdk/lib PATH=/home/u/.cargo/bin:/usr/bin "+
			"PYENV_VERSION=3.13 RUSTUP_HOME=/home/u/.rustup TZ=UTC")
}
