package gateway

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"slices"
	"strings"
)

const maxRefused = 20

var errNotListed = errors.New("it is not allowed; list it under hosts in Pawl's configuration")

func (p *Pass) serveProxy(w http.ResponseWriter, r *http.Request) {
	t := targetOf(r.URL)
	switch {
	case !hostPattern.MatchString(t.address()) || strings.HasPrefix(t.host, "*") || r.Method != http.MethodConnect && r.URL.Scheme != "http":
		http.Error(w, "Pawl's gateway: ask for an http:// address, or use CONNECT", http.StatusBadRequest)
	case !p.gateway.allowed.has(t):
		p.fail(w, r, t, errNotListed)
	case r.Method == http.MethodConnect:
		p.tunnel(w, r, t)
	default:
		(&httputil.ReverseProxy{
			Rewrite: func(*httputil.ProxyRequest) {}, Transport: p.gateway.network, ErrorLog: log.New(io.Discard, "", 0),
			ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) { p.fail(w, r, t, err) },
			ModifyResponse: func(reply *http.Response) error {
				reply.Body = struct {
					io.Reader
					io.Closer
				}{p.watch(reply.Body), reply.Body}
				return nil
			},
		}).ServeHTTP(w, r)
	}
}

// fail answers a request that got no further, and records it as a refusal or an outage.
func (p *Pass) fail(w http.ResponseWriter, r *http.Request, t target, err error) {
	if errors.Is(err, errNotListed) || errors.Is(err, errPrivate) {
		p.refuse(t)
		http.Error(w, fmt.Sprintf("Pawl's gateway refused %s: %v", t, err), http.StatusForbidden)
		return
	}
	p.noteOutage(r, t, err)
	http.Error(w, fmt.Sprintf("Pawl's gateway cannot reach %s: %v", t, err), http.StatusBadGateway)
}

func (p *Pass) noteOutage(r *http.Request, t target, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.Context().Err() == nil {
		p.outage = fmt.Errorf("%s cannot be reached: %w", t, err)
	}
}

func (p *Pass) refuse(t target) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.refused) < maxRefused && hostPattern.MatchString(t.String()) && !slices.Contains(p.refused, t.String()) {
		p.refused = append(p.refused, t.String())
	}
}

// tunnel joins a program to an allowed host. On the web's ports many sites share an address,
// so there the program must speak TLS, and to the name that it asked for.
func (p *Pass) tunnel(w http.ResponseWriter, r *http.Request, t target) {
	server, err := p.gateway.network.connect(r.Context(), t)
	if err != nil {
		p.fail(w, r, t, err)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	defer context.AfterFunc(p.ctx, func() { _, _ = client.Close(), server.Close() })()
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return
	}
	var hello bytes.Buffer
	if _, err := netip.ParseAddr(t.host); err != nil && t.web() {
		if name := serverName(readAhead{client, io.TeeReader(buffered, &hello)}); name != t.host {
			p.refuse(target{name, t.port})
			return
		}
	}
	go func() {
		_, err := io.Copy(server, p.watch(io.MultiReader(&hello, buffered)))
		if half, ok := server.(*net.TCPConn); ok && err == nil {
			_ = half.CloseWrite()
		} else {
			_ = server.Close()
		}
	}()
	_, _ = io.Copy(client, p.watch(server))
}

// serverName reads a TLS client's hello, and returns the name in it or "".
func serverName(conn net.Conn) (name string) {
	_ = tls.Server(mute{conn}, &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		name = strings.ToLower(hello.ServerName)
		return nil, io.EOF
	}}).Handshake()
	return name
}

// mute keeps the abandoned handshake's alert from the client.
type mute struct{ net.Conn }

func (mute) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }
