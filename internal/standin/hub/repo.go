package hub

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/git"
)

const defaultBranch = "main"

// A Repo is one repository, with its issues, pull requests and checks.
type Repo struct {
	Name   string // OWNER/NAME
	URL    string // for git
	GitDir string // the bare repository. A branch changed here counts as pushed by the owner

	hub              *Hub
	id               int64
	owner, shortName string
	git              *git.Repo
	settings         Settings
	roles            map[string]role
	branches         map[string]string // commits by branch, as last seen
	refFiles         string            // what the files that hold the branches held then
	ruleset, classic []string          // the checks that the default branch requires
	items            []*issue          // issues and pull requests, by number from 1
	checks           []*checkRun
	statuses         []*commitStatus
	timeline         []Event
}

// Settings are the ways in which a repository can differ from the usual private one on github.com.
type Settings struct {
	Public        bool // every person has the role read
	NoDrafts      bool // a draft pull request gets 422
	NoSubIssues   bool // as on GitHub Enterprise Server: their endpoints give 404, and parent_issue_id is ignored
	NoActionPulls bool // a pull request opened by GITHUB_TOKEN gets 403
	NoIssues      bool // issues give 410

	NeedsApproval    bool   // a writer must approve a pull request, unless an admin merges it
	UpToDate         bool   // a pull request must have the default branch's tip
	MergeQueue       bool   // a ruleset requires it
	OnlyMethod       string // of merging by the API; "" for any
	NoWorkflowMerges bool   // without the permission workflows, a branch cannot even merge a changed workflow in, as is reported of GitHub
}

// Configure replaces the repository's settings.
func (r *Repo) Configure(s Settings) {
	r.hub.mu.Lock()
	defer r.hub.mu.Unlock()
	r.settings = s
}

var repoName = regexp.MustCompile(`^([\w-]+)/([\w.-]+)$`)

// CreateRepo makes the repository OWNER/NAME, with the HEAD of the one at fromDir as its default branch, main.
// If fromDir is "" it has no commits.
func (h *Hub) CreateRepo(name, fromDir string) (*Repo, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	parts, key := repoName.FindStringSubmatch(name), strings.ToLower(name)
	switch {
	case parts == nil:
		return nil, fmt.Errorf("%q cannot name a repository; use OWNER/NAME", name)
	case h.repos[key] != nil:
		return nil, fmt.Errorf("the repository %s exists already", name)
	}
	r := &Repo{
		Name: name, URL: h.URL + "/" + name + ".git", GitDir: filepath.Join(h.dir, name+".git"),
		hub: h, id: h.newID(), owner: parts[1], shortName: parts[2], roles: map[string]role{parts[1]: admin},
	}
	if err := r.fill(fromDir); err != nil {
		return nil, fmt.Errorf("creating %s: %w", name, err)
	}
	h.repos[key] = r
	return r, nil
}

func (r *Repo) fill(fromDir string) (err error) {
	if r.git, err = git.Bare(context.Background(), r.hub.env, r.GitDir); err != nil {
		return err
	}
	if fromDir != "" {
		if _, err = r.run("fetch", "--quiet", "--no-tags", "--no-auto-gc", "--update-shallow", "--", fromDir, "HEAD:"+heads+defaultBranch); err != nil {
			return err
		}
	}
	r.branches, err = r.readBranches()
	return err
}

// run runs git to its end: GitHub does not drop work because a client has gone.
func (r *Repo) run(args ...string) (string, error) { return r.git.Text(context.Background(), args...) }

func (r *Repo) apiURL(format string, args ...any) string {
	return r.hub.URL + "/repos/" + r.Name + fmt.Sprintf(format, args...)
}

func (r *Repo) webURL(format string, args ...any) string {
	return r.hub.URL + "/" + r.Name + fmt.Sprintf(format, args...)
}

type repoJSON struct {
	ID            int64            `json:"id"`
	Name          string           `json:"name"`
	FullName      string           `json:"full_name"`
	Owner         userJSON         `json:"owner"`
	Private       bool             `json:"private"`
	URL           string           `json:"url"`
	HTMLURL       string           `json:"html_url"`
	CloneURL      string           `json:"clone_url"`
	DefaultBranch string           `json:"default_branch"`
	HasIssues     bool             `json:"has_issues"`
	Archived      bool             `json:"archived"`
	Permissions   *permissionsJSON `json:"permissions,omitempty"`
}

type permissionsJSON struct {
	Admin    bool `json:"admin"`
	Maintain bool `json:"maintain"`
	Push     bool `json:"push"`
	Triage   bool `json:"triage"`
	Pull     bool `json:"pull"`
}

func (r *Repo) json() repoJSON {
	return repoJSON{
		ID: r.id, Name: r.shortName, FullName: r.Name, Owner: r.hub.user(r.owner), Private: !r.settings.Public,
		URL: r.apiURL(""), HTMLURL: r.webURL(""), CloneURL: r.URL, DefaultBranch: defaultBranch, HasIssues: !r.settings.NoIssues,
	}
}

func getRepo(c *call) (*reply, error) {
	out, has := c.repo.json(), none // An App has no role, whatever it may do.
	if c.token.app == nil {
		has = c.actor().role
	}
	out.Permissions = &permissionsJSON{has >= admin, has >= maintain, has >= write, has >= triage, has >= read}
	return answer(http.StatusOK, out)
}
