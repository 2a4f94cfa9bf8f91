package git

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Remote is the repository that holds the truth: one on GitHub, or the user's own.
type Remote struct {
	URL string
	// Token, if set, is asked for a password before each call, since tokens expire.
	Token func(context.Context) (string, error)
}

// remoteSettings override those of the user's that would prompt or stall, or that are meant for the user's own pushes and fetches.
// An empty value clears a list.
var remoteSettings = []string{
	"credential.helper=", "core.sshCommand=ssh -o BatchMode=yes -o ConnectTimeout=60 -o ServerAliveInterval=100",
	"protocol.version=2", "http.lowSpeedLimit=1", "http.lowSpeedTime=300",
	"push.pushOption=", "push.negotiate=false",
}

func (m Remote) call(ctx context.Context, args ...string) (Call, error) {
	c := Call{Args: args, remote: true, Config: slices.Clone(remoteSettings)}
	if filepath.IsAbs(m.URL) { // A ban on this transport is aimed at submodules. The user has named this path.
		c.Config = append(c.Config, "protocol.file.allow=user")
	}
	if m.Token == nil {
		return c, nil
	}
	token, err := m.Token(ctx)
	header := "http." + m.URL + ".extraHeader="
	// The empty value drops any header that the user's own settings would add.
	c.Config = append(c.Config, header, header+"Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token)))
	return c, err
}

// Refs are commits by the full name of their ref.
type Refs map[string]string

// ErrNoRef marks a fetch of a ref that the remote does not have.
var ErrNoRef = errors.New("the remote has no such ref")

// fetched is where a remote's refs are kept.
const fetched = "refs/fetched/"

// Fetch brings in the refs that match the patterns, and returns them under the remote's names.
// A pattern that ends in "*" may match nothing. For another, that is [ErrNoRef].
func (r *Repo) Fetch(ctx context.Context, from Remote, patterns ...string) (Refs, error) {
	refspecs := make([]string, len(patterns))
	for i, p := range patterns {
		refspecs[i] = "+" + p + ":" + fetched + p
	}
	return r.fetch(ctx, from, refspecs)
}

// FetchedBelow returns a fetched branch that has one of the given branches as a folder of its name, or "". Git cannot hold both.
func (r *Repo) FetchedBelow(ctx context.Context, branches ...string) (string, error) {
	const heads = fetched + "refs/heads/"
	args := []string{"for-each-ref", "--count=1", "--format=%(refname)"}
	for _, branch := range branches {
		args = append(args, heads+branch+"/")
	}
	ref, err := r.Text(ctx, args...)
	return strings.TrimPrefix(ref, heads), err
}

// FetchCommits brings in commits by their ids.
func (r *Repo) FetchCommits(ctx context.Context, from Remote, commits ...string) error {
	if has, err := r.Existing(ctx, commits...); err != nil || len(has) == len(commits) && r.complete(ctx, commits) {
		return err
	}
	refspecs := slices.Clone(commits)
	refspecs[0] = "+" + commits[0] + ":" + fetched + "last" // A ref lets the next fetch say what it has.
	_, err := r.fetch(ctx, from, refspecs)
	return err
}

// complete reports whether all that some commits need is here. A fetch that was killed may have left only a part.
func (r *Repo) complete(ctx context.Context, commits []string) bool {
	_, err := r.Text(ctx, slices.Concat([]string{"rev-list", "--quiet", "--objects"}, commits, []string{"--not", "--all"})...)
	return err == nil
}

func (r *Repo) fetch(ctx context.Context, from Remote, refspecs []string) (Refs, error) {
	args := append([]string{"fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules", "--update-shallow", "--", from.URL}, refspecs...)
	call, err := from.call(ctx, args...)
	if err != nil {
		return nil, err
	}
	unlock, err := r.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	if _, err = r.Run(ctx, call); err != nil && r.clearLocks() {
		_, err = r.Run(ctx, call)
	}
	if err != nil && strings.Contains(err.Error(), "couldn't find remote ref") {
		err = fmt.Errorf("%w: %w", ErrNoRef, err)
	}
	if err != nil {
		return nil, err
	}
	out, err := r.Text(ctx, "for-each-ref", "--format=%(objectname) %(refname)", fetched)
	refs := Refs{}
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		refs[strings.TrimPrefix(name, fetched)] = id
	}
	return refs, err
}

// clearLocks removes the lock files that a killed fetch left, and reports whether there were any.
// The caller holds the repository's own lock, so none is in use.
func (r *Repo) clearLocks() (found bool) {
	_ = filepath.WalkDir(r.Dir, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err == nil && d.IsDir() && path == filepath.Join(r.Dir, "objects"):
			return fs.SkipDir
		case strings.HasSuffix(path, ".lock") && os.Remove(path) == nil:
			found = true
		}
		return nil
	})
	return found
}

// An Update moves a ref on the remote from Old to New. An empty Old means that the ref must not exist.
type Update struct {
	Ref, Old, New string
	Any           bool // ignore Old: another update in the same push guards this one
}

// ErrPush marks a push that failed. It may still have landed, if only the reply was lost.
var ErrPush = errors.New("the push failed")

// Push makes all of the updates or none.
func (r *Repo) Push(ctx context.Context, to Remote, updates ...Update) error {
	args := []string{"push", "--atomic", "--porcelain", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no"}
	if filepath.IsAbs(to.URL) { // Git does not pass our settings on to a local repository's side.
		args = append(args, "--receive-pack=git -c receive.autogc=false -c core.hooksPath="+os.DevNull+" receive-pack")
	}
	var refspecs []string
	for _, u := range updates {
		if u.Any {
			refspecs = append(refspecs, "+"+u.New+":"+u.Ref)
			continue
		}
		args = append(args, "--force-with-lease="+u.Ref+":"+u.Old)
		refspecs = append(refspecs, u.New+":"+u.Ref)
	}
	call, err := to.call(ctx, slices.Concat(args, []string{"--", to.URL}, refspecs)...)
	if err != nil {
		return err
	}
	out, err := r.Run(ctx, call)
	if err == nil {
		return nil
	}
	for line := range strings.Lines(string(out)) {
		if f := strings.Split(strings.TrimSpace(line), "\t"); len(f) == 3 && f[0] == "!" && !strings.Contains(f[2], "atomic") {
			_, ref, _ := strings.Cut(f[1], ":")
			return fmt.Errorf("%w: %s %s", ErrPush, ref, f[2])
		}
	}
	return fmt.Errorf("%w: %w", ErrPush, err)
}
