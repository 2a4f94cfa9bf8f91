package gateway

import (
	"bufio"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/environ"
)

func greet(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "hello from ", r.Host) }

// site serves example.com, the name in httptest's certificate, at ip. It returns a transport that trusts it.
func (w *world) site(ip string) *http.Transport {
	secure := w.own(httptest.NewTLSServer(http.HandlerFunc(greet)))
	w.dns["example.com"] = []string{ip}
	w.routes[ip+":443"], w.routes[ip+":80"] = secure.Listener.Addr().String(), w.server(greet).Listener.Addr().String()
	authority := filepath.Join(w.TempDir(), "authority.pem")
	w.must(os.WriteFile(authority, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY"})...), 0o600))
	w.env["NODE_EXTRA_CA_CERTS"] = authority
	return secure.Client().Transport.(*http.Transport)
}

// reaches reports whether example.com answers through the pass. HTTP and HTTPS must agree.
func (w *world) reaches(client *http.Transport) bool {
	w.Helper()
	plain, secure := w.proxied(client, "http://example.com"), w.proxied(client, "https://example.com")
	if (plain.status == http.StatusOK) != (secure.body == "hello from example.com") {
		w.Errorf("HTTP got %+v, but HTTPS %+v", plain, secure)
	}
	return plain.status == http.StatusOK
}

func TestOnlyListedHostsAreReached(t *testing.T) {
	for hosts, want := range map[string]bool{"": false, "EXAMPLE.com": true, "*.example.com": false, "example.com:8443": false, "ample.com": false} {
		w := newWorld(t)
		w.config.Hosts = strings.Fields(hosts)
		client := w.site(outside)
		if got := w.open().reaches(client); got != want || slices.Equal(w.pass.Refused(), []string{"example.com"}) == want || w.pass.Outage() != nil {
			t.Errorf("with hosts %q: reached is %t, refused %v, outage %v", hosts, got, w.pass.Refused(), w.pass.Outage())
		}
	}
}

func TestHostPatterns(t *testing.T) {
	list := hostList{"*.a.test", "b.test:8443", "[::1]:81"}
	for address, want := range map[string]bool{
		"x.a.test:443": true, "X.y.a.test.:80": true, "a.test:443": false, "xa.test:443": false, "x.a.test:22": false, "x.a.test.c.test:443": false,
		"b.test:8443": true, "b.test:443": false, "[::1]:81": true,
	} {
		if got := list.has(targetOf(&url.URL{Host: address})); got != want {
			t.Errorf("%s: got %t", address, got)
		}
	}
}

func TestPublicAddresses(t *testing.T) {
	for want, addrs := range map[bool]string{
		true: outside + " 2001:db8::1 ::ffff:203.0.113.7 64:ff9b::203.0.113.7",
		false: `127.0.0.1 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.0.1 169.254.169.254 100.100.100.200 168.63.129.16 192.0.0.192 224.0.0.1 255.255.255.255
			:: ::1 fe80::1%eth0 fd00:ec2::254 fec0::1 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1::1 2002:a00:1::1%eth0`,
	} {
		for _, text := range strings.Fields(addrs) {
			if public(netip.MustParseAddr(text)) != want {
				t.Errorf("public(%s) is not %t", text, want)
			}
		}
	}
}

func TestPrivateAddressNeedsTheOperator(t *testing.T) {
	for _, c := range []struct {
		config config.Config
		env    environ.Vars
		want   bool
	}{
		{config: config.Config{Hosts: []string{"example.com"}}},
		{config: config.Config{Hosts: []string{"example.com"}}.AsOperator(), want: true},
		{env: environ.Vars{"PAWL_HOSTS": "other.test, example.com"}, want: true},
	} {
		w := newWorld(t)
		w.config, w.env = c.config, w.env.With(c.env)
		client := w.site("10.1.2.3")
		if got := w.open().reaches(client); got != c.want || len(w.dialled) > 0 != c.want || len(w.pass.Refused()) > 0 == c.want {
			t.Errorf("%+v: reached is %t, dialled %v, refused %v", c, got, w.dialled, w.pass.Refused())
		}
	}
}

func TestRepositoryCannotNameTheOperatorsOwnServers(t *testing.T) {
	w := newWorld(t)
	local := w.server(greet)
	w.provider(local.URL)
	w.env["GOPROXY"], w.config.Hosts = local.URL, []string{local.Listener.Addr().String(), "mixed.test"}
	w.dns["mixed.test"], w.dns["pypi.org"] = []string{outside + " 127.0.0.1"}, []string{"127.0.0.1"}
	w.open()
	for _, address := range []string{local.URL, "http://mixed.test", "http://pypi.org"} {
		if got := w.proxied(&http.Transport{}, address); got.status != http.StatusForbidden || len(w.dialled) > 0 {
			t.Errorf("%s: got %+v after dialling %v", address, got, w.dialled)
		}
	}
}

func TestTheCheckedAddressIsTheOneDialled(t *testing.T) {
	w := newWorld(t)
	client := w.site(outside)
	w.config.Hosts, w.dns["example.com"] = []string{"example.com"}, []string{outside, "127.0.0.1"}
	w.open()
	first, second := w.proxied(client, "https://example.com"), w.proxied(client, "https://example.com")
	if first.status != http.StatusOK || second.status == http.StatusOK || !slices.Equal(w.dialled, []string{outside + ":443"}) {
		t.Errorf("got %+v, then %+v, after dialling %v", first, second, w.dialled)
	}
}

func TestTunnelIsOnlyForTheNameAskedFor(t *testing.T) {
	w := newWorld(t)
	client := w.site(outside)
	w.dns["pypi.org"], client.TLSClientConfig.ServerName = []string{outside}, "example.com"
	if got := w.open().proxied(client, "https://pypi.org"); got.status != 0 || !slices.Equal(w.pass.Refused(), []string{"example.com"}) {
		t.Errorf("got %+v, and refused %v", got, w.pass.Refused())
	}
	if got := w.throughTunnel("pypi.org:80"); got != "" {
		t.Errorf("plain HTTP in a tunnel got %q", got)
	}
}

// throughTunnel returns the body that a plain request for example.com gets inside a tunnel to address.
func (w *world) throughTunnel(address string) string {
	conn, err := net.Dial("tcp", strings.TrimPrefix(w.door, "http://"))
	w.must(err)
	defer conn.Close()
	fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\nGET / HTTP/1.0\r\nHost: example.com\r\n\r\n", address)
	all, _ := io.ReadAll(conn)
	return string(all[strings.LastIndex(string(all), "\r\n\r\n")+4:])
}

func TestNamedPortCarriesAnyProtocol(t *testing.T) {
	w := newWorld(t)
	w.config.Hosts, w.dns["db.test"], w.routes[outside+":5432"] = []string{"db.test:5432"}, []string{outside}, w.server(greet).Listener.Addr().String()
	if got := w.open().throughTunnel("db.test:5432"); got != "hello from example.com" {
		t.Errorf("got %q", got)
	}
}

func TestRefusedHostsAreBounded(t *testing.T) {
	w := newWorld(t).open()
	w.proxied(&http.Transport{}, "http://"+strings.Repeat("a", 300))
	for i := range 100 {
		w.proxied(&http.Transport{}, fmt.Sprintf("http://host%d.test:81", i/2))
	}
	if got := w.pass.Refused(); len(got) != maxRefused || got[0] != "host0.test:81" || got[1] != "host1.test:81" {
		t.Errorf("got %v", got)
	}
}

func TestUnreachableHostIsAnOutage(t *testing.T) {
	for _, address := range []string{"http://pypi.org", "https://pypi.org"} {
		w := newWorld(t).open()
		w.proxied(&http.Transport{}, address)
		if err := w.pass.Outage(); err == nil || !strings.Contains(err.Error(), "pypi.org") || len(w.pass.Refused()) > 0 {
			t.Errorf("%s: got %v, and refused %v", address, err, w.pass.Refused())
		}
	}
}

// upstream makes the operator's proxy one that wants a password, and leads every request to the site at outside.
func (w *world) upstream() (address string) {
	proxy := w.server(func(out http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != basicAuth(url.UserPassword("me", "secret")):
			out.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method != http.MethodConnect:
			greet(out, r)
		default:
			client, _, _ := http.NewResponseController(out).Hijack()
			defer client.Close()
			if server, err := net.Dial("tcp", w.routes[outside+":443"]); err == nil {
				defer server.Close()
				fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
				go func() { _, _ = io.Copy(client, server) }()
				_, _ = io.Copy(server, bufio.NewReader(client))
			}
		}
	})
	address = proxy.Listener.Addr().String()
	w.env["HTTP_PROXY"], w.env["https_proxy"] = "http://me:secret@"+address, "me:secret@"+address
	return address
}

func TestOperatorsProxyIsHonoured(t *testing.T) {
	for _, c := range []struct {
		noProxy, ip   string
		reached, used bool
	}{{"", outside, true, true}, {"example.com", outside, true, false}, {"", "10.1.2.3", false, false}} {
		w := newWorld(t)
		client, proxy := w.site(outside), w.upstream()
		w.config.Hosts, w.env["NO_PROXY"], w.dns["example.com"] = []string{"example.com"}, c.noProxy, []string{c.ip}
		reached := w.open().reaches(client)
		if reached != c.reached || slices.ContainsFunc(w.dialled, func(a string) bool { return a == proxy != c.used }) {
			t.Errorf("%+v: reached is %t, after dialling %v", c, reached, w.dialled)
		}
		if env := fmt.Sprint(w.pass.Env(w.door)); strings.Contains(env, "secret") {
			t.Errorf("the sandbox gets %s", env)
		}
	}
}

func TestModelIsReachedByTheOperatorsProxyAndAuthority(t *testing.T) {
	for _, trusted := range []bool{true, false} {
		w := newWorld(t)
		w.site(outside)
		w.upstream()
		w.env["ANTHROPIC_BASE_URL"] = "https://example.com"
		if !trusted {
			delete(w.env, "NODE_EXTRA_CA_CERTS")
		}
		got := w.open().post(messagesRoute, "{}")
		if w.pass.Close(); trusted && got.body != "hello from example.com" || !trusted && w.pass.Fault().Kind != Denied {
			t.Errorf("trusted is %t: got %+v, %+v", trusted, got, w.pass.Fault())
		}
	}
}

func TestBadSettingsAreNamedAndNotQuoted(t *testing.T) {
	for name, value := range map[string]string{
		"OPENAI_BASE_URL": "me:secret@localhost", "ANTHROPIC_API_KEY": "secret\nsecret", "HTTPS_PROXY": "socks5://me:secret@proxy.test", "HTTP_PROXY": "http://me:secret@[",
		"GOPROXY": "ftp://me:secret@mirror.test", "PIP_INDEX_URL": "/secret", "SSL_CERT_FILE": "/no/such/file", "PAWL_HOSTS": "https://a.test",
	} {
		if _, err := New(environ.Vars{name: value}, config.Config{}); err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
