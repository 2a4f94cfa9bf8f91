package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/run"
)

// github returns nil if the repository cannot be reached.
func (e *exam) github(ctx context.Context, name string) *run.Repository {
	var found github.Repo
	repo, err := run.Open(e.Options, name)
	if err == nil {
		found, err = repo.Client.Repo(ctx)
	}
	if !e.check("token", "it sees "+found.FullName, err) {
		return nil
	}
	e.check("permissions", "it may push, open issues and pull requests, and report verdicts", repo.Client.CheckAccess(ctx))
	switch allowed, err := repo.Client.ActionsOpenPulls(ctx); {
	case err != nil:
		e.say("skip", "actions", "only an administrator's token shows whether jobs may open pull requests")
	case allowed:
		e.say("ok", "actions", "jobs may open pull requests")
	default:
		e.say("warn", "actions", `jobs may not open pull requests; for the Action, give it an App, or turn on "Allow GitHub Actions to create and approve pull requests" under Settings > Actions > General`)
	}
	e.rulesets(ctx, repo.Client, found.DefaultBranch)
	return repo
}

// refusing are the rules that refuse Pawl's pushes to its own branches.
var refusing = []string{"creation", "update", "pull_request", "merge_queue", "required_status_checks", "required_deployments", "workflows", "code_scanning"}

const signatures = "required_signatures"

func (e *exam) rulesets(ctx context.Context, client *github.Client, base string) {
	var problems []error
	for _, branch := range []string{ledger.Branch, goal.Branch("1"), base} {
		types, err := client.RuleTypes(ctx, branch)
		problems = append(problems, err)
		switch {
		case !slices.Contains(types, signatures):
		case e.Env[git.SigningKeyVariable] == "":
			problems = append(problems, fmt.Errorf("%s takes only signed commits; set %s, or the Action's input signing_key", branch, git.SigningKeyVariable))
		case e.Env[git.CommitterVariable] == "":
			problems = append(problems, fmt.Errorf("%s takes only signatures that GitHub can verify; set %s to the Name <address> of the account that has the key", branch, git.CommitterVariable))
		}
		if types = slices.DeleteFunc(types, func(t string) bool { return !slices.Contains(refusing, t) }); len(types) > 0 && branch != base {
			problems = append(problems, fmt.Errorf("a ruleset refuses pushes to %s (%s), unless Pawl may bypass it; exclude pawl/** from it under Settings > Rules",
				branch, strings.Join(types, ", ")))
		}
	}
	e.check("rulesets", "none refuses pushes to Pawl's branches", errors.Join(problems...))
}
