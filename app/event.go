package app

import (
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/intake"
)

// An event is the little that Pawl reads of a webhook's payload. Nothing in it is believed: it only says where to look.
type event struct {
	Action       string       `json:"action"`
	Sender       github.User  `json:"sender"`
	Repository   repository   `json:"repository"`
	Repositories []repository `json:"repositories"`
	Added        []repository `json:"repositories_added"`

	Issue struct {
		Number int            `json:"number"`
		Reason string         `json:"state_reason"`
		Labels []github.Label `json:"labels"`
	} `json:"issue"`
	Label   github.Label `json:"label"`
	Comment struct {
		Body string `json:"body"`
	} `json:"comment"`
	Pull pull `json:"pull_request"`

	Ref      string `json:"ref"`
	State    string `json:"state"`
	Branches []struct {
		Name string `json:"name"`
	} `json:"branches"`
	Run struct {
		Commit string `json:"head_sha"`
		Name   string `json:"name"`
		Suite  suite  `json:"check_suite"`
	} `json:"check_run"`
	Suite suite `json:"check_suite"`
}

type repository struct {
	Name          string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

type pull struct {
	Head struct {
		Ref string `json:"ref"`
	} `json:"head"`
}

type suite struct {
	Commit string `json:"head_sha"`
	Branch string `json:"head_branch"`
	Pulls  []pull `json:"pull_requests"`
}

// readers say, for each event that can matter, what it asks for.
var readers = map[string]func(*event) []errand{
	"issues":        (*event).onIssue,
	"issue_comment": (*event).onComment,
	"pull_request": func(e *event) []errand {
		return e.surveyIf(e.is("opened", "reopened", "synchronize", "edited", "closed"))
	},
	"pull_request_review":         (*event).onReview,
	"pull_request_review_comment": (*event).onReview,
	"push":                        (*event).onPush,
	"status":                      (*event).onStatus,
	"check_run":                   (*event).onCheckRun,
	"check_suite":                 func(e *event) []errand { return e.rerun(e.Suite.Commit) },
	"installation":                (*event).onInstall,
	"installation_repositories":   (*event).onInstall,
}

func (e *event) is(actions ...string) bool { return slices.Contains(actions, e.Action) }

func (e *event) surveyIf(matters bool) []errand {
	if !matters {
		return nil
	}
	return []errand{{Kind: survey, Repo: e.Repository.Name}}
}

// ours reports whether a branch is a goal's, or the ledger.
func ours(branch string) bool { return strings.HasPrefix(branch, "pawl/") }

func (e *event) onIssue() []errand {
	labelled, relabelled := github.Issue{Labels: e.Issue.Labels}.Has(intake.Label), e.Label.Is(intake.Label)
	if e.is("labeled") && relabelled || e.is("opened") && labelled { // Straight to work: someone is waiting to see it start.
		return []errand{{Kind: work, Repo: e.Repository.Name, Issue: e.Issue.Number}}
	}
	return e.surveyIf(e.is("unlabeled") && relabelled ||
		e.is("edited", "closed", "reopened", "deleted", "transferred") && labelled ||
		e.is("closed") && e.Issue.Reason == "not_planned") // That may retire a claim.
}

func (e *event) onComment() []errand {
	_, command := intake.ParseComment(e.Comment.Body)
	return e.surveyIf(command && !e.is("deleted"))
}

func (e *event) onReview() []errand { return e.surveyIf(ours(e.Pull.Head.Ref)) }

// watched reports whether goals depend on a branch. They do on the default one's CI too: a failure that it shares is not theirs.
func (e *event) watched(branch string) bool {
	return ours(branch) || branch != "" && branch == e.Repository.DefaultBranch
}

func (e *event) onPush() []errand {
	branch, ok := strings.CutPrefix(e.Ref, "refs/heads/")
	return e.surveyIf(ok && e.watched(branch))
}

func (e *event) onStatus() []errand {
	onGoal := false
	for _, branch := range e.Branches {
		onGoal = onGoal || e.watched(branch.Name)
	}
	return e.surveyIf(onGoal && e.State != "pending")
}

func (e *event) onCheckRun() []errand {
	own, s := e.Run.Name == goal.QACheck || e.Run.Name == goal.GuardCheck, e.Run.Suite
	if own {
		return e.rerun(e.Run.Commit)
	}
	onGoal := e.watched(s.Branch) || slices.ContainsFunc(s.Pulls, func(p pull) bool { return ours(p.Head.Ref) })
	return e.surveyIf(onGoal && e.is("completed"))
}

// rerun answers the re-run button, which GitHub shows only to writers, and reports only to the App whose check it is.
func (e *event) rerun(commit string) []errand {
	if !e.is("rerequested") {
		return nil
	}
	return []errand{{Kind: survey, Repo: e.Repository.Name, Again: commit + " "}}
}

func (e *event) onInstall() (errands []errand) {
	if e.is("created", "added", "unsuspend", "new_permissions_accepted") {
		for _, r := range slices.Concat(e.Repositories, e.Added) {
			errands = append(errands, errand{Kind: sweep, Repo: r.Name})
		}
	}
	return errands
}
