package hub_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/standin/hub"
)

func TestIssueHistory(t *testing.T) {
	w := newWorld(t)
	w.OpenIssue("sam", "Goal", "spec", "bug")
	w.ok(w.Label("alice", 1, "pawl"))
	w.ok(w.Unlabel("alice", 1, "BUG"))
	w.ok(w.EditIssue("sam", 1, "New goal", ""))
	w.bot.want(200, "PATCH ~/issues/1", `{"state":"closed"}`).has("state_reason", "completed").has("closed_by.login", "github-actions[bot]")
	w.bot.want(200, "PATCH ~/issues/1", `{"state":"closed","state_reason":"not_planned"}`).has("state_reason", "completed")
	w.ok(w.Reopen("alice", 1))
	w.bot.get("~/issues/1").has("state_reason", "reopened").has("closed_at", "null").has("body", "spec").has("labels.name", "pawl")
	w.bot.get("~/issues/1/events").has("event", "labeled labeled unlabeled renamed closed reopened").
		has("actor.login", "sam alice alice sam github-actions[bot] alice").has("rename.from", "null null null Goal null null")
	w.ok(w.CloseAs("alice", 1, "not_planned"))
	equal(t, w.issue(1).StateReason, "not_planned")
	equal(t, w.story(), []string{
		`sam opened #1 "Goal"`, `sam added the label "bug" to #1`, `alice added the label "pawl" to #1`, `alice removed the label "bug" from #1`,
		"sam edited #1", "github-actions[bot] closed #1", "alice reopened #1", "alice closed #1",
	})
}

func TestRolesLimitChangesToIssues(t *testing.T) {
	w := newWorld(t)
	w.OpenIssue("alice", "Goal", "", "pawl")
	reader, triager := w.person("rita", "read"), w.person("tom", "triage")
	reader.want(201, "POST ~/issues", `{"title":"x","labels":["pawl"]}`).has("labels.name", "")
	reader.want(200, "PATCH ~/issues/2", `{"title":"y","labels":["pawl"]}`).has("labels.name", "").has("title", "y")
	reader.want(403, "PATCH ~/issues/1", `{"state":"closed"}`)
	triager.want(403, "PATCH ~/issues/1", `{"body":"mine"}`)
	triager.want(200, "PATCH ~/issues/1", `{"state":"closed"}`)
	w.bot.want(200, "PATCH ~/issues/1", `{"labels":["a","b"]}`).has("labels.name", "a b")
	w.fails(w.Label("rita", 2, "pawl"), "triage")
	w.ok(w.Label("tom", 2, "pawl"))
}

func TestTextLimits(t *testing.T) {
	w := newWorld(t)
	e := func(n int) string { return strings.Repeat("é", n) }
	w.bot.want(201, "POST ~/issues", `{"title":%q,"body":%q,"labels":[%q]}`, e(256), e(131_072), e(50))
	w.bot.want(422, "POST ~/issues", `{"title":%q}`, e(257))
	w.bot.want(422, "POST ~/issues", `{"title":" "}`)
	w.bot.want(422, "POST ~/issues", `{"title":"x","labels":[%q]}`, e(51))
	w.bot.want(422, "PATCH ~/issues/1", `{"state":"closed","body":%q}`, e(131_073))
	w.bot.want(422, "POST ~/issues/1/comments", `{"body":%q}`, e(131_073))
	w.bot.want(422, "POST ~/issues/1/comments", `{"body":""}`)
	equal(t, len(w.Issues()), 1)
	equal(t, w.issue(1).State, "open")
	w.openPull(e(65_536))
	w.bot.want(422, "PATCH ~/pulls/2", `{"body":%q}`, e(65_537))
}

func TestMalformedRequests(t *testing.T) {
	w := newWorld(t)
	w.unruly.Store(true)
	w.OpenIssue("alice", "Goal", "")
	w.bot.want(400, "POST ~/issues", `{`)
	w.bot.want(422, "POST ~/issues", `{"title":"x","body":1}`)
	w.bot.want(422, "PATCH ~/issues/1", `{"state":"done"}`)
	w.bot.want(422, "GET ~/issues?since=yesterday", "")
	w.bot.want(422, "GET ~/issues?after=nonsense", "")
	w.bot.get("~/issues?page=9223372036854775807").has("number", "")
	w.bot.want(404, "GET ~/issues/"+w.bot.get("~/issues/1").at("id"), "")
	w.bot.want(404, "DELETE ~/issues/1", "")
	w.bot.want(404, "GET /api/v3/user", "")
}

func TestIssueListFilters(t *testing.T) {
	w := newWorld(t)
	w.OpenIssue("alice", "One", "", "pawl", "bug")
	w.OpenIssue("sam", "Two", "", "pawl")
	w.openPull("")
	w.ok(w.Close("sam", 2))
	w.ok(w.Comment("sam", 1, "bump"))
	for query, want := range map[string]string{
		"": "3 1", "state=closed": "2", "state=all&direction=asc": "1 2 3", "state=all&sort=updated": "1 2 3",
		"state=all&labels=Pawl": "2 1", "state=all&labels=pawl,bug": "1", "creator=github-actions%5Bbot%5D": "3",
		"state=all&since=" + w.bot.get("~/issues/2").at("updated_at"): "2 1",
	} {
		w.bot.get("~/issues?"+query).has("number", want)
	}
	w.bot.get("~/issues").has("pull_request.html_url", w.hub.URL+"/acme/todo/pull/3 null")
}

var nextLink = regexp.MustCompile(`<http://[^/]+([^>]+)>; rel="next"`)

func (r response) next() string {
	if m := nextLink.FindStringSubmatch(r.header.Get("Link")); m != nil {
		return m[1]
	}
	return ""
}

func TestPaging(t *testing.T) {
	w := newWorld(t)
	for n := range 103 {
		w.OpenIssue("alice", "Issue", "")
		w.ok(w.Comment("alice", 1, fmt.Sprint(n+1)))
	}
	equal(t, len(strings.Fields(w.bot.get("~/issues").at("number"))), 30)
	next := w.bot.get("~/issues?per_page=500").next()
	if !regexp.MustCompile(`^/repositories/\d+/issues\?after=[\w-]+&per_page=500$`).MatchString(next) {
		t.Fatalf("the next page is %q", next)
	}
	w.ok(w.DeleteIssue(4)) // The cursor outlasts the issue that it points at.
	equal(t, w.bot.get(next).has("number", "3 2 1").next(), "")
	equal(t, w.bot.get(w.bot.get("~/issues/1/comments?per_page=100").next()).has("body", "101 102 103").next(), "")
}

func TestDeletedAndDisabledIssues(t *testing.T) {
	w := newWorld(t)
	w.OpenIssue("alice", "One", "")
	w.OpenIssue("alice", "Two", "")
	w.ok(w.DeleteIssue(1))
	w.bot.want(410, "GET ~/issues/1", "")
	w.bot.want(410, "POST ~/issues/1/comments", `{"body":"x"}`)
	w.bot.want(404, "GET ~/issues/3", "")
	w.bot.get("~/issues?state=all").has("number", "2")
	w.Configure(hub.Settings{NoIssues: true})
	w.bot.want(410, "POST ~/issues", `{"title":"x"}`)
	w.bot.want(410, "GET ~/issues/2", "")
}

func TestComments(t *testing.T) {
	w := newWorld(t)
	w.OpenIssue("alice", "Goal", "")
	path := "~/issues/comments/" + w.bot.want(201, "POST ~/issues/1/comments", `{"body":"first"}`).at("id")
	w.ok(w.Comment("sam", 1, "second"))
	since := "~/issues/1/comments?since=" + w.bot.get("~/issues/1").has("comments", "2").at("updated_at")
	w.bot.get(since).has("body", "second")
	w.person("rita", "read").want(403, "PATCH "+path, `{"body":"mine"}`)
	w.bot.want(200, "PATCH "+path, `{"body":"edited"}`)
	w.bot.get(since).has("body", "edited second")
	id := w.issue(1).Comments[0].ID
	w.ok(w.EditComment("alice", id, "by hand"))
	w.bot.get(path).has("body", "by hand").has("user.login", "github-actions[bot]")
	w.ok(w.DeleteComment(id))
	w.bot.want(404, "GET "+path, "")
}

func TestSubIssues(t *testing.T) {
	w := newWorld(t)
	create := func() string { return w.bot.want(201, "POST ~/issues", `{"title":"x"}`).at("id") }
	first, second := create(), create()
	w.bot.want(422, "POST ~/issues", `{"title":"x","parent_issue_id":1}`)
	child := w.bot.want(201, "POST ~/issues", `{"title":"Add items","parent_issue_id":%s}`, first).has("parent_issue_url", w.hub.URL+"/repos/acme/todo/issues/1").at("id")
	equal(t, w.story()[2], `github-actions[bot] opened #3 "Add items" as a sub-issue of #1`)
	w.bot.want(404, "POST ~/issues/1/sub_issues", `{"sub_issue_id":2}`)
	w.bot.want(422, "POST ~/issues/1/sub_issues", `{"sub_issue_id":%s}`, child).says("duplicate")
	w.bot.want(422, "POST ~/issues/3/sub_issues", `{"sub_issue_id":%s}`, first).says("circular")
	w.bot.want(422, "POST ~/issues/2/sub_issues", `{"sub_issue_id":%s}`, child).says("one parent")
	w.bot.want(201, "POST ~/issues/2/sub_issues", `{"sub_issue_id":%s,"replace_parent":true}`, child)
	w.bot.get("~/issues/1/sub_issues").has("number", "")
	w.bot.get("~/issues/2/sub_issues").has("number", "3")
	for range 99 {
		w.bot.want(201, "POST ~/issues", `{"title":"x","parent_issue_id":%s}`, second)
	}
	w.bot.want(422, "POST ~/issues", `{"title":"x","parent_issue_id":%s}`, second).says("100")
	for range 6 {
		child = w.bot.want(201, "POST ~/issues", `{"title":"x","parent_issue_id":%s}`, child).at("id")
	}
	w.bot.want(422, "POST ~/issues", `{"title":"x","parent_issue_id":%s}`, child).says("8 levels")

	w.Configure(hub.Settings{NoSubIssues: true})
	w.bot.want(404, "GET ~/issues/1/sub_issues", "")
	w.bot.want(201, "POST ~/issues", `{"title":"x","parent_issue_id":%s}`, first).has("parent_issue_url", "null")
}

func TestGraphQLKnowsWhoEditedTheBody(t *testing.T) {
	w := newWorld(t)
	w.OpenIssue("sam", "Goal", "spec")
	ask := func(id string) response {
		return w.bot.want(200, "POST /graphql", `{"query":"query($id: ID!) { node(id: $id) { ... on Issue { lastEditedAt editor { login } } } }","variables":{"id":%q}}`, id)
	}
	id := w.bot.get("~/issues/1").at("node_id")
	w.ok(w.EditIssue("sam", 1, "Renamed", ""))
	ask(id).has("data.node.lastEditedAt", "null").has("errors", "null")
	w.ok(w.Label("alice", 1, "pawl"))
	labelled := w.bot.get("~/issues/1").at("updated_at")
	w.ok(w.EditIssue("sam", 1, "", "more"))
	if edited := ask(id).has("data.node.editor.login", "sam").at("data.node.lastEditedAt"); edited <= labelled {
		t.Errorf("the edit at %s does not come after the label at %s", edited, labelled)
	}
	ask("I_0").has("errors.type", "NOT_FOUND")
	w.bot.want(200, "POST /graphql", `{"query":"query { viewer { login } }"}`).has("data.viewer.login", "github-actions[bot]")
	w.bot.want(404, "POST /graphql", `{"query":"query { viewer { id } }"}`)
}
