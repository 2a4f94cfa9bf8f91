// Package role asks an agent to play a role: a brief goes in, and an answer that obeys the rules comes out.
package role

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/harness"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/sandbox"
	"github.com/pawl/pawl/internal/secret"
	"github.com/pawl/pawl/schemas"
)

const (
	maxAttempts  = 3 // an answer goes back twice at most
	maxFailures  = 3 // calls that crash or time out
	maxOverloads = 8 // calls that find the model's service down; the waits between them add up to four minutes
	maxPrevious  = 32 << 10
)

// Answer is what a role can answer with.
type Answer interface {
	goal.Initialization | goal.Plan | goal.Offer | goal.Assent | goal.Development | goal.Report
}

// A Request is one piece of work for a role, however many calls it takes.
type Request struct {
	Brief   Brief
	Loop    int
	Place   sandbox.Place
	MCP     map[string]config.Server
	Session string // a folder that keeps the context for later calls; "" for a fresh one each time
	Harness *harness.Runner
	Secrets secret.Known
	Left    func() goal.Spend // what may still be spent
	Spent   func(goal.Spend)
	Refused func(hosts []string)
	Note    func(text string) // tells the user of a return or a retry
}

// Ask calls the role until check accepts its answer. check is given only answers that fit the role's schema.
// After the last return, an answer with only soft objections is accepted as it is.
func Ask[T Answer](ctx context.Context, r Request, check func(T) (goal.Objections, error)) (T, error) {
	for attempt := 1; ; attempt++ {
		var answer T
		text, err := r.call(ctx, attempt)
		if err != nil {
			return answer, fmt.Errorf("calling %s: %w", r.Brief.Role.The(), err)
		}
		answer, objections := decode[T](r.Brief.Role, text)
		if len(objections) == 0 {
			if objections, err = check(answer); err != nil {
				return answer, err
			}
		}
		switch {
		case len(objections) == 0, attempt == maxAttempts && !objections.Fatal():
			return answer, nil
		case attempt == maxAttempts:
			return answer, &RefusedError{Role: r.Brief.Role, Objections: objections}
		}
		r.Note(fmt.Sprintf("%s's answer was sent back: %s", r.Brief.Role.The(), summary(objections)))
		r.Brief.Previous, r.Brief.Objections = plain.Head(text, maxPrevious), objections[:min(len(objections), 40)]
	}
}

// RefusedError reports a role that used up its returns.
type RefusedError struct {
	Role       goal.Role
	Objections goal.Objections
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("%s's answer was refused %d times, last because %s", e.Role.The(), maxAttempts, summary(e.Objections))
}

func summary(o goal.Objections) string {
	first, _, _ := strings.Cut(o[0].Reason, ". It printed:")
	if len(o) > 1 {
		return fmt.Sprintf("%s (and %d more)", plain.Head(first, 400), len(o)-1)
	}
	return plain.Head(first, 400)
}

// call gets one answer, trying again after the failures that may pass.
func (r Request) call(ctx context.Context, attempt int) (string, error) {
	for failures, overloads := 0, 0; ; {
		left := r.Left()
		if left.Tokens <= 0 || left.USD <= 0 {
			return "", &harness.Failure{Class: harness.OverBudget, Reason: "the budget is used up"}
		}
		prompt, err := r.Brief.Prompt()
		if err != nil {
			return "", err
		}
		result, err := r.Harness.Run(ctx, harness.Call{
			Role: r.Brief.Role, Loop: r.Loop, Attempt: attempt, Prompt: prompt, Schema: schemas.Text(string(r.Brief.Role)),
			Place: r.Place, MCP: r.MCP, Session: r.Session, Left: left, Spent: r.Spent,
		})
		r.Refused(result.Refused)
		var failure *harness.Failure
		if !errors.As(err, &failure) {
			return r.Secrets.Redact(result.Answer), err
		}
		failure.Reason = r.Secrets.Redact(failure.Reason)
		var wait time.Duration
		switch failure.Class {
		case harness.Crashed, harness.TimedOut:
			failures++
		case harness.Overloaded:
			overloads++
			wait = time.Second << overloads
		default:
			return "", failure
		}
		if failures == maxFailures || overloads == maxOverloads {
			return "", failure
		}
		r.Note(fmt.Sprintf("%s's call failed, and will be made again: %s", r.Brief.Role.The(), failure.Reason))
		r.Brief.CutShort = plain.Head(failure.Reason, 300)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return "", context.Cause(ctx)
		}
	}
}
