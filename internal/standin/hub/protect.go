package hub

import (
	"net/http"
	"slices"
)

// RequireChecks makes a ruleset require the named checks on the default branch. With no names it removes the rule.
func (r *Repo) RequireChecks(names ...string) {
	r.hub.mu.Lock()
	defer r.hub.mu.Unlock()
	r.ruleset = slices.Clone(names)
}

// ProtectBranch is like [Repo.RequireChecks], but with classic protection, which the list of rules leaves out.
func (r *Repo) ProtectBranch(names ...string) {
	r.hub.mu.Lock()
	defer r.hub.mu.Unlock()
	r.classic = slices.Clone(names)
}

func (r *Repo) required(branch string) (ruleset, classic []string) {
	if branch != defaultBranch {
		return nil, nil
	}
	return r.ruleset, r.classic
}

// unmet returns the checks that branch requires and that have not passed on a commit, as a check run or as a status.
func (r *Repo) unmet(branch, sha string) []string {
	passed := map[string]bool{}
	for _, s := range r.latestStatuses(sha) {
		passed[s.Context] = s.State == "success"
	}
	for _, run := range latestChecks(r.checksOn(sha)) {
		passed[run.Name] = run.passed()
	}
	return keep(slices.Concat(r.required(branch)), func(name string) bool { return !passed[name] })
}

type branchJSON struct {
	Name   string `json:"name"`
	Commit struct {
		SHA string `json:"sha"`
	} `json:"commit"`
	Protected  bool `json:"protected"`
	Protection struct {
		Enabled  bool `json:"enabled"`
		Required struct {
			Level    string             `json:"enforcement_level"`
			Contexts []string           `json:"contexts"`
			Checks   []classicCheckJSON `json:"checks"`
		} `json:"required_status_checks"`
	} `json:"protection"`
}

type classicCheckJSON struct {
	Context string `json:"context"`
	AppID   *int64 `json:"app_id"`
}

func getBranch(c *call) (*reply, error) {
	ruleset, classic := c.repo.required(c.arg)
	out := branchJSON{Name: c.arg, Protected: len(ruleset)+len(classic) > 0}
	if out.Commit.SHA = c.repo.branches[c.arg]; out.Commit.SHA == "" {
		return nil, refuse(http.StatusNotFound, "Branch not found")
	}
	required := &out.Protection.Required
	required.Level, required.Contexts = "off", append([]string{}, classic...)
	required.Checks = each(classic, func(name string) classicCheckJSON { return classicCheckJSON{Context: name} })
	if len(classic) > 0 {
		out.Protection.Enabled, required.Level = true, "non_admins"
	}
	return answer(http.StatusOK, out)
}

type ruleJSON struct {
	Type       string          `json:"type"`
	Parameters *parametersJSON `json:"parameters,omitempty"`
	SourceType string          `json:"ruleset_source_type"`
	Source     string          `json:"ruleset_source"`
	RulesetID  int64           `json:"ruleset_id"`
}

type parametersJSON struct {
	Checks []ruleCheckJSON `json:"required_status_checks"`
	Strict bool            `json:"strict_required_status_checks_policy"`
}

type ruleCheckJSON struct {
	Context string `json:"context"`
}

// listRules puts a rule of a recent type before the required checks: a client must pass over what it does not know.
func listRules(c *call) (*reply, error) {
	var rules []ruleJSON
	if names, _ := c.repo.required(c.arg); len(names) > 0 {
		required := &parametersJSON{Checks: each(names, func(name string) ruleCheckJSON { return ruleCheckJSON{name} })}
		rules = []ruleJSON{{Type: "copilot_code_review"}, {Type: "required_status_checks", Parameters: required}}
	}
	if c.repo.settings.MergeQueue && c.arg == defaultBranch {
		rules = append(rules, ruleJSON{Type: "merge_queue"})
	}
	return answerList(c, rules, func(rule ruleJSON) ruleJSON {
		rule.SourceType, rule.Source, rule.RulesetID = "Repository", c.repo.Name, 1
		return rule
	})
}
