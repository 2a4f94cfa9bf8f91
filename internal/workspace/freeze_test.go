package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// develop runs a script as the Developer would, and freezes its work.
func (w *world) develop(base files, script string) (tree, held string) {
	w.t.Helper()
	commit := w.commit(base)
	space := w.checkout(commit)
	w.sh(space, script)
	frozen, err := w.Freeze(w.t.Context(), space, commit)
	must(w.t, err)
	for _, h := range frozen.Held {
		held += h.Path + ": " + h.Reason + "\n"
	}
	return frozen.Tree, held
}

var (
	plainFiles = files{"a": "one", "dir/b": "two", "run": program + "true", "alias": link + "a"}
	crlfFiles  = files{
		".gitattributes": "* text=auto\n*.txt text\n*.bat text eol=crlf\n*.id ident\n*.bin filter=lfs\n",
		"stored.txt":     "a\r\nb\r\n", "mixed": "a\r\nb\n", "run.bat": "a\nb\n", "a.id": "$Id: old $\n", "big.bin": "pointer\n",
	}
	forced        = files{".gitignore": "*.jar\n*.bak\nbuild/\n", "app/a": "one", "app/lib/dep.jar": "jar"}
	withSubmodule = files{"a": "one", "vendor/lib": submodule + strings.Repeat("12", 20), ".gitmodules": "[submodule \"lib\"]\n\tpath = vendor/lib\n\turl = ../lib\n"}
)

func TestFreezeTakesTheFiles(t *testing.T) {
	t.Parallel()
	const commitAll = "git add -A; git -c user.name=A -c user.email=a@pawl.invalid commit -qm x"
	shared := newWorld(t, installed)
	for _, c := range []struct {
		name   string
		base   files
		script string
		want   files
	}{
		{"no change", plainFiles, "true", plainFiles},
		{"an empty commit", files{}, "printf new >a", files{"a": "new"}},
		{"modes and links", plainFiles, "chmod +x a; chmod -x run; ln -sfn /etc alias; ln -s nowhere dead; mkfifo pipe; mkdir empty",
			plainFiles.with(files{"a": program + "one", "run": "true", "alias": link + "/etc", "dead": link + "nowhere"})},
		{"deletions and changes of kind", plainFiles, "rm a run; mkdir a; printf x >a/x; mv dir moved; ln -s moved dir",
			files{"a/x": "x", "moved/b": "two", "dir": link + "moved", "alias": link + "a"}},
		{"folders swapped", files{"x/f": "1", "y/f": "2"}, "mv x t; mv y x; mv t y", files{"x/f": "2", "y/f": "1"}},
		{"odd names", files{"é ü": "", ":(top)*": "", "-f": ""}, `for n in 'a b' '"q"' "$(printf 'x\ny')" "$(printf '\377')" '\' --all; do : >"./$n"; done`,
			files{"é ü": "", ":(top)*": "", "-f": "", "a b": "", `"q"`: "", "x\ny": "", "\xff": "", `\`: "", "--all": ""}},
		{"ignored files", files{".gitignore": "*.log\nout/\n", "kept.log": "old"}, "mkdir out; : >out/a; : >new.log; printf new >kept.log; : >b; echo b >.git/ignore; git config core.excludesFile .git/ignore",
			files{".gitignore": "*.log\nout/\n", "kept.log": "new", "b": ""}},
		{"an edit that keeps size and time", plainFiles, "cp -p a .git/time; printf two >a; touch -r .git/time a", plainFiles.with(files{"a": "two"})},
		{"own commits", plainFiles, "printf 1 >a; git checkout -qb other; " + commitAll + "; printf 2 >c; git update-index --assume-unchanged run; printf 3 >run",
			plainFiles.with(files{"a": "1", "c": "2", "run": program + "3"})},
		{"no .git", plainFiles, "rm -rf .git; printf 1 >a", plainFiles.with(files{"a": "1"})},
		{"nested repositories", plainFiles, `for d in app app/inner 'é "x"' dir; do git init -q "$d"; : >"$d/f"; done; git init -q bare; cd app/inner; ` + commitAll,
			plainFiles.with(files{"app/f": "", "app/inner/f": "", `é "x"/f`: "", "dir/f": ""})},
		{"a repository in place of a file", plainFiles, "rm a; git init -q a; cd a; : >f; " + commitAll, plainFiles.with(files{"a/f": ""}, "a")},
		{"line endings left alone", crlfFiles, `grep -q "$(printf '\r')" run.bat; printf 'x\r\n' >new.txt`, crlfFiles.with(files{"new.txt": "x\n"})},
		{"attributes removed", crlfFiles, "rm .gitattributes", crlfFiles.with(nil, ".gitattributes")},
		{"an ignored file moved", forced, "mv app core; : >core/lib/new.jar", forced.with(files{"core/a": "one", "core/lib/dep.jar": "jar"}, "app/a", "app/lib/dep.jar")},
		{"an ignored file moved and edited", forced, "mv app core; printf new >core/lib/dep.jar", forced.with(files{"core/a": "one", "core/lib/dep.jar": "new"}, "app/a", "app/lib/dep.jar")},
		{"an ignored file moved by git and edited", forced, "git mv app/lib/dep.jar 'd*.jar'; printf new >'d*.jar'; : >dd.jar", forced.with(files{"d*.jar": "new"}, "app/lib/dep.jar")},
		{"a move to an ignored folder", forced, "mv app build", forced.with(files{"build/a": "one", "build/lib/dep.jar": "jar"}, "app/a", "app/lib/dep.jar")},
		{"deletions that only look like moves", forced, "cp -r app build; mv app/a a.bak; mv app/lib/dep.jar .git; echo junk >.git/index", forced.with(nil, "app/a", "app/lib/dep.jar")},
		{"a submodule replaced by files", withSubmodule, "rm -r vendor; : >vendor; : >.gitmodules", files{"a": "one", "vendor": "", ".gitmodules": ""}},
		{"a submodule kept", withSubmodule, "printf 1 >a", withSubmodule.with(files{"a": "1"})},
		{"a submodule removed", withSubmodule, "rm -r vendor .gitmodules", files{"a": "one"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := &world{shared.Manager, t}
			tree, held := w.develop(c.base, c.script)
			w.wantTree(tree, c.want)
			want(t, "held back", held, "")
		})
	}
}

func TestFreezeSeesAnEditInTheSameInstant(t *testing.T) {
	inEach(t, []string{installed, none}, func(t *testing.T, w *world) {
		commit := w.commit(plainFiles)
		space := w.checkout(commit)
		for _, text := range []string{"1st", "2nd"} {
			write(t, filepath.Join(space.root, "work", "a"), text, 0o644)
			frozen, err := w.Freeze(t.Context(), space, commit)
			must(t, err)
			w.wantTree(frozen.Tree, plainFiles.with(files{"a": text}))
		}
		want(t, "the Developer's own view", w.sh(space, "git status --short"), "M a")
	})
}

func TestFreezeTellsTheDeveloperWhatGitCannotStore(t *testing.T) {
	t.Parallel()
	w := newWorld(t, installed)
	commit := w.commit(plainFiles)
	for script, culprit := range map[string]string{
		"echo x >locked; chmod 0 locked":                          "locked",
		"mkdir locked; echo x >locked/a; chmod 0 locked":          "locked",
		"mkdir new; mkfifo new/.gitignore":                        "new/.gitignore",
		"mkfifo dir/.gitattributes; : >dir/c":                     "dir/.gitattributes",
		"git init -q new; rm new/.git/HEAD; mkfifo new/.git/HEAD": "new/.git/HEAD",
		"rm run; mkfifo run":                                      "run",
		"mkdir .GIT; : >.GIT/config":                              ".GIT",
		`printf '[submodule "../x"]\n\tpath = x\n' >.gitmodules`:  "gitmodules",
	} {
		space := w.checkout(commit)
		w.sh(space, script)
		_, err := w.Freeze(t.Context(), space, commit)
		if unfreezable := (*UnfreezableError)(nil); !errors.As(err, &unfreezable) || !strings.Contains(err.Error(), culprit) {
			t.Errorf("after %s: got %v, want an UnfreezableError that names %s", script, err, culprit)
		}
	}
}

func TestGitInTheSandboxHasADeadline(t *testing.T) {
	t.Parallel()
	w := newWorld(t, installed)
	commit := w.commit(plainFiles)
	checkpoint, space := w.commit(plainFiles.with(files{"new": ""}), commit), w.checkout(commit)
	w.sh(space, "mkfifo pipe; rm .git/index; ln -s ../pipe .git/index; rm a") // Git waits on the pipe, under a name that is not checked.
	w.gitTimeout = 100 * time.Millisecond
	if _, err := w.Freeze(t.Context(), space, commit); !errors.As(err, new(*UnfreezableError)) || !strings.Contains(err.Error(), "did not finish") {
		t.Errorf("freezing: got %v, want the Developer to be told that git did not finish", err)
	}
	if _, err := w.Resume(t.Context(), space, checkpoint); !errors.Is(err, errGitTooSlow) {
		t.Errorf("resuming: got %v, want %v", err, errGitTooSlow)
	}
}

func TestFreezeTrustsNothingThatGitPrints(t *testing.T) {
	t.Parallel()
	w := newWorld(t, none)
	for _, output := range []string{"", "refs/test\nPACK", "--output=" + strings.Repeat("x", 31) + "\nPACK"} {
		if tree, err := w.receive(t.Context(), strings.NewReader(output)); !errors.As(err, new(*UnfreezableError)) {
			t.Errorf("%q gave the tree %q and the error %v", output, tree, err)
		}
	}
}

func TestHooksAndSettingsNeverRunOutside(t *testing.T) {
	t.Parallel()
	w, marker := newWorld(t, installed), filepath.Join(t.TempDir(), "ran")
	base := w.commit(withSubmodule)
	space := w.checkout(base)
	w.sh(space, `printf '#!/bin/sh\ntouch `+marker+`; exit 1\n' >trap; chmod +x trap
for d in . nested vendor/lib; do (
	trap=$(realpath --relative-to=$d trap)
	git init -q $d; cd $d; echo '* filter=trap' >.gitattributes; git add .gitattributes
	git -c user.name=A -c user.email=a@pawl.invalid commit -qm x
	for key in core.fsmonitor filter.trap.clean filter.trap.smudge; do git config $key ./$trap; done
	touch .gitattributes; mkdir -p .git/hooks
	for hook in post-index-change post-checkout pre-commit reference-transaction; do cp $trap .git/hooks/$hook; done
) done; cp .git/config ~/.gitconfig`)

	frozen, err := w.Freeze(t.Context(), space, base)
	must(t, err)
	commit, err := w.Repo.Text(t.Context(), "commit-tree", "-m", "x", "-p", base, frozen.Tree)
	must(t, err)
	_, err = w.Resume(t.Context(), w.checkout(base), commit)
	must(t, err)
	w.probe(w.prepare(commit, "git status"), "test -x trap")
	if _, err := os.Stat(marker); err == nil {
		t.Fatal("something that the Developer left has run outside the sandbox")
	}

	control := newWorld(t, none)
	outside := control.open(control.Empty())
	for _, dir := range []string{".", "nested", "vendor/lib"} {
		control.sh(outside, "git -C "+filepath.Join(space.root, "work", dir)+" status >/dev/null 2>&1 || true")
		if err := os.Remove(marker); err != nil {
			t.Errorf("the control failed: plain git in %s did not spring the trap", dir)
		}
	}
}
