//go:build slow

package gateway

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/testtool"
)

// inSandbox runs a script with the pass as its way out, and returns what it printed.
func (w *world) inSandbox(script string) string {
	w.Helper()
	testtool.Program(w, "bwrap")
	box, err := sandbox.New(w.Context(), testtool.Env(w), w.TempDir())
	w.must(err)
	cmd, err := w.open().pass.Open(box, sandbox.Place{Dir: "/tmp", Env: map[string]string{"HOME": "/tmp"}}, w.TempDir())
	w.must(err)
	var output strings.Builder
	cmd.Args, cmd.Stdout, cmd.Stderr = []string{"sh", "-ec", "mkdir app; cd app\n" + script}, &output, &output
	if code, err := box.Run(w.Context(), cmd); code != 0 || err != nil {
		w.Fatalf("exit %d, %v:\n%s", code, err, &output)
	}
	return output.String()
}

// registry serves files on loopback, to those who have the token. HOST in a listing becomes its address.
func (w *world) registry(files map[string]string) (host string) {
	return w.server(func(out http.ResponseWriter, r *http.Request) {
		text, found := files[r.URL.Path]
		_, password, _ := r.BasicAuth()
		switch {
		case password != mirrorToken && r.Header.Get("Authorization") != "Bearer "+mirrorToken:
			out.WriteHeader(http.StatusUnauthorized)
		case !found:
			out.WriteHeader(http.StatusNotFound)
		case text[0] == '{' || text[0] == '<':
			out.Header().Set("Content-Type", map[byte]string{'{': "application/json", '<': "text/html"}[text[0]])
			fmt.Fprint(out, strings.ReplaceAll(text, "HOST", r.Host))
		default:
			fmt.Fprint(out, text)
		}
	}).Listener.Addr().String()
}

func tree(files map[string]string) fs.FS {
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
	}
	return tree
}

func TestGoDownloadsFromAMirror(t *testing.T) {
	w := newWorld(t)
	var module bytes.Buffer
	archive := zip.NewWriter(&module)
	file, err := archive.Create("corp.test/greet@v1.0.0/greet.go")
	w.must(err)
	fmt.Fprint(file, "package greet // from the mirror")
	w.must(archive.Close())
	w.env["GONOSUMDB"], w.env["GOPROXY"] = "corp.test", "http://me:"+mirrorToken+"@"+w.registry(map[string]string{
		"/go/corp.test/greet/@v/v1.0.0.info": `{"Version":"v1.0.0"}`,
		"/go/corp.test/greet/@v/v1.0.0.mod":  "module corp.test/greet",
		"/go/corp.test/greet/@v/v1.0.0.zip":  module.String(),
	})+"/go"
	got := w.inSandbox("go mod download corp.test/greet@v1.0.0; cat ~/go/pkg/mod/corp.test/*/greet.go; env; go env")
	if !strings.Contains(got, "from the mirror") || strings.Contains(got, mirrorToken) {
		t.Error(got)
	}
}

func TestNpmDownloadsFromAMirror(t *testing.T) {
	testtool.Program(t, "npm")
	w := newWorld(t)
	var tarball bytes.Buffer
	compressed := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(compressed)
	files := map[string]string{"package/package.json": `{"name":"@corp/greet","version":"1.0.0"}`, "package/index.js": `console.log("from the mirror")`}
	w.must(errors.Join(archive.AddFS(tree(files)), archive.Close(), compressed.Close()))
	host := w.registry(map[string]string{
		"/npm/@corp/greet": `{"name":"@corp/greet","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":
			{"name":"@corp/greet","version":"1.0.0","dist":{"tarball":"http://HOST/npm/@corp/greet/-/greet-1.0.0.tgz"}}}}`,
		"/npm/@corp/greet/-/greet-1.0.0.tgz": tarball.String(),
	})
	w.home(map[string]string{".npmrc": "registry=http://" + host + "/npm/\n//" + host + "/npm/:_authToken=" + mirrorToken})
	got := w.inSandbox(`echo {} >package.json; npm install @corp/greet; rm -r node_modules ~/.npm; npm ci; node -e 'require("@corp/greet")'; cat package-lock.json; env`)
	if !strings.Contains(got, "from the mirror") || !strings.Contains(got, `"resolved": "https://registry.npmjs.org/@corp/greet/`) || strings.Contains(got, mirrorToken) {
		t.Error(got)
	}
}

func TestProgramsTrustTheOperatorsAuthority(t *testing.T) {
	testtool.Program(t, "curl")
	w := newWorld(t)
	w.site(outside)
	w.config.Hosts = []string{"example.com"}
	got := w.inSandbox(`curl -sS https://example.com; node -e 'fetch("https://example.com").then(r => r.text()).then(console.log)'; grep -c PRIVATE "$SSL_CERT_FILE" || :`)
	if strings.Count(got, "hello from example.com") != 2 || !strings.HasSuffix(got, "\n0\n") {
		t.Error(got)
	}
}

func TestSandboxsOwnLoopbackIsNotProxied(t *testing.T) {
	testtool.Program(t, "curl")
	w := newWorld(t)
	got := w.inSandbox(`node -e 'require("http").createServer((_, r) => r.end("mine ")).listen(8000, () => require("fs").writeFileSync("up", ""))' &
		until test -e up; do sleep 0.05; done; curl -s localhost:8000 127.0.0.1:8000`)
	if got != "mine mine " {
		t.Error(got)
	}
}

func TestJVMUsesTheProxy(t *testing.T) {
	testtool.Program(t, "javac")
	w := newWorld(t)
	w.site(outside)
	w.config.Hosts = []string{"example.com"}
	got := w.inSandbox(`echo 'class Get { public static void main(String[] a) throws Exception {
		java.net.URI.create("http://example.com").toURL().openStream().transferTo(System.out); } }' >Get.java; java Get.java`)
	if !strings.Contains(got, "hello from example.com") {
		t.Error(got)
	}
}
