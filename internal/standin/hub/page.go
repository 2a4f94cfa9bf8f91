package hub

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const (
	defaultPageSize = 30
	maxPageSize     = 100
)

// window returns the page that was asked for, and its size.
func (c *call) window() (number, size int) {
	number, _ = strconv.Atoi(c.query.Get("page"))
	if size, _ = strconv.Atoi(c.query.Get("per_page")); size < 1 {
		size = defaultPageSize
	}
	return max(number, 1), min(size, maxPageSize)
}

// link points at another page of the same list. As on GitHub, it names the repository by id.
func (c *call) link(rel, key, value string) string {
	query := maps.Clone(c.query)
	query.Del("page")
	query.Set(key, value)
	return fmt.Sprintf(`<%s/repositories/%d%s?%s>; rel="%s"`, c.hub.URL, c.repo.id, c.path, query.Encode(), rel)
}

// numbered cuts a page out of a list, and returns it with its Link header.
func numbered[T any](c *call, all []T) ([]T, string) {
	all = caughtUp(c.hub.lag, all)
	number, size := c.window()
	last := (len(all) + size - 1) / size
	var links []string
	if number > 1 {
		links = append(links, c.link("prev", "page", strconv.Itoa(number-1)), c.link("first", "page", "1"))
	}
	if number < last {
		links = append(links, c.link("next", "page", strconv.Itoa(number+1)), c.link("last", "page", strconv.Itoa(last)))
	}
	start := min(min(number-1, last)*size, len(all))
	return all[start:min(start+size, len(all))], strings.Join(links, ", ")
}

// cursored is like numbered, but its only link has a cursor and no page number: a client that counts pages stops early.
func cursored(c *call, all []*issue, order ordering) ([]*issue, string, error) {
	all = caughtUp(c.hub.lag, all)
	number, size := c.window()
	start := min(min(number-1, len(all))*size, len(all))
	if after := c.query.Get("after"); after != "" {
		var last position
		text, _ := base64.RawURLEncoding.DecodeString(after)
		if _, err := fmt.Sscan(string(text), &last[0], &last[1]); err != nil {
			return nil, "", invalid("Issue", "after")
		}
		start = len(keep(all, func(i *issue) bool { return last.compare(order(i)) >= 0 }))
	}
	if len(all) <= start+size {
		return all[start:], "", nil
	}
	last := order(all[start+size-1])
	cursor := base64.RawURLEncoding.EncodeToString(fmt.Append(nil, last[0], last[1]))
	return all[start : start+size], c.link("next", "after", cursor), nil
}

// A position is a place in a sorted list of issues, which outlasts the issue that was there.
type position [2]int64

func (p position) compare(q position) int { return slices.Compare(p[:], q[:]) }

type ordering func(*issue) position

// sorted puts list in the order that the query asks for: by default, newest first.
func (c *call) sorted(list []*issue) ordering {
	sign, by := int64(-1), c.query.Get("sort")
	if c.query.Get("direction") == "asc" {
		sign = 1
	}
	order := func(i *issue) position {
		key := i.created.Unix()
		switch by {
		case "updated":
			key = i.updated.Unix()
		case "comments", "popularity":
			key = int64(len(i.comments))
		}
		return position{sign * key, sign * int64(i.number)}
	}
	slices.SortFunc(list, func(a, b *issue) int { return order(a).compare(order(b)) })
	return order
}

func answerPage[T any](payload T, links string) (*reply, error) {
	out, err := answer(http.StatusOK, payload)
	if links != "" {
		out.header.Set("Link", links)
	}
	return out, err
}

// answerList replies with one page of a list.
func answerList[T, U any](c *call, all []T, show func(T) U) (*reply, error) {
	page, links := numbered(c, all)
	return answerPage(each(page, show), links)
}
