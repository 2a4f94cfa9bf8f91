package gateway

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/pawl/pawl/internal/secret"
)

// A mirror is a registry of the operator's. Programs download from it through the door, so that
// it may lie on the host's loopback, and its credentials stay outside. They cannot write to it.
type mirror struct {
	prefix  string   // its path at the door
	base    *url.URL // with no credentials
	auth    string   // the Authorization header
	secrets secret.Known
}

func (p *Pass) serveMirror(w http.ResponseWriter, r *http.Request, m mirror, path string) {
	// An npm registry keeps accounts and tokens under /-/.
	decoded := strings.TrimPrefix(r.URL.Path, m.prefix)
	if r.Method != http.MethodGet && r.Method != http.MethodHead || strings.HasPrefix(decoded, "/-/") || strings.ContainsAny(decoded, `%\`) ||
		strings.Contains(decoded, "/..") || strings.Contains(decoded, "/./") || strings.Contains(decoded, "//") {
		http.Error(w, "Pawl's gateway: a mirror is only for downloading packages", http.StatusForbidden)
		return
	}
	reply, err := m.fetch(r, path, p.gateway.network)
	if err == nil {
		defer reply.Body.Close()
	}
	if err == nil && (reply.StatusCode >= 500 || reply.StatusCode == http.StatusTooManyRequests) {
		err = fmt.Errorf("it answered %d", reply.StatusCode)
	}
	if err != nil {
		t := targetOf(m.base)
		if failed := (*url.Error)(nil); errors.As(err, &failed) {
			if last, parseErr := url.Parse(failed.URL); parseErr == nil && last.IsAbs() {
				t = targetOf(last)
			}
			err = failed.Err // The address of a redirect may be signed.
		}
		p.fail(w, r, t, err)
		return
	}
	kind := reply.Header.Get("Content-Type")
	copyHeaders(w.Header(), reply.Header, []string{"Content-Type", "Cache-Control", "Last-Modified"}, m.secrets)
	w.WriteHeader(reply.StatusCode)
	out := newRewriter(w, nil, nil)
	if reply.StatusCode != http.StatusOK || strings.Contains(kind, "json") || strings.Contains(kind, "html") {
		out = newRewriter(w, m.secrets, m.links(r))
	}
	if _, err := io.Copy(out, p.watch(reply.Body)); err != nil {
		p.noteOutage(r, targetOf(m.base), err)
		panic(http.ErrAbortHandler) // or a part would pass for the whole
	}
	out.flush()
}

// links maps the addresses in a mirror's listings to those that a program can use.
func (m mirror) links(r *http.Request) map[string]string {
	links := map[string]string{m.base.String() + "/": "http://" + r.Host + m.prefix + "/"}
	if m.prefix == "" && strings.HasPrefix(r.UserAgent(), "npm/") {
		// npm fetches these from its configured registry, and so its lock files name neither the mirror nor the door.
		links[m.base.String()+"/"] = "https://registry.npmjs.org/"
	}
	if m.prefix != "" {
		for _, lead := range []string{`href="`, `"url":"`, `"url": "`} {
			links[lead+m.base.EscapedPath()+"/"] = lead + m.prefix + "/"
		}
	}
	return links
}

// fetch follows redirects, as to an object store. Those that leave the mirror go without its credentials, and to public addresses only.
func (m mirror) fetch(r *http.Request, path string, n *network) (*http.Response, error) {
	request, err := http.NewRequestWithContext(r.Context(), r.Method, m.base.String()+path, nil)
	if err != nil {
		return nil, err
	}
	copyHeaders(request.Header, r.Header, []string{"Accept", "User-Agent"}, nil)
	request.Header.Del("Accept-Encoding")
	return (&http.Client{Transport: mirrorTransport{m, n}}).Do(request)
}

type mirrorTransport struct {
	mirror
	network *network
}

func (t mirrorTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme != t.base.Scheme || targetOf(r.URL) != targetOf(t.base) {
		return t.network.RoundTrip(r)
	}
	if t.auth != "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", t.auth)
	}
	return t.network.open.RoundTrip(r)
}
