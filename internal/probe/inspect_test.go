package probe

import "testing"

func TestInspectsOnly(t *testing.T) {
	for script, want := range map[string]bool{
		"":                                      true,
		"# all fine\ntrue":                      true,
		"grep -q Add main.go":                   true,
		"test -x todo && [ -s todo ]":           true,
		`[ "$(cat a | wc -l)" -gt 1 ]`:          true,
		"#!/bin/bash\n[[ $(<a) == *x* ]]":       true,
		"#!/usr/bin/env bash\n/bin/grep x a":    true,
		"has() { grep -q \"$1\" a; }\nhas x":    true,
		"sh -ec 'grep x a'":                     true,
		"eval 'grep x a'":                       true,
		"timeout 5 env A=1 \\grep x a":          true,
		"find . -exec grep x {} +":              true,
		"ls | xargs -n1 cat":                    true,
		"command -v go && git diff --quiet":     true,
		"for f in *; do sed -n 1p \"$f\"; done": true,
		"run() { ./todo; }\ngrep x a":           true,
		"again() { again; }\nagain":             true,
		"#!/bin/cat\nanything":                  true,

		"./todo list | grep milk":          false,
		`[ "$(./todo list)" = x ]`:         false,
		"a() { b; }\nb() { ./todo; }\na":   false,
		"test() { ./todo; }\ntest":         false,
		"./test":                           false,
		"bin/grep x":                       false,
		"sh todo.sh":                       false,
		"sh -c './todo list'":              false,
		"timeout 5 ./todo":                 false,
		"todo=$PWD/todo\n\"$todo\" list":   false,
		". ./lib.sh; greet":                false,
		"awk -f report.awk data":           false,
		"#!/usr/bin/env python3\nimport x": false,
		"cat <<EOF\n$(./todo list)\nEOF":   false,
	} {
		if got := inspectsOnly(script); got != want {
			t.Errorf("inspectsOnly(%q) = %v, want %v", script, got, want)
		}
	}
}

func TestOnlyTheHelpersThatAreCalledCount(t *testing.T) {
	helpers := map[string]string{
		"lib.sh": "todo() { ./todo \"$@\"; }\nfail() { echo \"$1\"; exit 1; }", "start.sh": "./server &",
		"both.sh": `. "$PAWL_HELPERS/start.sh"`, "drive.py": "#!/usr/bin/env python3\nimport todo",
	}
	for script, want := range map[string]bool{
		`. "$PAWL_HELPERS/lib.sh"; grep x a || fail no`: true,
		`grep x a "$PAWL_HELPERS/start.sh"`:             true,

		`. "${PAWL_HELPERS}/lib.sh"; todo list || fail no`: false,
		`sh $PAWL_HELPERS/both.sh`:                         false,
		`"$PAWL_HELPERS"/drive.py`:                         false,
		`. "$PAWL_HELPERS/$name"`:                          false,
	} {
		if got := (&Probe{Script: script, Helpers: helpers}).inspectsOnly(); got != want {
			t.Errorf("inspectsOnly(%q) = %v, want %v", script, got, want)
		}
	}
}
