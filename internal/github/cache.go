package github

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/gregjones/httpcache"
	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	cacheBytes     = 32 << 20
	maxReply       = 64 << 20 // a page of 100 issues at their largest is 26 MB
	requestTimeout = time.Minute
)

// newCache returns the layers that turn a repeated read into a conditional one, which costs no rate limit.
func newCache(base http.RoundTripper) http.RoundTripper {
	store := &boundedStore{}
	store.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ string, entry []byte) { store.bytes -= len(entry) })
	return drained{&httpcache.Transport{Cache: store, Transport: revalidated{cmp.Or(base, http.DefaultTransport)}}}
}

// drained reads each reply to its end, within a deadline. httpcache stores a reply only then, and a JSON decoder stops short.
type drained struct{ next http.RoundTripper }

func (d drained) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	response, err := d.next.RoundTrip(r.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	if err != nil {
		return nil, err
	}
	if len(body) > maxReply {
		return nil, errors.New("GitHub's reply is larger than 64 MB")
	}
	response.Header.Del("X-Varied-Authorization") // httpcache leaves the token here.
	response.Body, response.Request = io.NopCloser(bytes.NewReader(body)), r
	return response, nil
}

// revalidated makes the cache ask GitHub every time. GitHub lets a reply be reused for a minute, even across a write.
type revalidated struct{ next http.RoundTripper }

func (v revalidated) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := v.next.RoundTrip(r)
	if err == nil && !strings.Contains(response.Header.Get("Cache-Control"), "no-store") {
		response.Header.Set("Cache-Control", "no-cache")
	}
	return response, err
}

// boundedStore is an httpcache.Cache that forgets the least recently used replies. They hold the token, so they stay in memory.
type boundedStore struct {
	mu      sync.Mutex
	entries *simplelru.LRU[string, []byte]
	bytes   int
}

func (s *boundedStore) Get(key string) ([]byte, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.entries.Get(key)
}

func (s *boundedStore) Set(key string, entry []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries.Remove(key)
	s.entries.Add(key, entry)
	for s.bytes += len(entry); s.bytes > cacheBytes; {
		s.entries.RemoveOldest()
	}
}

func (s *boundedStore) Delete(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries.Remove(key)
}
