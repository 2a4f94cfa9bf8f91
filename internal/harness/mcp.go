package harness

import (
	"encoding/json"

	"github.com/pawl/pawl/internal/config"
)

// mcpFile writes servers in the form that most clients read. exposure is a setting of Pi's.
func mcpFile(servers map[string]config.Server, exposure string) string {
	type entry struct {
		Command  string            `json:"command"`
		Args     []string          `json:"args"`
		Env      map[string]string `json:"env"`
		Exposure string            `json:"exposure,omitempty"`
	}
	entries := map[string]entry{}
	for name, s := range servers {
		entries[name] = entry{s.Command[0], s.Command[1:], s.Env, exposure}
	}
	text, _ := json.Marshal(map[string]map[string]entry{"mcpServers": entries}) // Strings always encode.
	return string(text)
}
