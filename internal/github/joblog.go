package github

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/pawl/pawl/internal/plain"
)

// maxJobLog is how much of a job's log is kept: of a longer one, both ends.
const maxJobLog = 400 << 10

// JobLog returns the log of a job of GitHub Actions, whose id is its check run's.
func (c *Client) JobLog(ctx context.Context, job int64) (string, error) {
	_, response, err := call[struct{}](ctx, c, http.MethodGet, c.path("/actions/jobs/%d/logs", job), nil)
	if Status(err) != http.StatusFound {
		return "", explain(err, "finding a job's log", "actions: read")
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// The address is signed and is another host's, so the token must not go with it.
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, response.Header.Get("Location"), nil)
	if err != nil {
		return "", err
	}
	download, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", fmt.Errorf("the log's host %s cannot be reached", request.URL.Host)
	}
	defer download.Body.Close()
	if download.StatusCode != http.StatusOK {
		return "", fmt.Errorf("the log's host answered %d", download.StatusCode)
	}
	log := plain.NewBuffer(maxJobLog)
	_, err = io.Copy(log, download.Body)
	return log.String(), err
}
