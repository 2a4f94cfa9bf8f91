package workspace

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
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

func TestChangeHasALimitInBytes(t *testing.T) {
	changes := slices.Repeat([]git.Change{{Path: "data/file"}}, 5)
	sizes := slices.Repeat([]int64{maxChangeBytes / 5}, 5)
	must(t, checkSize(changes, sizes))
	sizes[0] += 1 << 20
	if err := checkSize(changes, sizes); err == nil || !strings.Contains(err.Error(), "hold 201 MB, and the limit is 200; most are in data/") {
		t.Errorf("got %v", err)
	}
}
