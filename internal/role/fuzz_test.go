package role

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/schemas"
)

// FuzzExtract holds that what is extracted is an object of the text, and is found again however a model wraps it.
func FuzzExtract(f *testing.F) {
	for _, seed := range []string{`{"a": "}"}`, "```json\n{}\n```", `f() { return {"a": 1} }`, `{"a": [`, "{ \n}", `{"a":1}{"a":1}`} {
		f.Add(seed)
	}
	schema := schemas.Load(string(goal.QA))
	f.Fuzz(func(t *testing.T, text string) {
		decode[goal.Report](goal.QA, text)
		object, err := extract(text, schema)
		if err != nil {
			return
		}
		if !json.Valid(object) || object[0] != '{' || !strings.Contains(text, string(object)) {
			t.Fatalf("%q gives %q", text, object)
		}
		if again, err := extract("I made f() { } and {this}:\n```json\n"+string(object)+"\n```\nIt prints {}.", schema); !bytes.Equal(again, object) {
			t.Errorf("%q in a fence gives %q and %v", object, again, err)
		}
	})
}

func BenchmarkAnswer(b *testing.B) {
	for _, n := range []int{20, 200, goal.MaxClaims} {
		claims := make([]string, n)
		for i := range claims {
			claims[i] = fmt.Sprintf(`{"id": "claim-%d", "claim": "It does one more thing that a user can see.", "steps": ["Run it.", "Look."]}`, i)
		}
		text := "Here it is:\n```json\n{\"claims\": [" + strings.Join(claims, ",") + "]}\n```"
		b.Run(fmt.Sprint(n, "claims"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				answer, o := decode[goal.Initialization](goal.Initializer, text)
				if o = append(o, new(goal.Goal).CheckInitialization(answer)...); len(o) > 0 {
					b.Fatal(o)
				}
			}
		})
	}
}

func BenchmarkBraces(b *testing.B) {
	for _, unit := range []string{"{", `{"`, "{} ", `{"a":`, `{"a":1}`, "{ //", "{\n\n\n"} {
		for _, size := range []int{80 << 10, 800 << 10} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%q/%dKB", unit, size>>10), func(b *testing.B) {
				for b.Loop() {
					decode[goal.Report](goal.QA, text)
				}
			})
		}
	}
}
