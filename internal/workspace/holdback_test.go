package workspace

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"testing"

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
