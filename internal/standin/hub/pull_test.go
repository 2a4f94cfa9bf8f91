package hub_test

import (
	"fmt"
	"testing"

	"github.com/pawl/pawl/internal/standin/hub"
)

const draft = `{"title":"Work","head":"pawl/goal-1","base":"main","draft":true}`

// pushWork commits to the working copy, and pushes that to the branch pawl/goal-1.
func (w *world) pushWork(message string) (sha string) {
	w.t.Helper()
	sha = w.commit("work.txt", message, message)
	w.ok(w.bot.push("HEAD:refs/heads/pawl/goal-1"))
	return sha
}

func (w *world) openPull(body string) {
	w.t.Helper()
	w.pushWork("Work")
	w.bot.want(201, "POST ~/pulls", `{"title":"Work","head":"acme:pawl/goal-1","base":"main","body":%q}`, body)
}

func TestOpeningAPullRequest(t *testing.T) {
	w := newWorld(t)
	w.bot.want(422, "POST ~/pulls", draft).has("errors.field", "head")
	w.ok(w.bot.push("HEAD:refs/heads/pawl/goal-1"))
	w.bot.want(422, "POST ~/pulls", draft).says("No commits between")
	sha := w.pushWork("Work")
	w.Configure(hub.Settings{NoActionPulls: true, NoDrafts: true})
	w.bot.want(403, "POST ~/pulls", draft).says("not permitted to create")
	w.person("alice", "write").want(422, "POST ~/pulls", draft).says("Draft pull requests are not supported")
	w.Configure(hub.Settings{})
	node := w.bot.want(201, "POST ~/pulls", draft).has("head.sha", sha).has("draft", "true").at("node_id")
	w.bot.want(422, "POST ~/pulls", draft).says("already exists")
	for query, want := range map[string]string{"head=acme:pawl/goal-1&base=main": "1", "head=acme:other": "", "head=other": "1", "base=other": "", "state=closed": ""} {
		w.bot.get("~/pulls?"+query).has("number", want)
	}

	w.fails(w.Merge("alice", 1, "merge"), "draft")
	const ready = `{"query":"mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { pullRequest { isDraft } } }","variables":{"id":%q}}`
	w.as(w.ActionToken("pull_requests:read")).want(200, "POST /graphql", ready, node).has("errors.type", "FORBIDDEN")
	w.bot.want(200, "POST /graphql", ready, node).has("data.markPullRequestReadyForReview.pullRequest.isDraft", "false")
	equal(t, w.story()[1:], []string{
		fmt.Sprintf(`github-actions[bot] pushed %.7s "Work" to pawl/goal-1`, sha),
		`github-actions[bot] opened draft pull request #1 "Work"`, "github-actions[bot] marked #1 ready for review",
	})
}

func TestPullRequestFollowsItsBranch(t *testing.T) {
	w := newWorld(t)
	w.openPull("")
	second := w.pushWork("Second")
	w.bot.want(200, "PATCH ~/pulls/1", `{"state":"closed","title":"Renamed"}`).has("head.sha", second).has("title", "Renamed")
	third := w.pushWork("Third")
	equal(t, w.issue(1).Pull.HeadSHA, second)
	w.ok(w.Reopen("alice", 1))
	equal(t, w.issue(1).Pull.HeadSHA, third)
	w.ok(w.bot.push(":pawl/goal-1"))
	w.bot.get("~/pulls/1").has("state", "closed").has("merged", "false")
	w.bot.want(422, "PATCH ~/pulls/1", `{"state":"open"}`).says("has been deleted")
	equal(t, w.git("ls-remote", w.bot.remote(), "refs/pull/*"), third+"\trefs/pull/1/head")
}

func TestMergeClosesByKeyword(t *testing.T) {
	for method, commits := range map[string]string{"merge": "5", "squash": "3"} {
		t.Run(method, func(t *testing.T) {
			w := newWorld(t)
			for range 4 {
				w.OpenIssue("alice", "Issue", "")
			}
			w.commit("other.txt", "x", "Move main")
			w.ok(w.bot.push("HEAD:main"))
			w.git("reset", "--hard", "HEAD~")
			w.openPull("Fixes #1, #2 and closes other/repo#2")
			w.pushWork("Finish\n\nResolves: acme/todo#3, see #4")
			equal(t, w.issue(3).State, "open")
			w.fails(w.Merge("sam", 5, method), "write access")
			w.ok(w.Merge("alice", 5, method))
			w.bot.get("~/issues?state=closed").has("number", "5 3 1")
			w.git("fetch", w.bot.remote(), "main")
			w.bot.get("~/pulls/5").has("merged", "true").has("merge_commit_sha", w.git("rev-parse", "FETCH_HEAD"))
			equal(t, w.git("ls-tree", "--name-only", "FETCH_HEAD"), "README.md\nother.txt\nwork.txt")
			equal(t, w.git("rev-list", "--count", "FETCH_HEAD"), commits)
			w.fails(w.Reopen("alice", 5), "merged")
			w.ok(w.DeleteBranch("alice", "pawl/goal-1"))
			equal(t, w.story()[8:], []string{"alice merged #5", "alice closed #1", "alice closed #3", "alice deleted the branch pawl/goal-1"})
		})
	}
}

func TestMergeNeedsChecksAndNoConflict(t *testing.T) {
	w := newWorld(t)
	w.pushWork("Work")
	number, err := w.OpenPull("alice", "pawl/goal-1", "Work", "")
	w.ok(err)
	w.RequireChecks("test")
	w.fails(w.Merge("alice", number, "merge"), "have not passed: test")
	w.ok(w.ReportCheck("pawl/goal-1", "test", "success"))
	w.git("reset", "--hard", "HEAD~")
	w.commit("work.txt", "other", "Clash")
	w.ok(w.bot.push("HEAD:main"))
	w.fails(w.Merge("alice", number, "merge"), "conflicts")
}

func TestPushingTheHeadToTheBaseMerges(t *testing.T) {
	w := newWorld(t)
	w.openPull("")
	w.ok(w.bot.push("HEAD:main"))
	equal(t, w.issue(1).Pull.Merged, true)
}
