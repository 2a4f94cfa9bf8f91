package run

import (
	"cmp"
	"context"
	"os"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/ledger"
)

// A Repository is one on GitHub. It may be kept open, so that its client stays warm, and visited from several goroutines.
type Repository struct {
	Client       *github.Client
	options      Options
	server, name string
}

// Server returns the addresses of GitHub's pages and of its API.
func (o Options) Server() (web, api string, err error) {
	web = strings.TrimRight(cmp.Or(o.Env["GITHUB_SERVER_URL"], "https://github.com"), "/")
	api = strings.TrimRight(cmp.Or(o.Env["GITHUB_API_URL"], "https://api.github.com"), "/")
	if (web == "https://github.com") != (api == "https://api.github.com") {
		// Or the token of one server would be sent to another.
		err = Invalid("only one of GITHUB_API_URL and GITHUB_SERVER_URL names your GitHub server; set both")
	}
	return web, api, err
}

// Open readies a client for the repository OWNER/NAME. It makes no request.
func Open(o Options, name string) (*Repository, error) {
	options := github.Options{Repo: name, Token: strings.TrimSpace(cmp.Or(o.Env["GITHUB_TOKEN"], o.Env["GH_TOKEN"])), Note: o.Progress.Note}
	var err error
	if options.App, err = o.GitHubApp(); err != nil {
		return nil, err
	}
	if options.Token == "" && options.App == nil {
		return nil, Invalid("GITHUB_TOKEN is not set; set it to a token that can write the contents, issues and pull requests of %s", name)
	}
	r := &Repository{options: o, name: name}
	if r.server, options.APIURL, err = o.Server(); err != nil {
		return nil, err
	}
	if r.Client, err = github.New(options); err != nil {
		return nil, &InputError{err}
	}
	return r, nil
}

// GitHubApp returns the App to act as, or nil.
func (o Options) GitHubApp() (*github.App, error) {
	id, file := o.Env["PAWL_APP_ID"], o.Env["PAWL_APP_KEY_FILE"]
	if o.App != nil || id == "" && file == "" {
		return o.App, nil
	}
	number, err := strconv.ParseInt(strings.TrimSpace(id), 10, 64)
	if err != nil {
		return nil, Invalid("PAWL_APP_ID is %q; set it to the App's number, from its settings page", id)
	}
	key, err := os.ReadFile(file)
	if err != nil {
		return nil, Invalid("PAWL_APP_KEY_FILE must name the App's .pem file: %w", err)
	}
	return &github.App{ID: number, Key: key}, nil
}

// A remoteSite is a site whose repository is on GitHub.
type remoteSite struct {
	*site
	client *github.Client
	repo   github.Repo
	url    string // of the repository's page
}

// site reads the repository, unless the caller knows its default branch.
func (r *Repository) site(ctx context.Context, defaultBranch string) (s *remoteSite, err error) {
	s = &remoteSite{client: r.Client, repo: github.Repo{FullName: r.name, DefaultBranch: defaultBranch}}
	if defaultBranch == "" {
		if s.repo, err = s.client.Repo(ctx); err != nil {
			return nil, err
		}
	}
	s.url = r.server + "/" + s.repo.FullName
	s.site, err = r.options.openSite(ctx, git.Remote{URL: s.url + ".git", Token: s.client.Token})
	return s, err
}

// Ledger returns the ledger of the repository OWNER/NAME on GitHub or, if name is "", of the local one at dir.
func Ledger(ctx context.Context, o Options, dir, name string) (ledger.View, error) {
	if name == "" {
		repo, _, err := git.Find(ctx, o.Env, dir)
		if err != nil {
			return ledger.View{}, &InputError{err}
		}
		return ledger.Peek(ctx, repo)
	}
	r, err := Open(o, name)
	if err != nil {
		return ledger.View{}, err
	}
	s, err := r.site(ctx, "")
	if err != nil {
		return ledger.View{}, err
	}
	l, err := ledger.Open(ctx, s.mirror, s.remote, "")
	return l.View(), err
}
