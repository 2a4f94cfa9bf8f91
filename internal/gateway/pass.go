package gateway

import (
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/pawl/pawl/internal/goal"
)

// A Grant is the use of models that a pass allows. Its functions are called from any goroutine.
type Grant struct {
	Providers []Provider
	NoTools   bool // take the tools out of each request
	Left      goal.Spend
	Spent     func(goal.Spend) // after each request
	Failed    func(Fault)
	Traffic   func() // whenever anything passes
}

// A Pass is one program's use of the gateway.
type Pass struct {
	gateway *Gateway
	grant   Grant
	dummy   string
	budget  *budget
	slots   *semaphore.Weighted

	ctx     context.Context // ends with the pass
	cancel  context.CancelFunc
	serving sync.WaitGroup

	mu        sync.Mutex
	refused   []string
	outage    error
	fault     *Fault
	succeeded bool
}

// ForSetup returns a pass for a setup script, which has no model.
func (g *Gateway) ForSetup() *Pass { return g.ForCall(Grant{Traffic: func() {}}) }

// ForCall returns a pass for an agent.
func (g *Gateway) ForCall(grant Grant) *Pass {
	p := &Pass{gateway: g, grant: grant, dummy: "pawl-dummy-" + rand.Text(), budget: newBudget(grant.Left, grant.Spent), slots: semaphore.NewWeighted(maxRequests)}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

// ServeHTTP answers a program's request.
func (p *Pass) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !p.enter() {
		http.Error(w, "Pawl's gateway: the call is over", http.StatusServiceUnavailable)
		return
	}
	defer p.serving.Done()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(p.ctx, cancel)()
	p.grant.Traffic()
	p.route(w, r.WithContext(ctx))
}

func (p *Pass) route(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect || r.URL.IsAbs() {
		p.serveProxy(w, r)
		return
	}
	for _, provider := range p.grant.Providers {
		if route, ok := strings.CutPrefix(r.URL.Path, provider.prefix()); ok {
			p.serveModel(w, r, provider, route)
			return
		}
	}
	for _, m := range p.gateway.mirrors.list {
		// A mirror at the root is not to get the requests of a program that has no model.
		if path, ok := strings.CutPrefix(r.URL.EscapedPath(), m.prefix+"/"); ok && (m.prefix != "" || !strings.HasPrefix(path, "_")) {
			p.serveMirror(w, r, m, "/"+path)
			return
		}
	}
	http.Error(w, "Pawl's gateway has nothing at this address", http.StatusNotFound)
}

func (p *Pass) enter() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return false
	}
	p.serving.Add(1)
	return true
}

// Close ends the pass's connections. When it returns, every request has been charged for.
func (p *Pass) Close() {
	p.mu.Lock()
	p.cancel()
	p.mu.Unlock()
	p.serving.Wait()
}

// Refused returns the hosts that were asked for and not allowed.
func (p *Pass) Refused() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.refused)
}

// Outage returns an error if an allowed host could not be reached, which is no fault of the program's.
func (p *Pass) Outage() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.outage
}

// watch reports each read from r as traffic.
func (p *Pass) watch(r io.Reader) io.Reader { return watched{r, p.grant.Traffic} }

type watched struct {
	from    io.Reader
	traffic func()
}

func (w watched) Read(b []byte) (int, error) {
	n, err := w.from.Read(b)
	if n > 0 {
		w.traffic()
	}
	return n, err
}
