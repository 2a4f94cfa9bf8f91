package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/github"
)

// A remoteSite is a site whose repository is on GitHub.
type remoteSite struct {
	*site
	client *github.Client
	repo   github.Repo
	url    string // of the repository's page
}

func (o Options) openRemote(ctx context.Context, name string) (*remoteSite, error) {
	server := strings.TrimRight(cmp.Or(o.Env["GITHUB_SERVER_URL"], "https://github.com"), "/")
	options := github.Options{
		Repo: name, APIURL: cmp.Or(o.Env["GITHUB_API_URL"], "https://api.github.com"),
		Token: strings.TrimSpace(cmp.Or(o.Env["GITHUB_TOKEN"], o.Env["GH_TOKEN"])), Note: o.Progress.Note,
	}
	var err error
	if options.App, err = o.app(); err != nil {
		return nil, err
	}
	if options.Token == "" && options.App == nil {
		return nil, Invalid("GITHUB_TOKEN is not set; set it to a token that can write the contents, issues and pull requests of %s", name)
	}
	if (server == "https://github.com") != (strings.TrimRight(options.APIURL, "/") == "https://api.github.com") {
		// Or the token of one server would be sent to another.
		return nil, Invalid("only one of GITHUB_API_URL and GITHUB_SERVER_URL names your GitHub server; set both")
	}
	s := &remoteSite{}
	if s.client, err = github.New(options); err != nil {
		return nil, &InputError{err}
	}
	if s.repo, err = s.client.Repo(ctx); err != nil {
		return nil, err
	}
	s.url = server + "/" + s.repo.FullName
	s.site, err = o.openSite(ctx, git.Remote{URL: s.url + ".git", Token: s.client.Token})
	if err == nil {
		s.tip = s.defaultTip
	}
	return s, err
}

// app returns the GitHub App that the environment names, or nil.
func (o Options) app() (*github.App, error) {
	id, file := o.Env["PAWL_APP_ID"], o.Env["PAWL_APP_KEY_FILE"]
	if id == "" && file == "" {
		return nil, nil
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

// defaultTip fetches the default branch.
func (s *remoteSite) defaultTip(ctx context.Context) (string, error) {
	ref := "refs/heads/" + s.repo.DefaultBranch
	refs, err := s.mirror.Fetch(ctx, s.remote, ref)
	switch {
	case err != nil && strings.Contains(err.Error(), "couldn't find remote ref"):
		return "", Invalid("%s has no commits, so a pull request would have no base; push a first commit, such as a README", s.repo.FullName)
	case err != nil:
		return "", fmt.Errorf("fetching %s (the token needs the permission contents: write): %w", s.repo.FullName, err)
	}
	return refs[ref], nil
}
