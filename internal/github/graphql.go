package github

import (
	"context"
	"fmt"
	"net/http"
)

// graphQL runs an operation whose only variable, if it has one, is the id of a node.
func graphQL[Data any](ctx context.Context, c *Client, operation, id string) (Data, error) {
	type variables struct {
		ID string `json:"id,omitempty"`
	}
	type request struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables,omitzero"`
	}
	type reply struct {
		Data   Data `json:"data"`
		Errors []struct {
			Message string `json:"message"`
		} `json:"errors"`
	}
	r, _, err := call[reply](ctx, c, http.MethodPost, c.graphQL, request{operation, variables{id}})
	if err == nil && len(r.Errors) > 0 {
		err = fmt.Errorf("GitHub answered: %s", r.Errors[0].Message)
	}
	return r.Data, err
}
