// Package prompts embeds the roles' prompts, one text/template a role. shared.md holds the parts that they have in common.
//
// In each, what stays the same from loop to loop comes first, so that a provider's prompt cache can serve it.
package prompts

import "embed"

// Files holds the templates.
//
//go:embed *.md
var Files embed.FS
