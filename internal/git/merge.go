package git

import (
	"context"
	"errors"
	"strconv"
	"strings"
)

// Merge returns the tree that joins two commits, and the files in which they conflict. Those have conflict markers, where git can write them.
func (r *Repo) Merge(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	out, err := r.Text(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
	switch fields := splitNUL(out); {
	case exitedWith(err, 129):
		return "", nil, errors.New("this git cannot merge without a working tree; install git 2.38 or later")
	case len(fields) == 0 || err != nil && !exitedWith(err, 1):
		return "", nil, err
	default:
		return fields[0], fields[1:], nil
	}
}

// Markers counts, by file, the lines of a tree that open or close a conflict.
func (r *Repo) Markers(ctx context.Context, tree string) (map[string]int, error) {
	out, err := r.Text(ctx, "grep", "--count", "--null", "--text", "--extended-regexp", "^(<{7,}|>{7,}) ", tree)
	counts := map[string]int{}
	for out != "" {
		var name, count string
		name, out, _ = strings.Cut(out, "\x00")
		count, out, _ = strings.Cut(out, "\n")
		counts[strings.TrimPrefix(name, tree+":")], _ = strconv.Atoi(count)
	}
	if exitedWith(err, 1) {
		err = nil
	}
	return counts, err
}
