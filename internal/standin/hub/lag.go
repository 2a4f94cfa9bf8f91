package hub

import "time"

// Lag keeps each issue, pull request, comment and check run that is made from now on out of lists for a time. Read by itself, it is there at once.
func (h *Hub) Lag(d time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lag = lag{d, map[int64]time.Time{}}
}

type lag struct {
	by     time.Duration
	listed map[int64]time.Time // by id
}

func (l lag) note(id int64) {
	if l.by > 0 {
		l.listed[id] = time.Now().Add(l.by)
	}
}

// caughtUp drops from a list what is too new for it.
func caughtUp[T any](l lag, all []T) []T {
	return keep(all, func(item T) bool {
		var id int64
		switch item := any(item).(type) {
		case *issue:
			id = item.id
		case *comment:
			id = item.ID
		case *checkRun:
			id = item.id
		}
		return !time.Now().Before(l.listed[id])
	})
}
