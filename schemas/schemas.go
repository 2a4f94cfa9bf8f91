// Package schemas embeds the JSON Schemas of the roles' answers, the ledger's files and the configuration.
package schemas

import (
	"embed"
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
)

//go:embed *.json
var files embed.FS

// Text returns a schema as it is written. Its name is its file's, less ".json".
// The files are part of the program, so a wrong name is a bug, and panics.
func Text(name string) []byte {
	data, err := files.ReadFile(name + ".json")
	if err != nil {
		panic(err)
	}
	return data
}

// Load returns a schema, parsed.
func Load(name string) *jsonschema.Schema {
	var s jsonschema.Schema
	if err := json.Unmarshal(Text(name), &s); err != nil {
		panic(fmt.Errorf("schema %s: %w", name, err))
	}
	return &s
}
