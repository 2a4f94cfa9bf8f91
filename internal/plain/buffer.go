package plain

import (
	"fmt"
	"strings"
	"sync"
)

// A Buffer keeps the start and the end of a stream of any length. It is safe for concurrent use.
type Buffer struct {
	mu         sync.Mutex
	half       int
	head, tail []byte
	total      int64
}

// NewBuffer returns a Buffer that keeps about limit bytes.
func NewBuffer(limit int) *Buffer { return &Buffer{half: limit / 2} }

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.total += int64(len(p))
	n := min(len(p), b.half-len(b.head))
	b.head, b.tail = append(b.head, p[:n]...), append(b.tail, p[n:]...)
	if len(b.tail) > 2*b.half {
		b.tail = append(b.tail[:0], b.tail[len(b.tail)-b.half:]...)
	}
	return len(p), nil
}

// Cut reports whether anything was left out.
func (b *Buffer) Cut() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.total > int64(2*b.half)
}

// String returns what was kept, as valid UTF-8, and says how much was left out.
func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	gap := ""
	if lost := b.total - int64(2*b.half); lost > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out]\n", lost)
	}
	return strings.ToValidUTF8(string(b.head)+gap+string(b.tail[max(0, len(b.tail)-b.half):]), "\ufffd")
}
