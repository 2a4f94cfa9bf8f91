package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"
)

const connectTimeout = 30 * time.Second

var errPrivate = errors.New("it is at a private address, which only the operator can allow, in PAWL_HOSTS or under hosts in a --config file")

// A network makes the gateway's own connections, directly or through the operator's proxy.
type network struct {
	named    hostList // by the operator, and so allowed to be private
	upstream func(*url.URL) (*url.URL, error)
	tls      *tls.Config
	resolve  func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial     func(ctx context.Context, network, address string) (net.Conn, error)

	open    *http.Transport // to the operator's own endpoints, mirrors and proxy
	guarded *http.Transport
}

func newNetwork(named hostList, upstream func(*url.URL) (*url.URL, error), trust *tls.Config) *network {
	n := &network{named: named, upstream: upstream, tls: trust, resolve: net.DefaultResolver.LookupNetIP, dial: (&net.Dialer{Timeout: connectTimeout}).DialContext}
	transport := func(dial func(context.Context, string, string) (net.Conn, error)) *http.Transport {
		return &http.Transport{
			DialContext: dial, TLSClientConfig: trust.Clone(), TLSHandshakeTimeout: connectTimeout,
			ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 16, IdleConnTimeout: time.Minute,
		}
	}
	n.open = transport(func(ctx context.Context, network, address string) (net.Conn, error) {
		return n.dial(ctx, network, address)
	})
	n.open.Proxy = func(r *http.Request) (*url.URL, error) { return upstream(r.URL) }
	n.guarded = transport(func(ctx context.Context, _, address string) (net.Conn, error) {
		return n.direct(ctx, targetOf(&url.URL{Host: address}))
	})
	return n
}

// RoundTrip sends a request to a host that the operator may not have named.
func (n *network) RoundTrip(r *http.Request) (*http.Response, error) {
	switch proxy, err := n.proxyFor(r.Context(), r.URL); {
	case err != nil:
		return nil, err
	case proxy != nil:
		return n.open.RoundTrip(r)
	}
	return n.guarded.RoundTrip(r)
}

// connect is RoundTrip for a tunnel.
func (n *network) connect(ctx context.Context, t target) (net.Conn, error) {
	switch proxy, err := n.proxyFor(ctx, &url.URL{Scheme: "https", Host: t.address()}); {
	case err != nil:
		return nil, err
	case proxy != nil:
		return n.through(ctx, proxy, t)
	}
	return n.direct(ctx, t)
}

// proxyFor returns the operator's proxy for u, or nil. A proxy is given the name, and looks it up itself,
// so a name of anyone else's choosing must first be seen to be public from here.
func (n *network) proxyFor(ctx context.Context, u *url.URL) (*url.URL, error) {
	proxy, err := n.upstream(u)
	if t := targetOf(u); proxy != nil && !n.named.has(t) && !registries.has(t) {
		_, err = n.addresses(ctx, t)
	}
	return proxy, err
}

func (n *network) addresses(ctx context.Context, t target) ([]netip.Addr, error) {
	literal, err := netip.ParseAddr(t.host)
	addrs := []netip.Addr{literal}
	if err != nil {
		if addrs, err = n.resolve(ctx, "ip", t.host); err != nil {
			return nil, err
		}
	}
	if !n.named.has(t) && slices.ContainsFunc(addrs, func(a netip.Addr) bool { return !public(a) }) {
		return nil, errPrivate
	}
	return addrs, nil
}

// direct dials the very addresses that it has checked: a second look-up could give others.
func (n *network) direct(ctx context.Context, t target) (net.Conn, error) {
	addrs, err := n.addresses(ctx, t)
	for _, addr := range addrs {
		// Each gets its share of the time, so that a dead IPv6 route does not use it all.
		attempt, cancel := context.WithTimeout(ctx, max(connectTimeout/time.Duration(len(addrs)), 2*time.Second))
		var conn net.Conn
		conn, err = n.dial(attempt, "tcp", net.JoinHostPort(addr.Unmap().String(), t.port))
		cancel()
		if err == nil {
			return conn, nil
		}
	}
	return nil, err
}
