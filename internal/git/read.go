package git

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Resolve returns the object that name stands for, or "" if there is none.
func (r *Repo) Resolve(ctx context.Context, name string) (string, error) {
	id, err := r.Text(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name)
	if exitedWith(err, 1) {
		return "", nil
	}
	return id, err
}

// Contains reports whether commit is ancestor, or descends from it.
func (r *Repo) Contains(ctx context.Context, commit, ancestor string) (bool, error) {
	if commit == ancestor {
		return true, nil
	}
	_, err := r.Text(ctx, "merge-base", "--is-ancestor", ancestor, commit)
	if exitedWith(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// Read returns the objects with the given names, such as "COMMIT:path", in one call. A missing one is nil.
// Symbolic links are followed as long as they stay in the tree.
func (r *Repo) Read(ctx context.Context, names ...string) ([][]byte, error) {
	if len(names) == 0 {
		return nil, nil
	}
	out, err := r.Run(ctx, Call{Args: []string{"cat-file", "--batch", "--follow-symlinks"}, Stdin: strings.NewReader(strings.Join(names, "\n") + "\n")})
	if err != nil {
		return nil, err
	}
	objects := make([][]byte, len(names))
	for i := range names {
		var header []byte
		header, out, _ = bytes.Cut(out, []byte("\n"))
		if bytes.HasSuffix(header, []byte(" missing")) {
			continue
		}
		fields := strings.Split(string(header), " ")
		size, err := strconv.Atoi(fields[len(fields)-1])
		if err != nil || size >= len(out) {
			return nil, fmt.Errorf("git cat-file: cannot read %s: %s", names[i], header)
		}
		if len(fields) == 3 && fields[1] != "tree" { // Two fields describe a link that leads nowhere in the tree.
			objects[i] = out[:size:size]
		}
		out = out[size+1:]
	}
	return objects, nil
}

// List returns the names in a tree, such as "COMMIT:folder". A missing tree has none.
func (r *Repo) List(ctx context.Context, tree string) ([]string, error) {
	out, err := r.Text(ctx, "ls-tree", "-z", "--name-only", tree)
	if exitedWith(err, 128) && strings.Contains(err.Error(), "Not a valid object name") {
		return nil, nil
	}
	return splitNUL(out), err
}

// ReadFolder returns the files directly in a tree, such as "COMMIT:folder", by name.
func (r *Repo) ReadFolder(ctx context.Context, tree string) (Files, error) {
	names, err := r.List(ctx, tree)
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return strings.Contains(name, "\n") })
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = tree + "/" + name
	}
	contents, err := r.Read(ctx, paths...)
	files := Files{}
	for i, content := range contents {
		files[names[i]] = content
	}
	return files, err
}

// An Entry is a file in a tree. The mode of one that does not exist is all zeros.
type Entry struct{ Mode, ID string }

// IsFile reports whether the entry is a regular file.
func (e Entry) IsFile() bool { return strings.HasPrefix(e.Mode, "100") }

// A Change is one path that differs between two trees.
type Change struct {
	Path          string
	Before, After Entry
}

// Diff lists the files that differ between two trees or commits.
func (r *Repo) Diff(ctx context.Context, from, to string) ([]Change, error) {
	out, err := r.Text(ctx, "diff-tree", "-r", "-z", "--no-renames", from, to)
	fields := splitNUL(out)
	var changes []Change
	for i := 0; i+1 < len(fields); i += 2 {
		f := strings.Fields(strings.TrimPrefix(fields[i], ":"))
		changes = append(changes, Change{Path: fields[i+1], Before: Entry{f[0], f[2]}, After: Entry{f[1], f[3]}})
	}
	return changes, err
}

// Sizes returns the size of each of the given objects, which must exist.
func (r *Repo) Sizes(ctx context.Context, ids []string) ([]int64, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	out, err := r.text(ctx, Call{Args: []string{"cat-file", "--batch-check=%(objectsize)"}, Stdin: strings.NewReader(strings.Join(ids, "\n") + "\n")})
	if err != nil {
		return nil, err
	}
	sizes := make([]int64, len(ids))
	for i, line := range strings.Split(out, "\n") {
		if sizes[i], err = strconv.ParseInt(line, 10, 64); err != nil {
			return nil, fmt.Errorf("git cat-file: %s", line)
		}
	}
	return sizes, nil
}

func splitNUL(s string) []string { return strings.FieldsFunc(s, func(r rune) bool { return r == 0 }) }
