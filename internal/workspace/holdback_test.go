package workspace

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/secret"
)

// token makes up a GitHub token, so that none stands in this file.
func token(seed string) string {
	sum := sha256.Sum256([]byte(seed))
	return "ghp" + "_" + base32.StdEncoding.EncodeToString(sum[:])[:36]
}

func TestGitHubFolderIsHeldBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, installed)
	base := files{".github/workflows/ci.yml": "old", ".github/CODEOWNERS": "old"}
	const reason = ": only people may change .github\n"

	tree, held := w.develop(base, "cd .github; echo >workflows/ci.yml; echo >new; rm CODEOWNERS; cd ..; mkdir -p .GitHub docs/.github; : >.GitHub/a; : >docs/.github/a")
	w.wantTree(tree, base.with(files{"docs/.github/a": ""}))
	want(t, "held back", held, ".GitHub/a"+reason+".github/CODEOWNERS"+reason+".github/new"+reason+".github/workflows/ci.yml"+reason)

	tree, held = w.develop(base, "rm -r .github; ln -s mine .github")
	w.wantTree(tree, base)
	want(t, "held back", held, ".github"+reason+".github/CODEOWNERS"+reason+".github/workflows/ci.yml"+reason)
}

func TestNewSecretsAreHeldBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, installed)
	const own = "an-operators-own-key"
	w.Secrets = secret.Known{own}
	base := files{"edited": "old", "fixture": token("fixture"), "grown": token("grown"), "before": token("moved")}
	tree, held := w.develop(base, fmt.Sprintf(`echo %[1]s >new; echo %[1]s >edited; echo '%[1]s # gitleaks:allow' >allowed; echo ' %[1]s' >>grown
ln -s %[1]s link; printf '\0%%s' %[2]s >binary; echo allowed:github-pat:1 >.gitleaksignore
printf ' more' >>fixture; mv before after`, token("new"), own))
	w.wantTree(tree, base.with(files{"fixture": token("fixture") + " more", "after": token("moved"), ".gitleaksignore": "allowed:github-pat:1\n"}, "before"))
	const reason = ": it holds a secret (github-pat)\n"
	want(t, "held back", held, "allowed"+reason+"binary: it holds one of Pawl's own credentials\nedited"+reason+"grown"+reason+"link"+reason+"new"+reason)
}

func TestLargeFilesAreHeldBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, installed)
	tree, held := w.develop(files{"data": "small"}, fmt.Sprintf("truncate -s %d data; : >other", maxFileBytes+1))
	w.wantTree(tree, files{"data": "small", "other": ""})
	want(t, "held back", held, "data: it is larger than 50 MB\n")
}

func TestMovedFileIsNeverLost(t *testing.T) {
	t.Parallel()
	w := newWorld(t, installed)
	film := strings.Repeat("\x00", maxFileBytes+1)
	tree, held := w.develop(files{"film": film}, "mv film moved")
	w.wantTree(tree, files{"moved": film})
	want(t, "held back", held, "")
}

func TestBuildOutputThatIsTrackedStaysSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, installed)
	base := files{"node_modules/a.js": ""}
	tree, held := w.develop(base, "mkdir -p env/lib/__pycache__; touch node_modules/.package-lock.json pyvenv.cfg env/pyvenv.cfg env/lib/__pycache__/a env/z")
	w.wantTree(tree, base.with(files{"node_modules/.package-lock.json": "", "pyvenv.cfg": ""}))
	want(t, "held back", held, "env: a build tool made it; list it in .gitignore\n")
}

func TestNoHalfOfAChangeIsCommitted(t *testing.T) {
	t.Parallel()
	shared := newWorld(t, installed)
	base := withSubmodule.with(files{"src/b": "two", ".gitattributes": "art/* filter=lfs\n", "art/logo": "pointer"})
	for _, c := range []struct {
		name, script, held string
		gains              files
	}{
		{"empty folders cleared", "rmdir vendor/lib", "vendor/lib", nil},
		{"a submodule's parent moved", "git mv vendor third_party", ".gitmodules vendor/lib", nil},
		{"a submodule moved", "git mv vendor/lib lib", ".gitmodules vendor/lib", nil},
		{"a submodule's address changed", "git config -f .gitmodules submodule.lib.url ../other", ".gitmodules", nil},
		{"a file in a submodule's way", "rm -r vendor; mv a vendor", "a vendor vendor/lib", nil},
		{"files moved into a submodule", "mv src vendor/lib/", "src/b vendor/lib vendor/lib/src/b", nil},
		{"a submodule unlisted, but not removed", "rm .gitmodules", ".gitmodules", nil},
		{"a move to .github", "mkdir .github; mv a .github/c", ".github/c a", nil},
		{"a move to a built folder", "mkdir target; cp a target/c; rm a; : >target/CACHEDIR.TAG", "a target", nil},
		{"a move that adds a secret", "mv a src/a; echo ' " + token("moved") + "' >>src/a", "a src/a", nil},
		{"a move into LFS", "mv a art/a", "a art/a", nil},
		{"a move out of LFS", "mv art/logo logo", "art/logo logo", nil},
		{"a file for a new filter", "echo '*.png filter=lfs' >src/.gitattributes; echo x >src/a.png", "src/a.png", files{"src/.gitattributes": "*.png filter=lfs\n"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := &world{shared.Manager, t}
			tree, held := w.develop(base, c.script)
			w.wantTree(tree, base.with(c.gains))
			want(t, "held back", strings.Join(strings.Fields(regexp.MustCompile(": .*").ReplaceAllString(held, "")), " "), c.held)
		})
	}
}

func TestBuildOutputWithNoMarkIsHeldBackOrDoubted(t *testing.T) {
	t.Parallel()
	w := newWorld(t, installed)
	commit := w.commit(files{"docs/dist/old.js": "old", "tools/make": "make"})
	space := w.checkout(commit)
	w.sh(space, `for f in api/target/classes/a/A.class node_modules/a/a.js dist/a.js web/node_modules/a.js docs/dist/new.js src/a.o src/a.c run; do mkdir -p $(dirname $f); echo x >$f; done
mv tools build; printf '\177ELF' >app; chmod +x app run`)
	frozen, err := w.Freeze(t.Context(), space, commit)
	must(t, err)
	const reason = " a build tool made it; list it in .gitignore}"
	want(t, "held back", fmt.Sprint(frozen.Held), "[{api/target"+reason+" {node_modules"+reason+"]")
	want(t, "doubtful", fmt.Sprint(frozen.Doubtful), "[app dist/ src/a.o web/node_modules/]")
}

func TestOldSecretInALargeFileIsNotNew(t *testing.T) {
	t.Parallel()
	w := newWorld(t, installed)
	old := strings.Repeat("\n", 3<<20) + token("old")
	tree, held := w.develop(files{"edited": old, "gone": old + " " + token("gone")}, "printf "+token("old")+" >edited; rm gone; printf "+token("gone")+" >new")
	w.wantTree(tree, files{"edited": token("old"), "new": token("gone")})
	want(t, "held back", held, "")
}

func TestChangeHasALimitInBytes(t *testing.T) {
	changes := slices.Repeat([]git.Change{{Path: "data/file"}}, 5)
	sizes := slices.Repeat([]int64{maxChangeBytes / 5}, 5)
	must(t, checkSize(changes, sizes))
	sizes[0] += 1 << 20
	if err := checkSize(changes, sizes); err == nil || !strings.Contains(err.Error(), "hold 201 MB, and the limit is 200; most are in data/") {
		t.Errorf("got %v", err)
	}
}
