package publish

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/marker"
	"github.com/pawl/pawl/internal/render"
)

// status ensures the goal's one status comment.
func (e *edition) status(ctx context.Context) error {
	text, link := e.page.Progress(time.Now()), e.page.Links[goal.StatusLink]
	var err error
	if e.page.Thread() == 0 {
		return nil
	}
	if link == (goal.Link{}) {
		link, err = e.comment(ctx, e.page.Thread(), e.key(goal.StatusLink), text)
	}
	if digest := marker.Digest(text); err == nil && !link.Gone && link.Digest != digest {
		err = e.GitHub.EditComment(ctx, link.ID, marker.Stamp(e.key(goal.StatusLink), text))
		if link.Digest, link.Gone = digest, github.Gone(err); link.Gone {
			err = nil
		}
	}
	if err == nil {
		e.page.Links[goal.StatusLink] = link
	}
	return err
}

// pause tells people, once, that the goal needs them. An edit to the status comment would notify nobody.
func (e *edition) pause(ctx context.Context) error {
	if e.page.State != goal.Paused || e.page.Halt.Cause == goal.Stopped { // Whoever said stop has had a reply.
		return nil
	}
	return e.once(ctx, e.page.Thread(), goal.HaltLink, e.page.Halts, e.page.Pause())
}

// unownedQuestion asks on the goal's own issue about parked claims that no priority has taken up.
func (e *edition) unownedQuestion(ctx context.Context) error {
	return e.announce(ctx, e.page.Thread(), "goal", goal.Parked, e.page.Owned(goal.Tracked{}), e.page.Question)
}

// announce comments once each time that any of the claims falls into a status.
func (e *edition) announce(ctx context.Context, issue int, owner string, status goal.Status, claims []goal.Claim, text func([]goal.Claim) string) error {
	fallen := slices.DeleteFunc(slices.Clone(claims), func(c goal.Claim) bool { return c.Status != status })
	if len(fallen) == 0 {
		return nil
	}
	return e.once(ctx, issue, series(owner, status), falls(claims, status), text(fallen))
}

func series(owner string, status goal.Status) string { return owner + "-" + string(status) }

func falls(claims []goal.Claim, status goal.Status) (n int) {
	for _, c := range claims {
		for _, event := range c.History {
			if event.Status == status {
				n++
			}
		}
	}
	return n
}

// once ensures the nth comment of a series.
func (e *edition) once(ctx context.Context, issue int, series string, n int, text string) error {
	if e.page.Links[series].Nth == n || issue == 0 {
		return nil
	}
	link, err := e.comment(ctx, issue, e.key(marker.Nth(series, n)), text)
	if err == nil {
		link.Nth = n
		e.page.Links[series] = link
	}
	return err
}

// replyKey is the same for every goal, so that a command has one reply whoever hears it.
func replyKey(command int64) string { return fmt.Sprint("reply/", command) }

// reply ensures the acknowledgement of a command.
func (e *edition) reply(ctx context.Context, r goal.Reply) error {
	key := replyKey(r.To)
	if _, made := e.page.Links[key]; made || r.Where == 0 {
		return nil
	}
	link, err := e.comment(ctx, r.Where, key, render.Reply(r))
	if err == nil {
		e.page.Links[key] = link
	}
	return err
}

// Reply acknowledges, once, a command that belongs to no goal.
func (p *Publisher) Reply(ctx context.Context, c goal.Command, text string) error {
	return p.insist(ctx, func(ctx context.Context) error {
		_, err := p.comment(ctx, c.Where, replyKey(c.ID), render.Reply(goal.Reply{Text: text}))
		return err
	})
}

// Replied reports whether a command has been acknowledged.
func (p *Publisher) Replied(ctx context.Context, c goal.Command) (bool, error) {
	link, err := p.find(ctx, c.Where, replyKey(c.ID))
	return link != goal.Link{}, err
}

// comment finds Pawl's comment with the given key, or writes it.
func (p *Publisher) comment(ctx context.Context, issue int, key, text string) (goal.Link, error) {
	if link, err := p.find(ctx, issue, key); err != nil || link != (goal.Link{}) {
		return link, err
	}
	id, err := p.GitHub.CreateComment(ctx, issue, marker.Stamp(key, text))
	return goal.Link{ID: id, Digest: marker.Digest(text)}, err
}

// find returns the link to Pawl's comment with the given key, or the zero link.
func (p *Publisher) find(ctx context.Context, issue int, key string) (goal.Link, error) {
	comments, err := p.GitHub.Comments(ctx, issue)
	if github.Gone(err) {
		return goal.Link{Gone: true}, nil
	}
	for _, c := range comments {
		if mark, ok, err := marker.Find(ctx, p.GitHub, key, c.Body, c.User); ok || err != nil {
			return goal.Link{ID: c.ID, Digest: mark.Digest}, err
		}
	}
	return goal.Link{}, err
}
