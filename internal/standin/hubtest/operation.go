package hubtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/getkin/kin-openapi/openapi3"
)

// The shapes of errors. The description lists only some of the statuses that each operation can fail with.
const (
	basicError      = "basic-error"
	validationError = "validation-error"
)

const jsonType = "application/json"

type operation struct {
	*openapi3.Operation
	schemas openapi3.Schemas
}

func (op *operation) checkRequest(req *http.Request, args map[string]string, body []byte) error {
	query, err := url.ParseQuery(req.URL.RawQuery)
	if err != nil {
		return err
	}
	if op.OperationID == "issues/list-for-repo" {
		query.Del("after") // GitHub hands out this cursor in Link headers, but does not describe it.
	}
	var faults []error
	for _, ref := range op.Parameters {
		p, values := ref.Value, query[ref.Value.Name]
		if p.In == openapi3.ParameterInPath {
			values = []string{args[p.Name]}
		} else {
			query.Del(p.Name)
		}
		if p.Required && len(values) == 0 {
			faults = append(faults, fmt.Errorf("parameter %s is missing", p.Name))
		}
		for _, value := range values {
			faults = append(faults, checkParameter(p, value))
		}
	}
	for name := range query {
		faults = append(faults, fmt.Errorf("there is no parameter %s", name))
	}
	return errors.Join(append(faults, op.checkBody(body))...)
}

// checkParameter takes the text as a string or, failing that, as a number or a boolean.
func checkParameter(p *openapi3.Parameter, text string) error {
	err := conform(p.Schema.Value, text, "parameter "+p.Name)
	if err != nil && conformJSON(p.Schema.Value, []byte(text)) == nil {
		return nil
	}
	return err
}

func (op *operation) checkBody(body []byte) error {
	body = bytes.TrimSpace(body)
	if len(body) == 0 || string(body) == "null" { // Clients send null for "no options", and GitHub takes it.
		if op.RequestBody != nil && op.RequestBody.Value.Required {
			return errors.New("the body is missing")
		}
		return nil
	}
	if op.RequestBody == nil || op.RequestBody.Value.Content[jsonType] == nil {
		return errors.New("the operation takes no JSON body")
	}
	schema := op.RequestBody.Value.Content[jsonType].Schema.Value
	var value any
	if err := json.Unmarshal(body, &value); err != nil {
		return err
	}
	if err := conform(schema, value, "body"); err != nil {
		return err
	}
	return brief("body", schema.VisitJSON(value, openapi3.VisitAsRequest())) // This adds required fields, and limits on lists.
}

func (op *operation) checkReply(status int, body []byte) error {
	described := op.Responses.Status(status)
	switch {
	case status == http.StatusNotModified:
		return nil
	case status == http.StatusUnprocessableEntity:
		return conformJSON(op.schemas[validationError].Value, body)
	case status >= http.StatusBadRequest:
		return conformJSON(op.schemas[basicError].Value, body)
	case described == nil:
		return fmt.Errorf("the operation never answers %d", status)
	case described.Value.Content[jsonType] != nil:
		return conformJSON(described.Value.Content[jsonType].Schema.Value, body)
	case len(body) > 0:
		return fmt.Errorf("status %d comes with no JSON body", status)
	}
	return nil
}
