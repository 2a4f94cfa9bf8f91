//go:build slow

package main

import (
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/standin/model"
	"github.com/pawl/pawl/internal/testtool"
)

// TestWeb runs the scenario in testdata/web, in which the real Claude Code CLI is QA and drives the system's Chromium.
func TestWeb(t *testing.T) {
	t.Parallel()
	testtool.File(t, "node_modules/.bin/claude")
	testtool.File(t, "node_modules/.bin/playwright-mcp")
	postgres, err := exec.LookPath("postgres")
	if err != nil {
		postgres = testtool.Program(t, "postgres")
	}
	runScripts(t, filepath.Join(testtool.Root(), "testdata", "web"), verbs{
		"browsing-qa": (*world).browsingQA, "screenshot": (*world).screenshot,
		"postgres": func(w *world, _ []string) { w.Setenv("PATH", w.Getenv("PATH")+":"+filepath.Dir(postgres)) },
	})
}

var (
	qaLoop      = regexp.MustCompile(`(?s)You are QA.*\n# Loop (\d+)\n`)
	qaExample   = regexp.MustCompile("(?s)```sh\n(node - .*?)```")
	addButton   = regexp.MustCompile(`button "Add" .*?\[ref=(\w+)\]`)
	browserTool = func(name, input string) model.Reply {
		return model.Reply{Call: &model.Call{Server: "browser", Name: "browser_" + name, Input: input}}
	}
)

// browsingQA has the model play QA with the browser's tools. The other roles stay as the scenario scripts them.
func (w *world) browsingQA([]string) {
	server := must(model.Start(func(r model.Request) model.Reply {
		loop := qaLoop.FindStringSubmatch(r.Prompt)
		if loop == nil {
			return w.agents.reply(r)
		}
		_ = os.WriteFile(filepath.Join(w.dir, "tools-"+loop[1]), []byte(strings.Join(r.Results, "\n")), 0o644)
		return w.browse(r)
	}))
	w.Defer(server.Close)
	w.Setenv("ANTHROPIC_BASE_URL", server.URL)
}

// browse starts the product, clicks its button, and answers by what the page then shows.
func (w *world) browse(r model.Request) model.Reply {
	file := func(name string) string { return string(must(os.ReadFile(filepath.Join(w.dir, "qa", name)))) }
	switch len(r.Results) {
	case 0:
		return model.Reply{Shell: "sh -e <<'END'\n" + file("start.sh") + "END"}
	case 1:
		return browserTool("navigate", `{"url": "http://localhost:3000"}`)
	case 2, 4:
		return browserTool("snapshot", "")
	case 3:
		if button := addButton.FindStringSubmatch(r.Results[2]); button != nil {
			return browserTool("click", fmt.Sprintf(`{"element": "Add", "target": %q}`, button[1]))
		}
		return model.Reply{Text: "The page has no button."}
	case 5:
		return browserTool("take_screenshot", `{"filename": "clicked.png"}`)
	}
	answer := file("dead.json")
	if strings.Contains(r.Results[4], "1 item") {
		answer = file("works.json")
	}
	// The button's probe is the example in QA's prompt, word for word.
	probe := `. "$PAWL_HELPERS/start.sh"` + "\n" + qaExample.FindStringSubmatch(r.Prompt)[1]
	quote := func(s string) string { return string(must(json.Marshal(s))) }
	return model.Reply{Answer: strings.NewReplacer("EXAMPLE", quote(probe), "START", quote(file("start.sh")), "STORED", quote(file("stored.sh"))).Replace(answer)}
}

// screenshot checks that a file in the ledger is a whole PNG image, with something drawn on it.
func (w *world) screenshot(args []string) {
	w.Check(w.Exec("sh", "-ec", `git -C "$REMOTE" show "pawl/ledger:$1" >screenshot`, "sh", args[0]))
	image, err := png.Decode(strings.NewReader(w.ReadFile("screenshot")))
	w.Check(err)
	for y := range image.Bounds().Dy() {
		for x := range image.Bounds().Dx() {
			if image.At(x, y) != image.At(0, 0) {
				return
			}
		}
	}
	w.Fatalf("%s is blank", args[0])
}
