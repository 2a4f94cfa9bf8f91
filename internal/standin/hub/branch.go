package hub

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
)

const heads = "refs/heads/"

func (r *Repo) readBranches() (map[string]string, error) {
	out, err := r.run("for-each-ref", "--format=%(objectname) %(refname)", heads)
	branches := map[string]string{}
	for line := range strings.Lines(out) {
		commit, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "+heads)
		branches[name] = commit
	}
	return branches, err
}

// readRefFiles returns a text that changes whenever a branch does. It is far cheaper than asking git.
func (r *Repo) readRefFiles() string {
	var all strings.Builder
	dir := os.DirFS(r.GitDir)
	for _, root := range []string{"refs/heads", "packed-refs", "reftable/tables.list"} {
		_ = fs.WalkDir(dir, root, func(path string, _ fs.DirEntry, _ error) error {
			content, _ := fs.ReadFile(dir, path) // Folders, and files that this format lacks, count as empty.
			fmt.Fprintf(&all, "%s %s\n", path, content)
			return nil
		})
	}
	return all.String()
}

// catchUp takes in what was done straight to GitDir.
func (r *Repo) catchUp() error { return r.notePushes(r.owner) }

// notePushes puts every branch that has changed down to one pusher.
func (r *Repo) notePushes(by string) error {
	files := r.readRefFiles()
	if files == r.refFiles {
		return nil
	}
	current, err := r.readBranches()
	if err != nil {
		return err
	}
	either := maps.Clone(r.branches)
	maps.Copy(either, current)
	for _, branch := range slices.Sorted(maps.Keys(either)) {
		if current[branch] == r.branches[branch] {
			continue
		}
		if err := r.notePush(by, branch, current[branch]); err != nil {
			return err
		}
	}
	r.refFiles = files
	return nil
}

func (r *Repo) notePush(by, branch, commit string) error {
	if commit == "" {
		r.record(Event{Actor: by, Kind: BranchDeleted, Branch: branch})
		delete(r.branches, branch)
		for _, i := range r.openPulls() {
			if i.pull.Head == branch || i.pull.Base == branch {
				i.setState(by, closed, "")
			}
		}
		return nil
	}
	subject, err := r.run("log", "-1", "--format=%s", commit)
	if err != nil {
		return err
	}
	r.record(Event{Actor: by, Kind: Pushed, Branch: branch, SHA: commit, Text: subject})
	return r.advance(by, branch, commit)
}

// advance does what follows from a branch moving: pull requests follow it or count as merged, and keywords close issues.
func (r *Repo) advance(by, branch, commit string) error {
	old := r.branches[branch]
	r.branches[branch] = commit
	for _, i := range r.openPulls() {
		switch branch {
		case i.pull.Head:
			if err := i.followHead(); err != nil {
				return err
			}
		case i.pull.Base:
			i.pull.baseSHA = commit
			landed, err := r.contains(commit, i.pull.HeadSHA)
			if err != nil {
				return err
			}
			if landed {
				i.markMerged(by, commit)
			}
		}
	}
	if branch != defaultBranch || old == "" {
		return nil
	}
	messages, err := r.messages(old, commit)
	r.closeByKeyword(by, messages)
	return err
}

func (r *Repo) contains(commit, ancestor string) (bool, error) {
	return r.git.Contains(context.Background(), commit, ancestor)
}

// messages returns those of the commits that to has and from lacks, oldest first.
func (r *Repo) messages(from, to string) (string, error) {
	return r.run("log", "--reverse", "--format=%B", from+".."+to)
}

// commit returns the commit that a SHA, a branch or a tag names. If there is none, it refuses with the given status.
func (r *Repo) commit(ref string, status int) (string, error) {
	if commit := r.branches[ref]; commit != "" {
		return commit, nil
	}
	commit, err := r.git.Resolve(context.Background(), ref+"^{commit}")
	if err == nil && commit == "" {
		err = refuse(status, "No commit found for SHA: %s", ref)
	}
	return commit, err
}

// checkSHA refuses all but the whole SHA of a commit that the repository has.
func (r *Repo) checkSHA(sha string) error {
	commit, err := r.commit(sha, http.StatusUnprocessableEntity)
	if err == nil && commit != sha {
		err = invalid("Commit", "sha")
	}
	return err
}
