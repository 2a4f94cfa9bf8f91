package config

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/pawl/pawl/internal/goal"
)

func TestFileAsPeopleSaveIt(t *testing.T) {
	const clean = "harness: claude\nsetup: |\n  make\n  make install\nlimits:\n  usd: 2.5\n  tokens: 2000000\n  probe_timeout: 90s\n"
	want := Default()
	want.Harness, want.Setup = "claude", "make\nmake install\n"
	want.Limits.USD, want.Limits.Tokens, want.Limits.ProbeTimeout = 2.5, 2_000_000, Duration{90 * time.Second}
	for _, text := range []string{
		clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), "---\n" + clean, "# Ours\n---\n" + clean + "...\n",
		"---\n# Ours\n---\n" + clean, "---\n---\n---\n" + clean + "---\n---\n", "---\n...\n---\n" + clean, "%YAML 1.2\n---\n---\n" + clean,
		clean + "roles:\nmodel:\n", strings.Replace(clean, "2000000", "2_000_000", 1),
	} {
		if got, err := Parse("pawl.yml", []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q is read as %+v (%v)", text, got, err)
		}
	}
	for _, text := range []string{"", "\n", "# Nothing yet\n", "---\n"} {
		if got, err := Parse("pawl.yml", []byte(text)); err != nil || !reflect.DeepEqual(got, Default()) {
			t.Errorf("%q is read as %+v (%v)", text, got, err)
		}
	}
}

func TestErrorsNameTheLineAndTheRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"model: x\nharnes: claude":             `line 2: unknown key "harnes"; did you mean "harness"?`,
		"limits:\n  usd: 1\n  max_loops: 3":    `line 3: unknown key "limits.max_loops"; did you mean "loops"?`,
		"roles:\n  QA: {model: x}":             `line 2: unknown key "roles.QA"; did you mean "qa"?`,
		"roles:\n  qa:\n    modl:":             `line 3: unknown key "roles.qa.modl"; did you mean "model"?`,
		"harness: cluade":                      `line 1: harness is "cluade"; it must be one of claude`,
		"limits: {loops: 0}":                   "line 1: limits.loops is 0; it must be a whole number, 1 or more",
		"limits: {usd: $5}":                    "no currency sign",
		"limits: {usd: .nan}":                  "limits.usd",
		"limits: {usd: .inf}":                  "limits.usd",
		"limits: {role_timeout: 30}":           "a time with its unit",
		"limits: {role_timeout: 0s}":           "above zero",
		"command: my-agent --json":             "a list of words",
		"model: a\nmodel: b":                   "line 2: this is not valid YAML",
		"limits:\n\tloops: 3":                  "line 2: this is not valid YAML",
		"model: a\n---\nmodel: b":              "several YAML documents",
		"model: a\n---\n---\nmodel: b":         "several YAML documents",
		"hold:\u00a0true\nmodel: a":            "no-break space",
		"limits:\n\u00a0\u00a0loops: 3":        "no-break space",
		"- model":                              "the top level is a list",
		"model: " + strings.Repeat("[", 50000): "nests more than",
		strings.Repeat("#", MaxBytes+1):        "larger than",
	} {
		if _, err := Parse("pawl.yml", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), "pawl.yml") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", text, err, want)
		}
	}
}

func TestRoleInheritsItsAgent(t *testing.T) {
	c, err := Parse("pawl.yml", []byte("harness: claude\nmodel: big\nroles: {planner: {model: small}, qa: {command: [mine]}}"))
	if err != nil {
		t.Fatal(err)
	}
	for role, want := range map[goal.Role]Agent{
		goal.Developer: {Harness: "claude", Model: "big"},
		goal.Planner:   {Harness: "claude", Model: "small"},
		goal.QA:        {Harness: "command", Model: "big", Command: []string{"mine"}},
	} {
		if got := c.AgentFor(role); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gets %+v, want %+v", role.The(), got, want)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	for _, hosts := range []int{30, 300, 3000} {
		text := []byte("hosts:\n" + strings.Repeat("  - packages.example.com # for the build\n", hosts))
		b.Run(fmt.Sprint(len(text)>>10, "KB"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Parse("pawl.yml", text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// FuzzParse holds that any file is read, or refused by name.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"limits: {loops: 3}", "roles:\n  qa: &a {model: x}\n  planner: *a", "<<: {model: !!str 1}", "? [a]\n: b", "hosts:\n- |\n  a", "1: a"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, err := Parse("pawl.yml", data); err != nil && !strings.HasPrefix(err.Error(), "pawl.yml") || err == nil && c.Limits.Loops < 1 {
			t.Errorf("%q gives %+v and %v", data, c, err)
		}
	})
}
