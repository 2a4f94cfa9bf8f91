package role

import (
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/goal"
)

func TestAnswerAsModelsWriteIt(t *testing.T) {
	const object = `{"summary": "Use {braces}", "notes": null}`
	for _, text := range []string{
		object,
		"\ufeff" + object + "\r\n",
		"```json\n" + object + "\n```",
		"I changed func main() {} and {this}. Here is my answer:\n\n" + object + "\n\nIt no longer prints {}.",
		object + "\n" + object,
		"It prints {name}. As asked,\n" + object,
		"It now prints `{\"sum\": 5}`.\n\n```json\n" + object + "\n```",
		"It prints {\"total\": N} or {\"notes\": []}.\n```json\n" + object + "\n```\nAnd `{\"a\":1}` is accepted.",
		"I replaced `if c == \"{\"` and `[]string{\"a\", \"b\"}`.\n" + object,
		"It prints:\n```json\n{\"sum\": 5}\n```\n```c\nint main()\n{\n}\n```\nMy answer: " + object,
	} {
		if got, o := decode[goal.Development](goal.Developer, text); len(o) > 0 || got.Summary != "Use {braces}" {
			t.Errorf("%q is read as %+v, with %v", text, got, o)
		}
	}
}

func TestBadAnswerIsSentBackWithTheReason(t *testing.T) {
	const good = `{"claims": [{"id": "a", "claim": "x"}]}`
	for text, want := range map[string]string{
		"All done!":                                                        "no JSON object",
		`{"claims": [{"id": "a", "claim": "x"}`:                            "not valid JSON",
		`{"claims": []} {"size": "fix"}`:                                   "several JSON objects",
		"{ // comment\n\"claims\": [{\"id\":\"a\"}]}":                      "not valid JSON",
		"f() {} gives\n{claims: []}":                                       "not valid JSON",
		"{\"a\": 1, // comment\n\"b\": " + good + "}":                      "not valid JSON",
		"Like " + good + ":\n" + `{"claims": [`:                            "not valid JSON",
		good + "\nOr rather: `" + strings.Replace(good, "x", "y", 1) + "`": "several JSON objects",
		`{}`:             "claims is missing",
		`{"claims": []}`: "1 or more claims",
		`{"claim": []}`:  `did you mean "claims"?`,
		`{"claims": [{"id": "../x", "claim": "x"}]}`:             "claims.0.id is",
		`{"claims": [{"id": "a", "claim": " "}]}`:                "not blank",
		`{"claims": [null]}`:                                     "claims.0 is null",
		`{"size": "big", "claims": [{"id": "a"}]}`:               "claims.0.claim is missing",
		`{"size": "big", "claims": [{"id": "a", "claim": "x"}]}`: "one of fix, build",
	} {
		if _, o := decode[goal.Initialization](goal.Initializer, text); !o.Fatal() || !strings.Contains(o[0].Reason, want) {
			t.Errorf("%s gives %v, want %q", text, o, want)
		}
	}
}
