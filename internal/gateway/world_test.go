package gateway

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.BecomeBridge()
	m.Run()
}

const (
	realKey = "sk-real-0123456789abcdef"
	outside = "203.0.113.7" // counts as public, and is never dialled
)

// A world is a pass whose gateway can reach nothing but the test's own servers.
type world struct {
	testing.TB
	env    environ.Vars
	config config.Config
	left   goal.Spend
	dns    map[string][]string // each look-up takes the next answer, and the last stays
	routes map[string]string   // from the address that the gateway dials to a test's server
	pass   *Pass
	door   string

	mu      sync.Mutex
	spent   goal.Spend
	dialled []string
}

func newWorld(t testing.TB) *world {
	return &world{TB: t, env: environ.Vars{}, left: goal.Spend{Tokens: 1e15, USD: 1e9}, dns: map[string][]string{}, routes: map[string]string{}}
}

func (w *world) server(handler http.HandlerFunc) *httptest.Server {
	return w.own(httptest.NewServer(handler))
}

func (w *world) own(s *httptest.Server) *httptest.Server {
	w.Cleanup(s.Close)
	w.routes[s.Listener.Addr().String()] = s.Listener.Addr().String()
	return s
}

// provider makes url the operator's endpoint for both APIs.
func (w *world) provider(url string) *world {
	w.env = environ.Vars{"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": realKey, "OPENAI_BASE_URL": url + "/v1", "OPENAI_API_KEY": realKey}.With(w.env)
	w.routes[strings.TrimPrefix(url, "http://")] = strings.TrimPrefix(url, "http://")
	return w
}

func (w *world) open() *world {
	g, err := New(w.env, w.config)
	w.must(err)
	g.network.resolve, g.network.dial = w.resolve, w.dial
	w.pass = g.ForCall(Grant{Providers: g.Providers(), Left: w.left, Traffic: func() {}, Failed: func(Fault) {}, Spent: func(s goal.Spend) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.spent = w.spent.Plus(s)
	}})
	door := httptest.NewServer(w.pass)
	w.Cleanup(door.Close)
	w.Cleanup(w.pass.Close)
	w.door = door.URL
	return w
}

func (w *world) resolve(_ context.Context, _, host string) (addrs []netip.Addr, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	answers := w.dns[host]
	if len(answers) == 0 {
		return nil, fmt.Errorf("no such host as %s", host)
	}
	w.dns[host] = answers[min(1, len(answers)-1):]
	for _, text := range strings.Fields(answers[0]) {
		addrs = append(addrs, netip.MustParseAddr(text))
	}
	return addrs, nil
}

func (w *world) dial(ctx context.Context, network, address string) (net.Conn, error) {
	w.mu.Lock()
	w.dialled = append(w.dialled, address)
	server := w.routes[address]
	w.mu.Unlock()
	if server == "" {
		return nil, fmt.Errorf("no route to %s", address)
	}
	return new(net.Dialer).DialContext(ctx, network, server)
}

// total ends the pass, and returns what it cost.
func (w *world) total() goal.Spend {
	w.pass.Close()
	return w.spent
}

func (w *world) request(method, path, body string) *http.Request {
	r, err := http.NewRequestWithContext(w.Context(), method, w.door+path, strings.NewReader(body))
	w.must(err)
	r.Header = http.Header{"X-Api-Key": {w.pass.dummy}, "Anthropic-Version": {"2023-06-01"}}
	return r
}

type reply struct {
	status int
	header http.Header
	body   string
}

// send takes a failure to connect as a reply with status 0.
func send(transport http.RoundTripper, r *http.Request) reply {
	response, err := transport.RoundTrip(r)
	if err != nil {
		return reply{body: err.Error()}
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(body)}
}

var direct = &http.Transport{}

func (w *world) post(path, body string) reply {
	return send(direct, w.request(http.MethodPost, path, body))
}
func (w *world) get(path string) reply { return send(direct, w.request(http.MethodGet, path, "")) }

// proxied fetches address with the pass as its proxy.
func (w *world) proxied(transport *http.Transport, address string) reply {
	door, err := url.Parse(w.door)
	w.must(err)
	transport.Proxy, transport.DisableKeepAlives = http.ProxyURL(door), true
	r, err := http.NewRequestWithContext(w.Context(), http.MethodGet, address, nil)
	w.must(err)
	return send(transport, r)
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}
