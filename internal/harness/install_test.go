package harness

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/pawl/pawl/internal/testtool"
)

func TestPinsAreTheTestedVersions(t *testing.T) {
	var tools struct{ Dependencies map[string]string }
	data, err := os.ReadFile(filepath.Join(testtool.Root(), "tools", "package.json"))
	if err != nil || json.Unmarshal(data, &tools) != nil {
		t.Fatal("tools/package.json cannot be read:", err)
	}
	for _, c := range clis {
		if want := tools.Dependencies[c.pkg]; c.pkg != "" && (want == "" || tested[c.pkg] != want) {
			t.Errorf("the Action installs %s@%s, but the tests run %q", c.pkg, tested[c.pkg], want)
		}
	}
	if want := "@playwright/mcp@" + tools.Dependencies["@playwright/mcp"]; BrowserPackage != want {
		t.Errorf("the Action installs %s, but the tests run %s", BrowserPackage, want)
	}
}
