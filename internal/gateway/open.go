package gateway

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/sandbox"
)

// ownHosts are the sandbox's names for itself, which must not go to the proxy.
const ownHosts = "localhost,127.0.0.1,::1,0.0.0.0,.localhost,pawl"

// Open returns a command, less its program, that runs in place with the pass as its way out: it has a door,
// the variables of [Pass.Env], and the certificate authorities that the operator trusts. dir is a folder for this run's files.
func (p *Pass) Open(box *sandbox.Box, place sandbox.Place, dir string) (sandbox.Command, error) {
	if p.gateway.authorities != nil {
		// Pawl's own copy, so that no other part of the operator's files shows.
		bundle := sandbox.Mount{Host: filepath.Join(dir, "authorities.pem"), Guest: "/pawl/authorities.pem"}
		if err := os.WriteFile(bundle.Host, p.gateway.authorities, 0o644); err != nil {
			return sandbox.Command{}, err
		}
		place = box.Show(place, "", bundle)
		for _, name := range bundleVariables {
			place.Env = place.Env.With(environ.Vars{name: box.Path(bundle)})
		}
	}
	door, err := box.Door(p)
	if err != nil {
		return sandbox.Command{}, err
	}
	place.Env = place.Env.With(p.Env(door.URL))
	return sandbox.Command{Place: place, Door: door}, nil
}

// Env returns the variables that send a program's downloads to the pass, which it finds at url.
func (p *Pass) Env(url string) environ.Vars {
	host, port, _ := net.SplitHostPort(strings.TrimPrefix(url, "http://"))
	env := environ.Vars{
		"http_proxy": url, "https_proxy": url, "no_proxy": ownHosts, "HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": ownHosts,
		"NODE_USE_ENV_PROXY": "1", "YARN_HTTP_PROXY": url, "YARN_HTTPS_PROXY": url,
		// The JVM leaves loopback alone by itself. Maven reads its properties only when told to.
		"JAVA_TOOL_OPTIONS": fmt.Sprintf("-Dhttp.proxyHost=%[1]s -Dhttp.proxyPort=%[2]s -Dhttps.proxyHost=%[1]s -Dhttps.proxyPort=%[2]s "+
			"-Daether.connector.http.useSystemProperties=true -Daether.transport.apache.useSystemProperties=true", host, port),
	}
	for name, value := range p.gateway.mirrors.env {
		env[name] = strings.ReplaceAll(value, doorMark, url)
	}
	return env
}
