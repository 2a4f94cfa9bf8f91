package workspace

import (
	"fmt"
	"path/filepath"
	"testing"
)

// BenchmarkReplica copies 10,000 small files: afresh, and again after a probe that changed one.
func BenchmarkReplica(b *testing.B) {
	source := filepath.Join(b.TempDir(), "work")
	for i := range 10_000 {
		write(b, filepath.Join(source, fmt.Sprint(i/200), fmt.Sprint(i/20), fmt.Sprint(i)), "text", 0o644)
	}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			r := &replica{dir: filepath.Join(b.TempDir(), "work")}
			must(b, r.match(source))
		}
	})
	b.Run("again", func(b *testing.B) {
		r := &replica{dir: filepath.Join(b.TempDir(), "work")}
		must(b, r.match(source))
		for b.Loop() {
			write(b, filepath.Join(r.dir, "0", "0", "0"), "edit", 0o644)
			must(b, r.match(source))
		}
	})
}
