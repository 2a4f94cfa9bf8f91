package hub

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// Transfer moves an issue to another repository, as the owner. There it has a new number and id, and keeps its comments, parent and sub-issues.
func (r *Repo) Transfer(number int, to *Repo) error {
	return r.actOn(number, "transferring", func(i *issue) error {
		if i.pull != nil {
			return errors.New("a pull request cannot be transferred")
		}
		moved := *i
		moved.repo, moved.id, moved.number = to, r.hub.newID(), len(to.items)+1
		to.items, i.moved = append(to.items, &moved), &moved
		for _, m := range moved.comments {
			m.on = &moved
		}
		for _, child := range moved.children {
			child.parent = &moved
		}
		if i.parent != nil {
			i.parent.children[slices.Index(i.parent.children, i)] = &moved
		}
		i.note(Event{Actor: r.owner, Kind: Transferred, Text: i.title})
		return nil
	})
}

// forward answers for a transferred issue, if the token can see where it went. Only the issue itself is forwarded: its comments and events give 404.
func forward(handle func(*call) (*reply, error)) func(*call) (*reply, error) {
	return func(c *call) (*reply, error) {
		i := slices.IndexFunc(c.repo.items, func(i *issue) bool { return int64(i.number) == c.id() && i.moved != nil && c.token.sees(i.moved.repo) })
		if i < 0 {
			return handle(c)
		}
		moved := c.repo.items[i].moved
		out := refuse(http.StatusMovedPermanently, "Moved Permanently").reply()
		out.header.Set("Location", fmt.Sprintf("%s/repositories/%d/issues/%d", c.hub.URL, moved.repo.id, moved.number))
		return out, nil
	}
}
