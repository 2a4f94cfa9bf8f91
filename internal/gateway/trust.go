package gateway

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/pawl/pawl/internal/environ"
)

// bundleVariables each name a file of certificate authorities, to one tool or another.
var bundleVariables = []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO"}

var systemBundles = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}

// readAuthorities returns the certificates that the operator's settings name, followed by the system's. It is nil if they name none.
func readAuthorities(s settings) (bundle []byte, err error) {
	for setting, file := range s.env.Only(bundleVariables...).With(environ.Vars{"npm's cafile": s.npm["cafile"]}.Only("npm's cafile")) {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read (%w); name a file of certificates, or unset it", setting, err)
		}
		bundle = append(bundle, certificates(data)...)
	}
	for _, dir := range filepath.SplitList(s.env["SSL_CERT_DIR"]) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			bundle = append(bundle, certificates([]byte(readFile(filepath.Join(dir, entry.Name()))))...)
		}
	}
	if i := slices.IndexFunc(systemBundles, func(file string) bool { _, err := os.Stat(file); return err == nil }); i >= 0 && bundle != nil {
		bundle = append(bundle, certificates([]byte(readFile(systemBundles[i])))...)
	}
	return bundle, nil
}

// certificates leaves out whatever else a PEM file holds, such as a private key.
func certificates(data []byte) (kept []byte) {
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			kept = append(kept, pem.EncodeToMemory(block)...)
		}
	}
	return kept
}

func trusting(bundle []byte) *tls.Config {
	if bundle == nil {
		return &tls.Config{}
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	pool.AppendCertsFromPEM(bundle)
	return &tls.Config{RootCAs: pool}
}
