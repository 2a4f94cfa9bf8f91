package hub

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

var reviewRoutes = []route{
	on(`GET /pulls/(\d+)/reviews`, pullRequests, listReviews),
	on(`GET /pulls/(\d+)/comments`, pullRequests, listReviewComments),
	on(`POST /pulls/(\d+/comments/\d+)/replies`, pullRequests, replyInThread),
	on(`PUT /pulls/(\d+)/merge`, contents, mergePull),
	on(`PUT /pulls/(\d+)/merge-async`, contents, enqueuePull),
	on(`GET /actions/jobs/(\d+)/logs`, "actions", getJobLog),
}

// Reviewed is the event of a review, or of a reply in one of its threads.
const Reviewed Kind = "reviewed"

type reviewJSON struct {
	ID     int64     `json:"id"`
	User   userJSON  `json:"user"`
	Body   string    `json:"body"`
	State  string    `json:"state"`
	Commit string    `json:"commit_id"`
	At     time.Time `json:"submitted_at"`
}

type reviewCommentJSON struct {
	ID      int64     `json:"id"`
	Review  int64     `json:"pull_request_review_id"`
	ReplyTo int64     `json:"in_reply_to_id,omitempty"`
	User    userJSON  `json:"user"`
	Body    string    `json:"body"`
	Commit  string    `json:"original_commit_id"`
	Path    string    `json:"path"`
	Line    int       `json:"original_line"`
	At      time.Time `json:"created_at"`
}

// review adds a review with its comments. A lone comment, too, belongs to a review.
func (i *issue) review(by, state, body string, comments ...reviewCommentJSON) {
	h, p := i.repo.hub, i.pull
	v := reviewJSON{ID: h.newID(), User: h.user(by), Body: body, State: state, Commit: p.HeadSHA, At: h.now()}
	p.reviews = append(p.reviews, v)
	for _, c := range comments {
		c.ID, c.Review, c.User, c.Commit, c.At = h.newID(), v.ID, v.User, v.Commit, v.At
		p.lineComments, body = append(p.lineComments, c), strings.TrimSpace(body+"\n"+c.Body)
	}
	i.note(Event{Actor: by, Kind: Reviewed, Text: body, Result: state})
}

// Review reviews a pull request, with the state APPROVED, CHANGES_REQUESTED or COMMENTED. Anyone may.
// Each comment is written PATH:LINE:TEXT. The state DISMISSED dismisses that person's earlier reviews.
func (r *Repo) Review(by string, number int, state, body string, comments ...string) error {
	return r.actOn(number, "reviewing", func(i *issue) error {
		if i.pull == nil {
			return errors.New("it is not a pull request")
		}
		if state != "DISMISSED" {
			i.review(r.person(by).login, state, body, each(comments, func(text string) reviewCommentJSON {
				parts := strings.SplitN(text, ":", 3)
				line, _ := strconv.Atoi(parts[1])
				return reviewCommentJSON{Path: parts[0], Line: line, Body: parts[2]}
			})...)
			return nil
		}
		for n, v := range i.pull.reviews {
			if v.User.Login == by && v.State != "COMMENTED" {
				i.pull.reviews[n].State = state
			}
		}
		i.note(Event{Actor: by, Kind: Reviewed, Result: state})
		return nil
	})
}

// LineComments returns the comments on a pull request's lines, each with its author.
func (r *Repo) LineComments(number int) []Comment {
	return look(r, func() []Comment {
		i, err := r.pullRequest(number)
		if err != nil {
			return nil
		}
		return each(i.pull.lineComments, func(c reviewCommentJSON) Comment { return Comment{c.ID, c.User.Login, c.Body} })
	})
}

func listReviews(c *call) (*reply, error) {
	i, err := c.repo.pullRequest(int(c.id()))
	if err != nil {
		return nil, err
	}
	return answerList(c, i.pull.reviews, func(v reviewJSON) reviewJSON { return v })
}

func listReviewComments(c *call) (*reply, error) {
	i, err := c.repo.pullRequest(int(c.id()))
	if err != nil {
		return nil, err
	}
	return answerList(c, i.pull.lineComments, func(v reviewCommentJSON) reviewCommentJSON { return v })
}

// replyInThread takes only the first comment of a thread, as GitHub does.
func replyInThread(c *call) (*reply, error) {
	var number int
	var thread int64
	_, _ = fmt.Sscanf(c.arg, "%d/comments/%d", &number, &thread)
	i, err := c.repo.pullRequest(number)
	if err != nil {
		return nil, err
	}
	in, err := decode[commentText](c)
	if err == nil {
		err = checkComment(in.Body)
	}
	if err != nil {
		return nil, err
	}
	n := slices.IndexFunc(i.pull.lineComments, func(m reviewCommentJSON) bool { return m.ID == thread && m.ReplyTo == 0 })
	if n < 0 {
		return nil, errNotFound
	}
	first := i.pull.lineComments[n]
	i.review(c.token.login, "COMMENTED", "", reviewCommentJSON{ReplyTo: thread, Path: first.Path, Line: first.Line, Body: in.Body})
	return answer(http.StatusCreated, i.pull.lineComments[len(i.pull.lineComments)-1])
}
