package testtool

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var seeded sync.Once

// Check runs a property test with a fixed seed, so that a run can be repeated. The flags -rapid.seed and -rapid.checks search further.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	seeded.Do(func() {
		given := map[string]bool{}
		flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
		for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
			if !given[name] {
				if err := flag.Set(name, value); err != nil {
					t.Fatal(err)
				}
			}
		}
	})
	rapid.Check(t, property)
}
