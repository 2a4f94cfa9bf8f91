package ledger

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
)

// format is the version of the ledger's layout that this program writes.
const format = "1"

// A View is the ledger at one commit. The zero commit is a ledger that does not exist yet.
type View struct {
	repo   *git.Repo
	Commit string
	goals  []*goal.Goal
}

// At reads the ledger at a commit. It refuses a format that it does not know.
func At(ctx context.Context, repo *git.Repo, commit string) (View, error) {
	v := View{repo: repo, Commit: commit}
	if commit == "" {
		return v, nil
	}
	ids, err := repo.List(ctx, commit+":"+goalsFolder)
	if err != nil {
		return v, err
	}
	paths := []string{formatPath}
	for _, id := range ids {
		paths = append(paths, Paths(id).File(goalFile))
	}
	files, err := v.Read(ctx, paths...)
	if err != nil {
		return v, err
	}
	switch found := strings.TrimSpace(files[0]); found {
	case format:
	case "":
		return v, fmt.Errorf("the branch %s is not a ledger of Pawl's; rename that branch", Branch)
	default:
		return v, fmt.Errorf("the ledger has format %.20q, and this Pawl reads format %s; upgrade to a newer Pawl", found, format)
	}
	for i, text := range files[1:] {
		if text == "" {
			continue
		}
		g := new(goal.Goal)
		if err := json.Unmarshal([]byte(text), g); err != nil {
			return v, fmt.Errorf("%s on %s is damaged (%w); revert the commit that changed it", paths[i+1], Branch, err)
		}
		v.goals = append(v.goals, g)
	}
	slices.SortFunc(v.goals, byID)
	return v, nil
}

func byID(a, b *goal.Goal) int { return cmp.Or(cmp.Compare(a.Issue, b.Issue), cmp.Compare(a.ID, b.ID)) }

// Goals returns every goal. They are shared: do not change them.
func (v View) Goals() []*goal.Goal { return v.goals }

// Goal returns a copy of one goal, or nil.
func (v View) Goal(id string) *goal.Goal {
	for _, g := range v.goals {
		if g.ID == id {
			return Clone(g)
		}
	}
	return nil
}

// with returns the goals as they are once g is saved.
func (v View) with(g *goal.Goal) []*goal.Goal {
	goals := slices.DeleteFunc(slices.Clone(v.goals), func(each *goal.Goal) bool { return each.ID == g.ID })
	goals = append(goals, g)
	slices.SortFunc(goals, byID)
	return goals
}

// Read returns files by their paths from the ledger's root. A missing file is empty.
func (v View) Read(ctx context.Context, paths ...string) ([]string, error) {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = v.Commit + ":" + path
	}
	objects, err := v.repo.Read(ctx, names...)
	texts := make([]string, len(paths))
	for i, object := range objects {
		texts[i] = string(object)
	}
	return texts, err
}

// Export makes dir hold a goal's folder. See [git.Repo.Export] for index.
func (v View) Export(ctx context.Context, id, dir, index string) error {
	return v.repo.Export(ctx, v.Commit+":"+Paths(id).Folder(), dir, index)
}

// Encode writes one of the ledger's JSON files so that a person can read it.
func Encode[T goal.Goal | goal.Plan | goal.Evidence](value *T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		panic(err) // These types hold nothing that JSON cannot.
	}
	return out.Bytes()
}

// Clone returns a copy of a goal that shares nothing which may change.
func Clone(g *goal.Goal) *goal.Goal {
	clone := new(goal.Goal)
	if err := json.Unmarshal(Encode(g), clone); err != nil {
		panic(err)
	}
	clone.Around, clone.Budget.OthersUSD = g.Around, g.Budget.OthersUSD
	return clone
}
