package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/environ"
)

func medianFirstByte(env environ.Vars, size int) time.Duration {
	prompt := strings.Repeat("word ", size/5)
	return medians(101, func() time.Duration { return ask(env, prompt) })[0]
}

// firstByte runs one client twice: as an agent in its sandbox, and straight to the same model.
func firstByte(l *lab) {
	for _, size := range []int{2000, 200_000} {
		dir, _ := l.repository(100)
		c, _ := l.firstCall(dir, l.reporting(strconv.Itoa(size)))
		expect(c.FirstByte > 0, "the agent timed nothing")
		direct := medianFirstByte(l.env, size)
		more := c.FirstByte - direct
		l.add(result{
			"The gateway, to the first byte", fmt.Sprintf("a request of %d KB", size/1000), show(direct), show(c.FirstByte),
			show(more) + " more", "at most 5 ms more", more <= 5*time.Millisecond,
		})
	}
}
