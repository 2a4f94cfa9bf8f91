package hub

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Requests an hour.
const (
	hourlyLimit  = 5000
	actionsLimit = 1000
)

const limitsPage = "https://docs.github.com/rest/using-the-rest-api/rate-limits-for-the-rest-api"

// A budget is one hour of the primary rate limit.
type budget struct {
	resource    string
	limit, used int
	reset       time.Time
}

// budget finds what a request is charged to. A new token does not bring a new budget.
func (h *Hub) budget(t *token, path string) *budget {
	fresh := &budget{resource: "core", limit: hourlyLimit, reset: time.Now().Add(time.Hour)}
	if path == graphPath {
		fresh.resource = "graphql"
	}
	if t.app == actions {
		fresh.limit = actionsLimit
	}
	key := fresh.resource + " " + t.account
	if b := h.budgets[key]; b == nil || time.Now().After(b.reset) {
		h.budgets[key] = fresh
	}
	return h.budgets[key]
}

// ResetLimits starts a new hour for the rate limit of every token.
func (h *Hub) ResetLimits() {
	h.mu.Lock()
	defer h.mu.Unlock()
	clear(h.budgets)
}

func (b *budget) show(header http.Header) {
	header.Set("X-RateLimit-Resource", b.resource)
	header.Set("X-RateLimit-Limit", strconv.Itoa(b.limit))
	header.Set("X-RateLimit-Used", strconv.Itoa(b.used))
	header.Set("X-RateLimit-Remaining", strconv.Itoa(b.limit-b.used))
	header.Set("X-RateLimit-Reset", strconv.FormatInt(b.reset.Add(time.Second-1).Unix(), 10))
}

func (b *budget) refuse(status int) *reply {
	e := refuse(status, "API rate limit exceeded.")
	e.Documentation = limitsPage
	out := e.reply()
	b.show(out.header)
	return out
}

// revalidate makes a successful read cacheable, and turns it into a 304 if the client has it. Each token has ETags of its own.
func revalidate(req *http.Request, out *reply) {
	if req.Method != http.MethodGet || out.status != http.StatusOK {
		return
	}
	tag := fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(credential(req)+"\n"+out.body.String())))
	out.header.Set("ETag", "W/"+tag)
	out.header.Set("Cache-Control", "private, max-age=60, s-maxage=60")
	out.header.Set("Vary", "Accept, Authorization, Cookie, X-GitHub-OTP")
	if strings.Contains(req.Header.Get("If-None-Match"), tag) {
		out.status = http.StatusNotModified
		out.body.Reset()
	}
}
