package gateway

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/pawl/pawl/internal/environ"
)

// readUpstream returns what chooses the operator's proxy for an address, as most programs choose it.
func readUpstream(env environ.Vars) (func(*url.URL) (*url.URL, error), error) {
	setting := func(name string) string { return cmp.Or(env[name], env[strings.ToLower(name)]) }
	// The library passes over a setting that it cannot read, which would send traffic round the proxy.
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY"} {
		if _, err := parseURL(name, withScheme("http", setting(name))); err != nil && setting(name) != "" {
			return nil, err
		}
	}
	return (&httpproxy.Config{HTTPProxy: setting("HTTP_PROXY"), HTTPSProxy: setting("HTTPS_PROXY"), NoProxy: setting("NO_PROXY")}).ProxyFunc(), nil
}

// through opens a tunnel to t by the operator's proxy.
func (n *network) through(ctx context.Context, proxy *url.URL, t target) (net.Conn, error) {
	conn, err := n.dial(ctx, "tcp", targetOf(proxy).address())
	if err != nil {
		return nil, err
	}
	raw := conn
	defer context.AfterFunc(ctx, func() { _ = raw.Close() })()
	if proxy.Scheme == "https" {
		trust := n.tls.Clone()
		trust.ServerName = proxy.Hostname()
		conn = tls.Client(conn, trust)
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: t.address()}, Host: t.address(), Header: http.Header{}}
	if proxy.User != nil {
		request.Header.Set("Proxy-Authorization", basicAuth(proxy.User))
	}
	reader := bufio.NewReader(conn)
	if err := cmp.Or(conn.SetDeadline(time.Now().Add(connectTimeout)), request.Write(conn), established(reader, request), conn.SetDeadline(time.Time{})); err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("the proxy at %s: %w", proxy.Host, err)
	}
	return readAhead{conn, reader}, nil
}

func established(from *bufio.Reader, request *http.Request) error {
	reply, err := http.ReadResponse(from, request) //nolint:bodyclose // The body is the tunnel.
	if err == nil && reply.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %d", reply.StatusCode)
	}
	return err
}

func basicAuth(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}

// readAhead is a connection that is read through something else, such as a buffer.
type readAhead struct {
	net.Conn
	reader io.Reader
}

func (c readAhead) Read(p []byte) (int, error) { return c.reader.Read(p) }
