package hub_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/standin/hub"
)

func TestCheckRuns(t *testing.T) {
	w := newWorld(t)
	sha := w.pushWork("Work")
	const create, list = `{"name":"pawl/qa","head_sha":%q,"external_id":"k","details_url":"https://example.com"}`, "~/commits/pawl/goal-1/check-runs"
	w.bot.want(422, "POST ~/check-runs", create, strings.Repeat("1", 40)).says("No commit found")
	w.bot.want(422, "POST ~/check-runs", create, "main")
	run := "~/check-runs/" + w.bot.want(201, "POST ~/check-runs", create, sha).has("status", "queued").has("details_url", "null").at("id")
	w.bot.want(200, "PATCH "+run, `{"conclusion":"failure","output":{"title":"1 gap","summary":"s","text":"t"}}`)
	w.bot.get(run).has("status", "completed").has("external_id", "k").has("app.slug", "github-actions")
	equal(t, w.Checks(), []hub.Check{{SHA: sha, Name: "pawl/qa", Status: "completed", Conclusion: "failure", Title: "1 gap", Summary: "s", Text: "t"}})
	equal(t, w.story()[2], fmt.Sprintf("github-actions[bot] reported pawl/qa failure on %.7s: 1 gap", sha))

	w.bot.want(201, "POST ~/check-runs", create, sha)
	w.ok(w.ReportCheck(sha, "test", ""))
	w.bot.get(list).has("check_runs.status", "in_progress queued")
	w.ok(w.ReportCheck(sha, "test", "success"))
	w.bot.get(list+"?filter=all").has("check_runs.conclusion", "success null failure").has("total_count", "3")
	theirs := w.bot.get(list + "?check_name=test").at("check_runs.id")
	w.bot.want(403, "PATCH ~/check-runs/"+theirs, `{"conclusion":"failure"}`)
}

func TestCheckOutputIsLimitedInBytes(t *testing.T) {
	w := newWorld(t)
	sha, long := w.git("rev-parse", "HEAD"), strings.Repeat("é", 32_768)
	const create = `{"name":"qa","head_sha":%q,"output":{"title":"t","summary":%q,"text":%q}}`
	w.bot.want(422, "POST ~/check-runs", create, sha, long, "").says("summary exceeds a maximum bytesize")
	w.bot.want(422, "POST ~/check-runs", create, sha, "", long).says("text exceeds a maximum bytesize")
	w.bot.want(201, "POST ~/check-runs", create, sha, long[2:]+"x", long[2:]+"x")
	w.unruly.Store(true)
	w.bot.want(422, "POST ~/check-runs", `{"name":"qa","head_sha":%q,"status":"completed"}`, sha)
	w.bot.want(422, "POST ~/check-runs", `{"name":"qa","head_sha":%q,"output":{"title":"t"}}`, sha)
	equal(t, len(w.Checks()), 1)
}

func TestStatuses(t *testing.T) {
	w := newWorld(t)
	alice, post := w.person("alice", "write"), "POST ~/statuses/"+w.git("rev-parse", "HEAD")
	alice.get("~/commits/main/status").has("state", "pending").has("total_count", "0")
	alice.want(422, post, `{"state":"success","description":%q}`, strings.Repeat("x", 141))
	alice.want(201, post, `{"state":"error","context":"qa","target_url":"https://example.com"}`).has("creator.login", "alice")
	alice.want(201, post, `{"state":"success","context":"test"}`)
	alice.get("~/commits/main/status").has("state", "failure")
	alice.want(201, post, `{"state":"success","context":"qa"}`)
	alice.get("~/commits/main/status").has("state", "success").has("statuses.context", "qa test")
	equal(t, len(w.Statuses()), 3)
}

func TestRequiredChecksComeFromTwoPlaces(t *testing.T) {
	w := newWorld(t)
	w.bot.get("~/branches/main").has("protected", "false").has("commit.sha", w.git("rev-parse", "HEAD"))
	w.pushWork("Work")
	w.RequireChecks("test", "lint")
	w.ProtectBranch("build")
	w.bot.get("~/branches/main").has("protection.required_status_checks.contexts", "build").has("protection.required_status_checks.checks.context", "build")
	w.bot.get("~/rules/branches/main").has("parameters.required_status_checks.context", "null test lint")
	w.bot.get("~/branches/pawl%2Fgoal-1").has("protected", "false")
	w.bot.get("~/rules/branches/pawl/goal-1").has("type", "")
	w.bot.want(404, "GET ~/branches/other", "")
}
