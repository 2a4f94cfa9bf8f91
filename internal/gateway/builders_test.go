//go:build slow

package gateway

import (
	"archive/zip"
	"bytes"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testtool"
)

// A parent is all that Maven can download without plugins.
func TestMavenDownloadsThroughTheProxy(t *testing.T) {
	testtool.Program(t, "mvn")
	const parent = "<groupId>test.corp</groupId><artifactId>parent</artifactId><version>1</version>"
	w := newWorld(t)
	w.config.Hosts = []string{"example.com"}
	server := w.own(httptest.NewTLSServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/test/corp/parent/1/parent-1.pom" {
			http.NotFound(out, r)
			return
		}
		fmt.Fprint(out, "<project><modelVersion>4.0.0</modelVersion>"+parent+"<packaging>pom</packaging><name>from the repository</name></project>")
	})))
	w.dns["example.com"], w.routes[outside+":443"] = []string{outside}, server.Listener.Addr().String()
	got := w.inSandbox(`echo '<project><modelVersion>4.0.0</modelVersion><parent>` + parent + `</parent><artifactId>app</artifactId>
		<repositories><repository><id>central</id><url>https://example.com</url></repository></repositories></project>' >pom.xml
		echo '` + string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})) + `' >own.pem
		keytool -importcert -noprompt -file own.pem -keystore trust -storepass secret
		mvn --batch-mode -Dmaven.repo.local=store -Djavax.net.ssl.trustStore=trust -Djavax.net.ssl.trustStorePassword=secret validate
		cat store/test/corp/parent/1/parent-1.pom`)
	if !strings.Contains(got, "BUILD SUCCESS") || !strings.Contains(got, "from the repository") {
		t.Error(got)
	}
}

func TestPipDownloadsFromAMirror(t *testing.T) {
	testtool.Program(t, "pip")
	var wheel bytes.Buffer
	archive := zip.NewWriter(&wheel)
	w := newWorld(t)
	w.must(errors.Join(archive.AddFS(tree(map[string]string{
		"greet.py":                   "# from the mirror",
		"greet-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1\n",
		"greet-1.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"greet-1.dist-info/RECORD":   "",
	})), archive.Close()))
	w.env["PIP_INDEX_URL"] = "http://me:" + mirrorToken + "@" + w.registry(map[string]string{
		"/pypi/simple/greet/":                  `<a href="http://HOST/pypi/files/greet-1-py3-none-any.whl">greet-1-py3-none-any.whl</a>`,
		"/pypi/files/greet-1-py3-none-any.whl": wheel.String(),
	}) + "/pypi/simple"
	got := w.inSandbox("pip install --disable-pip-version-check --target lib greet; cat lib/greet.py; env")
	if !strings.Contains(got, "from the mirror") || strings.Contains(got, mirrorToken) {
		t.Error(got)
	}
}
