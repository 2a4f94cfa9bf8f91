package github

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// TestWritesKeepToGitHubsRates runs on a simulated clock, with a transport that reaches nothing.
func TestWritesKeepToGitHubsRates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var writes []time.Time
		c := must(New(Options{Repo: "acme/app", APIURL: "https://api.github.com", Token: "x", Base: roundTripper(func(r *http.Request) (*http.Response, error) {
			if r.Method != http.MethodGet {
				writes = append(writes, time.Now())
			}
			return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader("{}"))}, nil
		})}))
		for range 10 {
			go func() {
				for range 120 {
					must(c.CreateComment(context.Background(), 1, "Hello"))
				}
			}()
		}
		time.Sleep(30 * time.Minute)
		begun := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		must(c.Issue(ctx, 1))
		if _, err := c.CreateComment(ctx, 1, "Hello"); err == nil || time.Since(begun) != time.Second {
			t.Errorf("with the hour's writes used up, a read and an interrupted write took %s, and gave %v", time.Since(begun), err)
		}
		time.Sleep(2 * time.Hour)
		must(c.Issue(t.Context(), 1))
		for i, at := range writes {
			if i >= 80 && at.Sub(writes[i-80]) < time.Minute || i >= 500 && at.Sub(writes[i-500]) < time.Hour || len(writes) != 1200 {
				t.Fatalf("write %d of %d came too soon", i, len(writes))
			}
		}
	})
}
