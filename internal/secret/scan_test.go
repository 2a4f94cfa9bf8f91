package secret

import (
	"crypto/sha256"
	"encoding/base32"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/zricethezav/gitleaks/v8/detect"
)

// random makes up text for a secret, so that none stands in this file.
func random(n int) string {
	var text strings.Builder
	for sum := sha256.Sum256(nil); text.Len() < n; sum = sha256.Sum256(sum[:]) {
		text.WriteString(base32.StdEncoding.EncodeToString(sum[:30]))
	}
	return text.String()[:n]
}

func TestSecretIsFoundAcrossWindows(t *testing.T) {
	const own, key = "an-operators-own-key", "PRIVATE" + " KEY-----"
	for _, value := range []string{own, "ghp" + "_" + random(36), "-----BEGIN " + key + "\n" + random(20_000) + "\n-----END " + key} {
		for _, at := range []int{0, stride - len(value)/2, stride - overlap - len(value)/2, 2*stride - 10} {
			text := strings.Repeat("\x00", at) + value + "\n"
			found, err := Known{own}.Find(strings.NewReader(text))
			if err != nil || len(found) != 1 || found[0].Value != value {
				t.Fatalf("%.12s at %d: got %.40q, %v", value, at, found, err)
			}
			if err := Strike(strings.NewReader(text), &found); err != nil || len(found) > 0 {
				t.Errorf("%.12s at %d was not struck: %v", value, at, err)
			}
		}
	}
}

func TestBinaryTextHidesNoSecretFromTheRules(t *testing.T) {
	whole, err := detect.NewDetectorDefaultConfig()
	if err != nil {
		t.Fatal(err)
	}
	edges := []string{"", " ", "\x00", "\xff", "é", "\n\x01 "}
	for _, value := range []string{"ghp" + "_" + random(36), "AKI" + "A" + random(16), "hvs" + "." + random(100), "cur" + "l \xff -u é:é" + " -u me:" + random(12)} {
		caught := 0
		for _, before := range edges {
			for _, after := range edges {
				text := before + value + after
				found, err := Known{}.Find(strings.NewReader(text))
				want := whole.DetectString(text)
				if caught += len(want); err != nil || len(found) != len(want) {
					t.Errorf("%q: got %d findings and %v; gitleaks has %d", text, len(found), err, len(want))
				}
			}
		}
		if caught == 0 {
			t.Errorf("the control failed: gitleaks never finds %q", value)
		}
	}
}

// A gauge is a reader of zeros that notes the most memory in use while it is read.
type gauge struct {
	read int
	peak uint64
}

func (g *gauge) Read(p []byte) (int, error) {
	if g.read += len(p); g.read > 4<<20 {
		g.read, g.peak = 0, max(g.peak, inUse())
	}
	clear(p)
	return len(p), nil
}

func inUse() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestMemoryDoesNotGrowWithTheText(t *testing.T) {
	if _, err := loadRules(); err != nil {
		t.Fatal(err)
	}
	var g gauge
	before := inUse()
	if _, err := (Known{}).Find(io.LimitReader(&g, 24<<20)); err != nil {
		t.Fatal(err)
	}
	if g.peak == 0 || g.peak > before+10<<20 {
		t.Errorf("the search of 24 MB kept %d MB, up from %d", g.peak>>20, before>>20)
	}
}
