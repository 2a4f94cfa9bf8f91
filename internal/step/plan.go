package step

import (
	"context"
	"fmt"
	"strings"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/plain"
	"github.com/pawl/pawl/internal/role"
)

func (t *task) plan(ctx context.Context) (string, error) {
	w, err := t.Workspaces.Empty()
	if err != nil {
		return "", err
	}
	defer w.Close()
	request, err := t.request(ctx, goal.Planner, t.goal.Loop+1, w)
	if err != nil {
		return "", err
	}
	plan, err := role.Ask(ctx, request, func(p goal.Plan) (goal.Objections, error) { return t.goal.CheckPlan(p), nil })
	if err != nil {
		return "", err
	}
	if t.goal.Decline(plan.Declined); len(plan.Priorities) == 0 {
		return "the review asks for no change", nil
	}
	return t.begin(plan), nil
}

func (t *task) begin(plan goal.Plan) string {
	t.goal.Begin(plan)
	t.files[t.paths.Plan(t.goal.Loop)] = ledger.Encode(&plan)
	titles := make([]string, len(plan.Priorities))
	for i, p := range plan.Priorities {
		titles[i] = plain.Clip(p.Title, 80)
	}
	return fmt.Sprintf("loop %d planned: %s", t.goal.Loop, strings.Join(titles, "; "))
}
