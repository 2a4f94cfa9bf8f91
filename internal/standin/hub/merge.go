package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

func (i *issue) checkMerge(by actor) error {
	unmet := i.repo.unmet(i.pull.Base, i.pull.HeadSHA)
	switch {
	case i.state == closed:
		return errors.New("it is closed")
	case i.pull.Draft:
		return errors.New("it is still a draft")
	case len(unmet) > 0 && by.role < admin:
		return fmt.Errorf("required checks have not passed: %s", strings.Join(unmet, ", "))
	}
	if !i.approved() && by.role < admin {
		return errors.New("it needs an approving review")
	}
	return by.needs(write)
}

func (i *issue) merge(by actor, method string) error {
	r, p := i.repo, i.pull
	if err := i.checkMerge(by); err != nil {
		return err
	}
	base := r.branches[p.Base]
	message, parents := fmt.Sprintf("Merge pull request #%d from %s/%s\n\n%s", i.number, r.owner, p.Head, i.title), []string{base, p.HeadSHA}
	switch method {
	case "merge":
	case "squash":
		messages, err := r.messages(base, p.HeadSHA)
		if err != nil {
			return err
		}
		message, parents = fmt.Sprintf("%s (#%d)\n\n%s", i.title, i.number, strings.TrimSpace(messages)), parents[:1]
	default:
		return fmt.Errorf("%q is no method; use merge or squash", method)
	}
	tree, err := r.mergedTree(base, p.HeadSHA)
	if err != nil {
		return err
	}
	commit, err := r.git.Commit(context.Background(), tree, message, r.hub.now(), parents...)
	if err != nil {
		return err
	}
	if _, err := r.run("update-ref", heads+p.Base, commit, base); err != nil {
		return err
	}
	i.markMerged(by.login, commit)
	return r.advance(by.login, p.Base, commit)
}

// mergedTree needs git 2.38, but only for a head that is behind its base.
func (r *Repo) mergedTree(base, head string) (string, error) {
	if upToDate, err := r.contains(head, base); upToDate || err != nil {
		return head + "^{tree}", err
	}
	tree, err := r.run("merge-tree", "--write-tree", base, head)
	if saidNo(err) {
		return "", errors.New("it has conflicts")
	}
	return tree, err
}

func (i *issue) markMerged(by, commit string) {
	i.pull.Merged, i.pull.mergeSHA = true, commit
	i.log(by, eventJSON{Event: string(Merged)})
	i.setState(by, closed, "")
	if i.pull.Base == defaultBranch {
		i.repo.closeByKeyword(by, i.body)
	}
}

// closingKeyword takes an issue as #1, GH-1, OWNER/NAME#1 or its URL.
var closingKeyword = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:gh-|([\w-]+/[\w.-]+)?#|https?://[^/\s]+/([\w-]+/[\w.-]+)/issues/)(\d+)\b`)

// closeByKeyword spares nothing in code spans or fences: that GitHub does is not documented.
func (r *Repo) closeByKeyword(by, text string) {
	for _, m := range closingKeyword.FindAllStringSubmatch(text, -1) {
		number, _ := strconv.Atoi(m[3])
		if i, err := r.item(number); err == nil && strings.EqualFold(cmp.Or(m[1], m[2], r.Name), r.Name) {
			i.setState(by, closed, "")
		}
	}
}
