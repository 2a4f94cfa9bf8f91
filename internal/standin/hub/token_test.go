package hub_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/pawl/pawl/internal/standin/hub"
)

func TestTokenMustBeKnownAndAlive(t *testing.T) {
	w := newWorld(t)
	alice := w.person("alice", "write")
	w.as("").want(401, "GET ~", "")
	w.as("ghp_unknown").want(401, "GET ~", "").says("Bad credentials")
	w.bot.want(403, "GET /user", "")
	w.hub.ExpireTokens(w.bot.token)
	w.bot.want(401, "GET ~", "")
	alice.get("/user").has("login", "alice").has("type", "User")
	w.hub.ExpireTokens()
	alice.want(401, "GET /user", "")
}

func TestPrivateRepositoryIsHidden(t *testing.T) {
	w := newWorld(t)
	other, err := w.hub.CreateRepo("acme/other", "")
	w.ok(err)
	stranger := w.person("sam", "none")
	stranger.want(404, "GET ~", "")
	w.as(other.ActionToken()).want(404, "GET ~/issues", "")
	w.Configure(hub.Settings{Public: true})
	stranger.get("/repos/ACME/Todo").has("full_name", "acme/todo").has("default_branch", "main").has("permissions.push", "false")
}

func TestEachEndpointNeedsItsPermission(t *testing.T) {
	w := newWorld(t)
	w.OpenIssue("alice", "Goal", "")
	w.openPull("")
	c := w.as(w.ActionToken("issues:write", "checks:read"))
	c.want(201, "POST ~/issues/1/comments", `{"body":"hi"}`)
	c.get("~/commits/main/check-runs")
	c.want(403, "POST ~/issues/2/comments", `{"body":"hi"}`).says("not accessible by integration")
	c.want(403, "POST ~/check-runs", `{"name":"qa","head_sha":"x"}`)
	c.want(403, "POST ~/statuses/x", `{"state":"success"}`)
	c.want(403, "GET ~/pulls", "")
	c.want(403, "GET ~/contents/README.md", "")
	w.person("alice", "admin").want(403, "POST ~/check-runs", `{"name":"qa","head_sha":"x"}`).says("GitHub App")
	w.person("rita", "read").want(403, "POST ~/statuses/x", `{"state":"success"}`)
}

func TestPermissionShowsRolesCoarsely(t *testing.T) {
	w := newWorld(t)
	for role, coarse := range map[string]string{"admin": "admin", "maintain": "write", "write": "write", "triage": "read", "read": "read", "none": "none"} {
		w.Grant("sam", role)
		w.bot.get("~/collaborators/sam/permission").has("permission", coarse).has("role_name", role)
	}
	w.bot.want(404, "GET ~/collaborators/nobody/permission", "")
}

func (w *world) signed(id int64, pem []byte, life time.Duration) client {
	key, err := jwt.ParseRSAPrivateKeyFromPEM(pem)
	w.ok(err)
	token, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer: strconv.FormatInt(id, 10), IssuedAt: jwt.NewNumericDate(time.Now().Add(-time.Minute)), ExpiresAt: jwt.NewNumericDate(time.Now().Add(life)),
	}).SignedString(key)
	w.ok(err)
	return w.as(token)
}

func mint(app hub.App) string {
	return fmt.Sprintf("POST /app/installations/%d/access_tokens", app.InstallationID)
}

func TestAppMintsTokens(t *testing.T) {
	w := newWorld(t)
	app, err := w.hub.InstallApp("pawl", w.Repo)
	w.ok(err)
	rival, err := w.hub.InstallApp("rival", w.Repo)
	w.ok(err)
	w.signed(app.ID, rival.Key, time.Minute).want(401, mint(app), "")
	w.signed(app.ID, app.Key, -time.Second).want(401, mint(app), "")
	w.signed(app.ID, app.Key, 11*time.Minute).want(401, mint(app), "").says("too far")
	w.signed(rival.ID, rival.Key, time.Minute).want(404, mint(app), "")
	w.bot.want(401, mint(app), "")

	minted := w.signed(app.ID, app.Key, time.Minute).want(201, mint(app), "null")
	expires, err := time.Parse(time.RFC3339, minted.at("expires_at"))
	w.ok(err)
	equal(t, time.Until(expires).Round(10*time.Minute), time.Hour)
	w.as(minted.at("token")).want(201, "POST ~/issues", `{"title":"x"}`).has("user.login", "pawl[bot]").has("user.type", "Bot")
}

func TestAppTokenCanOnlyNarrow(t *testing.T) {
	w := newWorld(t)
	other, err := w.hub.CreateRepo("acme/other", "")
	w.ok(err)
	_, err = w.hub.InstallApp("pawl", other)
	w.ok(err)
	app, err := w.hub.InstallApp("pawl", w.Repo)
	w.ok(err)
	signer := w.signed(app.ID, app.Key, time.Minute)
	signer.want(422, mint(app), `{"permissions":{"workflows":"write"}}`)
	signer.want(422, mint(app), `{"repositories":["todo","third"]}`)
	w.as(signer.want(201, mint(app), "").at("token")).get("/repos/acme/other")

	narrow := w.as(signer.want(201, mint(app), `{"repositories":["todo"],"permissions":{"issues":"read"}}`).at("token"))
	narrow.get("~/issues")
	narrow.want(403, "POST ~/issues", `{"title":"x"}`)
	narrow.want(404, "GET /repos/acme/other", "")
}
