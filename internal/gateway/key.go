package gateway

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
)

// CheckKey reports whether a provider can be reached and takes its key. It asks with an empty request, which runs no model:
// a provider looks at the key first, and only then finds the request invalid.
func (g *Gateway) CheckKey(ctx context.Context, p Provider) error {
	asked := &http.Request{URL: &url.URL{}, Header: http.Header{"Content-Type": {"application/json"}, "Anthropic-Version": {"2023-06-01"}}}
	if p.Subscription() {
		asked.Header.Set("Anthropic-Beta", "oauth-2025-04-20")
	}
	reply, err := g.network.open.RoundTrip(p.request(asked.WithContext(ctx), p.routes[0], []byte("{}")))
	if err != nil {
		return fmt.Errorf("%s cannot be reached (%w); check the network, and %s if you set it", p.endpoint.Host, err, p.urlVariable)
	}
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusUnauthorized || reply.StatusCode == http.StatusForbidden {
		return fmt.Errorf("%s answered %s; set %s to a valid key", p.endpoint.Host, reply.Status, p.keyVariable)
	}
	return nil
}
