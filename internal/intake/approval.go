package intake

import (
	"context"
	"slices"

	"github.com/pawl/pawl/internal/github"
)

// An approval names the writer who stands behind an issue's text, or else says why nobody does.
type approval struct{ by, refusal string }

// An act is something done to an issue that only a writer may do to a goal.
type act struct {
	actor github.User
	what  string
}

// approval checks that a writer applied the label, and that nobody else has changed or reopened the issue since.
// A label alone proves nothing: issue templates apply labels for any author, and so can triagers.
//
// The caller must have read the issue first. An edit in between then shows up here, and is refused.
func (r Reader) approval(ctx context.Context, issue github.Issue) (approval, error) {
	const remedy = "; someone with write permission must remove the label " + Label + " and add it again"
	events, err := r.GitHub.Events(ctx, issue.Number)
	if err != nil {
		return approval{}, err
	}
	labelled, acts, ok := actsSinceLabel(events)
	if !ok {
		return approval{refusal: "GitHub does not say who labelled it" + remedy}, nil
	}
	// Only its author and writers can edit an issue's body.
	if trusted, err := r.GitHub.CanWrite(ctx, issue.User); err != nil {
		return approval{}, err
	} else if !trusted {
		editor, at, err := r.GitHub.LastEdit(ctx, issue)
		if err != nil {
			return approval{}, err
		}
		if !at.IsZero() && !at.Before(labelled.At) { // Times are in whole seconds, so a tie counts as later.
			acts = append(acts, act{editor, "edited it after it was labelled"})
		}
	}
	for _, a := range acts {
		if trusted, err := r.GitHub.CanWrite(ctx, a.actor); err != nil || !trusted {
			return approval{refusal: a.actor.Login + ", who cannot write to the repository, " + a.what + remedy}, err
		}
	}
	return approval{by: labelled.Actor.Login}, nil
}

// actsSinceLabel returns the event that last applied the label, and the acts that count from there on:
// the labelling itself, the last change of title and the last reopening.
func actsSinceLabel(events []github.Event) (labelled github.Event, acts []act, ok bool) {
	verbs := map[string]string{"renamed": "changed its title after it was labelled", "reopened": "reopened it"}
	for _, e := range slices.Backward(events) {
		if e.Kind == "labeled" && e.Label.Is(Label) {
			return e, append([]act{{e.Actor, "labelled it"}}, acts...), true
		}
		if what := verbs[e.Kind]; what != "" {
			acts = append(acts, act{e.Actor, what})
			delete(verbs, e.Kind)
		}
	}
	return labelled, nil, false
}
