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
		"#!/bin/cat\nanything":                  true,

		"./todo list | grep milk":          false,
		`[ "$(./todo list)" = x ]`:         false,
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
