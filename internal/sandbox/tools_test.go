//go:build slow

package sandbox

import (
	"os"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/sandbox/sandboxtest"
	"github.com/pawl/pawl/internal/testtool"
)

// TestInstalledToolsWork gives real work to each of these tools, wherever this user's PATH has it.
func TestInstalledToolsWork(t *testing.T) {
	env := environ.Parse(os.Environ())
	for tool, script := range map[string]string{
		"go":      `printf 'package main\nfunc main() { println(6 * 7) }' >main.go; go run main.go`,
		"node":    `node -e 'require("net").createServer(c => c.end(String(6 * 7))).listen(0, "localhost", function () { require("net").connect(this.address().port, "localhost").on("data", d => { console.log(` + "`${d}`" + `); process.exit() }) })'`,
		"npm":     `echo '{"scripts": {"a": "expr 6 \"*\" 7"}}' >package.json; npm run --silent a`,
		"python3": `python3 -c 'import multiprocessing as m, pty, ssl; pty.openpty(); print(m.Value("i", 6 * 7).value)'`,
		"cargo":   `cargo init -q --name a --vcs none; echo 'fn main() { println!("{}", 6 * 7) }' >src/main.rs; cargo run -q --offline`,
		"cc":      `echo 'int main() { return 6 * 7; }' >a.c; cc a.c; ./a.out || echo $?`,
		"javac":   `echo 'class A { public static void main(String[] a) { System.out.println(System.getProperty("user.home").equals(System.getenv("HOME")) ? 6 * 7 : 0); } }' >A.java; javac A.java; java A`,
		"mvn":     `mvn --version >/dev/null; expr 6 '*' 7`,
		"chromium": `echo '<script>document.write(6 * 7)</script>' >a.html
			chromium --headless --no-sandbox --disable-gpu --disable-background-networking --dump-dom a.html 2>/dev/null | grep -o 42`,
	} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			if host.lookPath(env["PATH"], tool) == "" {
				if sandboxtest.Demoted() {
					t.Skip("only root can reach " + tool + ", and root's run tests it")
				}
				testtool.Missing(t, tool)
			}
			if out := isolated(t, env).sh("set -e\n" + script); !strings.HasSuffix(out, "42") {
				t.Errorf("it printed %q", out)
			}
		})
	}
}
