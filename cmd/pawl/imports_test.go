package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/testtool"
)

const module = "github.com/pawl/pawl/"

// layers lists every package, top down. A package may import only from the layers below its own.
var layers = []string{
	"cmd/pawl bench",
	"app action demo eval",
	"doctor scaffold report export standin/hubtest",
	"run standin/hub standin/model",
	"patrol",
	"engine intake publish",
	"marker",
	"github",
	"step",
	"guard",
	"role probe ledger",
	"harness workspace render progress browser",
	"sandbox/sandboxtest",
	"gateway testtool",
	"config sandbox secret spec git workflow",
	"goal plain environ prompts schemas chart yamlfile",
}

// imports returns what each package imports, without its tests. Our own packages have their short names.
func imports(t *testing.T) map[string][]string {
	cmd := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	cmd.Dir = testtool.Root()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	found := map[string][]string{}
	for line := range strings.Lines(strings.NewReplacer(module+"internal/", "./", module, "./").Replace(string(out))) {
		fields := strings.Fields(line)
		found[fields[0]] = fields[1:]
	}
	return found
}

func layerOf(name string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return slices.Contains(strings.Fields(layer), strings.TrimPrefix(name, "./")) })
}

func TestImportRules(t *testing.T) {
	// only names the packages that may import from a path.
	only := map[string]string{
		"github.com/google/go-github": "./github", "github.com/bradleyfalzon": "./github", "github.com/gregjones": "./github",
		"./github":   "./app ./action ./doctor ./run ./patrol ./intake ./publish ./marker",
		"./standin":  "./bench ./demo ./standin/hubtest",
		"./testtool": "./standin/hubtest ./sandbox/sandboxtest", "testing": "./testtool ./standin/hubtest ./sandbox/sandboxtest",
	}
	// pure names all that the packages with no I/O may import.
	pure := map[string]string{
		"./goal":   "cmp fmt maps math regexp slices strconv strings time unicode",
		"./render": "cmp fmt path regexp slices strconv strings text/tabwriter time encoding/xml ./goal ./plain",
	}
	for name, paths := range imports(t) {
		if layerOf(name) < 0 {
			t.Errorf("%s is in no layer; add it to one, and to docs/architecture.md", name)
		}
		for _, path := range paths {
			if strings.HasPrefix(path, "./") && layerOf(path) <= layerOf(name) {
				t.Errorf("%s imports %s, which is not below it", name, path)
			}
			if allowed, ok := pure[name]; ok && !slices.Contains(strings.Fields(allowed), path) {
				t.Errorf("%s imports %s, but must stay free of I/O", name, path)
			}
			for prefix, importers := range only {
				if strings.HasPrefix(path+"/", prefix+"/") && !slices.Contains(strings.Fields(importers), name) {
					t.Errorf("%s imports %s, which only these may: %s", name, path, importers)
				}
			}
		}
	}
}
