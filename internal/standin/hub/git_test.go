package hub_test

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/standin/hub"
)

func TestGitNeedsContents(t *testing.T) {
	w := newWorld(t)
	w.commit("a", "a", "A")
	reader := w.as(w.ActionToken("contents:read"))
	w.git("fetch", reader.remote(), "main")
	w.fails(reader.push("HEAD:main"), "403")
	w.fails(w.person("tom", "triage").push("HEAD:main"), "denied to tom")
	w.fails(w.as("wrong").push("HEAD:main"), "Authentication failed")
	_, err := w.tryGit("fetch", w.as(w.ActionToken("issues:write")).remote())
	w.fails(err, "not found")
	equal(t, len(w.Timeline()), 0)
}

func TestWorkflowsNeedTheirPermission(t *testing.T) {
	w := newWorld(t)
	w.commit(".github/pawl.yml", "x", "Configure")
	w.ok(w.bot.push("HEAD:refs/heads/work"))
	w.commit(".github/workflows/ci.yml", "x", "Add CI")
	const refusal = "HEAD -> main (refusing to allow a GitHub App to create or update workflow `.github/workflows/ci.yml` without `workflows` permission)"
	w.fails(w.bot.push("--atomic", "HEAD:main", "HEAD~:refs/pawl/keep"), refusal)
	w.fails(w.as(w.ActionToken("contents", "workflows")).push("HEAD:main"), refusal)
	equal(t, w.git("ls-remote", w.bot.remote(), "refs/pawl/*"), "")
	w.ok(w.person("alice", "write").push("HEAD:main"))

	w.git("checkout", "-b", "work", "HEAD~")
	w.commit("a", "a", "Work")
	w.git("merge", "--no-edit", "trunk")
	w.ok(w.bot.push("work")) // Merging in a workflow that the repository has changes none.

	app, err := w.hub.InstallApp("pawl", w.Repo, "contents:write", "workflows:write")
	w.ok(err)
	w.commit(".github/workflows/ci.yml", "y", "Change CI")
	w.ok(w.as(w.signed(app.ID, app.Key, time.Minute).want(201, mint(app), "").at("token")).push("work"))
}

func TestAtomicPushToCustomRefs(t *testing.T) {
	w := newWorld(t)
	first := w.commit("a", "a", "A")
	w.ok(w.bot.push("--atomic", "--force-with-lease=refs/pawl/lease:", "HEAD:refs/pawl/lease", "HEAD:refs/heads/work"))
	w.commit("b", "b", "B")
	w.fails(w.bot.push("--atomic", "--force-with-lease=refs/pawl/lease:", "HEAD:refs/pawl/lease", "HEAD:work"), "stale info")
	w.fails(w.bot.push("--atomic", "HEAD:refs/pawl/lease/below", "HEAD:work"), "atomic transaction failed")
	w.fails(w.bot.push("HEAD:refs/pull/1/head"), "hidden ref")
	equal(t, w.git("ls-remote", w.bot.remote(), "work", "lease"), first+"\trefs/heads/work\n"+first+"\trefs/pawl/lease")
	equal(t, w.Timeline(), []hub.Event{{Actor: "github-actions[bot]", Kind: hub.Pushed, Branch: "work", SHA: first, Text: "A"}})
}

// Git sends a push above 1 MiB in chunks, and compresses a request for many commits.
func TestLargeTransfers(t *testing.T) {
	w := newWorld(t)
	noise := make([]byte, 2<<20)
	_, _ = rand.Read(noise)
	w.commit("noise", string(noise), "Noise")
	var refspecs []string
	for n := range 30 {
		refspecs = append(refspecs, fmt.Sprintf("%s:refs/pawl/%d", w.git("commit-tree", "-m", fmt.Sprint(n), "HEAD^{tree}"), n))
	}
	w.ok(w.bot.push(refspecs...))
	pushes := 0
	for _, r := range w.hub.Requests() {
		if r.Push {
			pushes++
		}
	}
	equal(t, pushes, 1)
	copied := t.TempDir()
	w.git("clone", "--mirror", w.bot.remote(), copied)
	equal(t, len(strings.Fields(w.git("-C", copied, "rev-parse", "--glob=refs/pawl"))), 30)
}

func TestChangesToGitDirCountAsPushes(t *testing.T) {
	w := newWorld(t)
	w.openPull("")
	sha := w.commit("a", "a", "By hand")
	w.git("push", w.GitDir, "HEAD:pawl/goal-1")
	w.git("-C", w.GitDir, "pack-refs", "--all")
	w.bot.get("~/pulls/1").has("head.sha", sha)
	equal(t, w.story()[2], fmt.Sprintf(`acme pushed %.7s "By hand" to pawl/goal-1`, sha))
}

func TestContents(t *testing.T) {
	w := newWorld(t)
	text := strings.Repeat("loops: 3\n", 20)
	w.commit("big", strings.Repeat("x", 1<<20+1), "Grow")
	w.commit(".github/pawl.yml", text, "Configure")
	w.ok(w.bot.push("HEAD:refs/heads/work"))
	w.bot.want(404, "GET ~/contents/.github/pawl.yml", "")
	w.bot.want(404, "GET ~/contents/README.md?ref=other", "")
	got, err := base64.StdEncoding.DecodeString(w.bot.get("~/contents/.github/pawl.yml?ref=work").at("content"))
	w.ok(err)
	equal(t, string(got), text)
	w.bot.get("~/contents/.github?ref=work").has("path", ".github/pawl.yml")
	w.bot.get("~/contents/?ref=work").has("type", "dir file file")
	w.bot.get("~/contents/big?ref=work").has("encoding", "none").has("content", "")
}

func TestEmptyRepository(t *testing.T) {
	w := newWorld(t)
	empty, err := w.hub.CreateRepo("acme/empty", "")
	w.ok(err)
	_, err = w.hub.CreateRepo("Acme/Empty", "")
	w.fails(err, "exists already")
	w.Repo = empty
	bot := w.as(empty.ActionToken())
	bot.want(404, "GET /repos/acme/empty/contents/README.md", "").says("empty")
	bot.want(404, "GET /repos/acme/empty/branches/main", "")
	w.ok(bot.push("HEAD:refs/heads/main"))
	bot.get("/repos/acme/empty/contents/README.md")
}
