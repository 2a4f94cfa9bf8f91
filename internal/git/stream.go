package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
)

// Stream hands the content of each object to visit, in one call and in memory that does not grow with their sizes.
// The objects must exist. visit need not read to the end.
func (r *Repo) Stream(ctx context.Context, ids []string, visit func(i int, content io.Reader) error) error {
	if len(ids) == 0 {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	from, to := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, err := r.Run(ctx, Call{
			Args: []string{"cat-file", "--batch=%(objectsize)", "--buffer"}, Stdin: strings.NewReader(strings.Join(ids, "\n") + "\n"), Stdout: to,
			Config: []string{"core.bigFileThreshold=8m"}, // Git reads a smaller object whole.
		})
		to.CloseWithError(err)
	}()
	defer func() { cancel(); _ = from.Close(); <-ended }()
	out := bufio.NewReader(from)
	for i, id := range ids {
		content := &io.LimitedReader{R: out}
		if _, err := fmt.Fscanln(out, &content.N); err != nil {
			return fmt.Errorf("reading %s: %w", id, err)
		}
		if err := visit(i, content); err != nil {
			return err
		}
		if _, err := out.Discard(int(content.N) + len("\n")); err != nil {
			return fmt.Errorf("reading %s: %w", id, err)
		}
	}
	return nil
}
