package gateway

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// registries serve the packages of the common languages. Forges and object stores are left out: anyone can receive data there.
var registries = hostList{
	"proxy.golang.org", "sum.golang.org", "sum.golang.google.cn",
	"registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "jsr.io", "npm.jsr.io", "nodejs.org",
	"pypi.org", "files.pythonhosted.org", "conda.anaconda.org", "repo.anaconda.com",
	"crates.io", "index.crates.io", "static.crates.io", "static.rust-lang.org",
	"repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "plugins-artifacts.gradle.org", "services.gradle.org",
	"rubygems.org", "index.rubygems.org", "api.nuget.org", "repo.packagist.org", "repo.hex.pm", "builds.hex.pm", "pub.dev",
}

// A hostList holds names, addresses and *.domain patterns. One without a port stands for ports 80 and 443.
type hostList []string

var hostPattern = regexp.MustCompile(`^(\*\.)?([a-z0-9_.-]{1,253}|\[[0-9a-f:.]{2,45}\])(:[0-9]{1,5})?$`)

func parseHosts(setting string, entries []string) (list hostList, err error) {
	for _, entry := range entries {
		if entry = strings.ToLower(entry); !hostPattern.MatchString(entry) {
			return nil, fmt.Errorf("%s has %q, which is not a host; write it as example.com, *.example.com or example.com:8443", setting, entry)
		}
		list = append(list, entry)
	}
	return list, nil
}

func (l hostList) has(t target) bool {
	return slices.ContainsFunc(l, func(entry string) bool {
		u := url.URL{Host: entry}
		domain, wild := strings.CutPrefix(u.Hostname(), "*")
		return (t.host == domain || wild && strings.HasSuffix(t.host, domain)) && (t.port == u.Port() || u.Port() == "" && t.web())
	})
}

// A target is where a program wants to connect.
type target struct{ host, port string }

func targetOf(u *url.URL) target {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return target{strings.TrimSuffix(strings.ToLower(u.Hostname()), "."), cmp.Or(u.Port(), port)}
}

func (t target) web() bool       { return t.port == "80" || t.port == "443" }
func (t target) address() string { return net.JoinHostPort(t.host, t.port) }

// String is the entry that would allow t.
func (t target) String() string {
	if t.web() {
		return strings.TrimSuffix(t.address(), ":"+t.port)
	}
	return t.address()
}

func (t target) loopback() bool {
	addr, _ := netip.ParseAddr(t.host)
	return t.host == "localhost" || addr.IsLoopback()
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
	// reserved are the ranges that lead to a machine's neighbours although the standard library calls them global:
	// "this network", carrier NAT, Azure's platform, protocol assignments, benchmarking, future use, Teredo and 6to4.
	reserved = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("168.63.129.16/32"),
		netip.MustParsePrefix("192.0.0.0/24"), netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("2001::/32"), netip.MustParsePrefix("2002::/16"),
	}
)

// public reports whether an address is on the internet at large.
func public(addr netip.Addr) bool {
	if addr = addr.Unmap().WithZone(""); nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && (addr.Is4() || globalIPv6.Contains(addr)) &&
		!slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(addr) })
}
