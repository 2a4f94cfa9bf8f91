package ledger

import (
	"context"
	"strconv"
	"strings"
)

// Sizes returns the size of every file of every goal, by its path from the ledger's root.
func (v View) Sizes(ctx context.Context) (map[string]int, error) {
	sizes := map[string]int{}
	if v.Commit == "" {
		return sizes, nil
	}
	out, err := v.repo.Text(ctx, "ls-tree", "-r", "-l", "-z", "--full-tree", v.Commit, goalsFolder)
	for entry := range strings.SplitSeq(out, "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		if size, err := strconv.Atoi(about[strings.LastIndex(about, " ")+1:]); err == nil {
			sizes[path] = size
		}
	}
	return sizes, err
}
