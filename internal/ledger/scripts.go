package ledger

import (
	"context"
	"fmt"

	"github.com/pawl/pawl/internal/goal"
)

// Probes returns the scripts of a goal's claims, by claim id. See [Paths.Script].
func (v View) Probes(ctx context.Context, id string, claims []goal.Claim) (map[string]string, error) {
	paths := make([]string, len(claims))
	for i, c := range claims {
		paths[i] = Paths(id).Script(c)
	}
	scripts, err := v.Read(ctx, paths...)
	if err != nil {
		return nil, err
	}
	probes := map[string]string{}
	for i, c := range claims {
		if scripts[i] == "" {
			return nil, fmt.Errorf("%s is missing from %s; revert the commit that removed it", paths[i], Branch)
		}
		probes[c.ID] = scripts[i]
	}
	return probes, nil
}

// Helpers returns the files that a goal's probes share, by name.
func (v View) Helpers(ctx context.Context, id string) (map[string]string, error) {
	files, err := v.repo.ReadFolder(ctx, v.Commit+":"+Paths(id).File(HelpersFolder))
	helpers := map[string]string{}
	for name, content := range files {
		helpers[name] = string(content)
	}
	return helpers, err
}

// Setup returns the setup script that a candidate is run with.
func (v View) Setup(ctx context.Context, id string, c goal.Candidate) (string, error) {
	if c.Setup == "" {
		return "", nil
	}
	scripts, err := v.Read(ctx, Paths(id).Setup(c.Setup))
	return scripts[0], err
}
