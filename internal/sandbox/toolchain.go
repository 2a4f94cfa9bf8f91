package sandbox

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/environ"
)

// A layout is a kind of installation. Each field is a list of patterns, relative to the installation's folder.
type layout struct {
	marker string // one of these tells the kind
	parts  string // these show
	hidden string // these lie in the parts, and do not show
	cloned bool   // it may be a git checkout; a checkout of any other kind is someone's project
}

const prefixParts = "bin sbin lib lib64 libexec include share pyvenv.cfg "

// layouts are tried in order. None shows a prefix's etc or var, which hold the operator's settings and data.
var layouts = []layout{
	{marker: "pkg/tool", parts: "api bin lib misc pkg src go.env VERSION", cloned: true},                           // Go
	{marker: "lib/jvm.cfg jre/lib", parts: "bin conf include jmods jre lib release"},                               // a JDK
	{marker: "bin/m2.conf", parts: "bin boot lib conf/logging"},                                                    // Maven
	{marker: "conda-meta", parts: prefixParts + "condabin conda-meta ssl etc/fonts *-conda-*"},                     // conda
	{marker: "Cellar", parts: prefixParts + "Cellar opt etc/ca-certificates etc/fonts etc/openssl*", cloned: true}, // Homebrew
	{marker: "toolchains", parts: "toolchains settings.toml"},                                                      // rustup
	{ // pyenv, rbenv, asdf, mise and their like. After an install, pyenv's hook would fail on the read-only shims.
		marker: "shims", parts: "bin lib libexec shims plugins versions version installs *env.d", cloned: true,
		hidden: `versions/*/etc/npmrc versions/*/pip.conf versions/*/.condarc pyenv.d/exec/pip-rehash.bash
			installs/*/*/etc/npmrc installs/*/*/pip.conf installs/*/*/.condarc`,
	},
	{marker: "lib lib64 libexec", parts: prefixParts}, // Node, Python, Ruby, Gradle, and whatever else "make install" leaves
}

// programFolders are the folders of an installation that go on PATH.
var programFolders = []string{"bin", "sbin", "shims", "libexec", "condabin"}

func (v *view) addToolchains(env environ.Vars) {
	for _, dir := range filepath.SplitList(env["PATH"]) {
		v.addFolder(v.follow(dir))
	}
	for _, dir := range toolHomes(v.disk, env) {
		v.addInstallation(v.follow(dir))
	}
}

// addFolder adds a folder on PATH. One that is no part of an installation, such as ~/bin, shows its programs and nothing else.
func (v *view) addFolder(dir string) {
	if dir == "" || within(v.home, dir) {
		return
	}
	v.addInstallationOf(dir)
	v.addPrograms(dir)
}

// addPrograms adds those programs of a folder that do not show yet, or that are links and so may lead elsewhere.
func (v *view) addPrograms(dir string) {
	shown := v.shows(dir)
	for _, entry := range v.list(dir) {
		if !shown || entry.Type() == fs.ModeSymlink {
			v.addProgram(filepath.Join(dir, entry.Name()))
		}
	}
}

// addProgram adds a program, with the packages or the installation that it belongs to, and its interpreter.
func (v *view) addProgram(path string) {
	if !v.isProgram(path) {
		return
	}
	file := v.follow(path)
	if file == "" || v.shows(file) {
		return
	}
	if project, _, ok := strings.Cut(file, "/node_modules/"); ok {
		v.show(project + "/node_modules")
	} else {
		v.addInstallationOf(filepath.Dir(file))
	}
	v.show(file)
	v.addProgram(v.interpreter(file))
}

// addInstallationOf adds the installation, if any, whose programs are in dir.
func (v *view) addInstallationOf(dir string) {
	vendors := within(dir, v.toolCache) || within(filepath.Dir(dir), "/opt") && !within(dir, v.home)
	switch {
	case slices.Contains(programFolders, filepath.Base(dir)):
		v.addInstallation(filepath.Dir(dir))
	case vendors && v.layoutOf(dir) != nil:
		v.addInstallation(dir)
	case vendors && len(v.glob(dir, ".git")) == 0:
		v.show(dir) // An unpacked archive, such as a browser, with its files beside the program.
	}
}

func (v *view) addInstallation(dir string) {
	if dir == "" || dir == "/" || v.surveyed[dir] || v.rules[dir].hides() || within(v.home, dir) {
		return
	}
	v.surveyed[dir] = true
	if kind := v.layoutOf(dir); kind != nil {
		v.show(v.glob(dir, kind.parts)...)
		v.hide(v.glob(dir, kind.hidden)...)
		v.addPrograms(v.follow(filepath.Join(dir, "bin"))) // A virtual environment's python is a link to another installation.
	}
}

func (v *view) layoutOf(dir string) *layout {
	checkout := len(v.glob(dir, ".git")) > 0
	for i, kind := range layouts {
		if (kind.cloned || !checkout) && len(v.glob(dir, kind.marker)) > 0 {
			return &layouts[i]
		}
	}
	return nil
}
