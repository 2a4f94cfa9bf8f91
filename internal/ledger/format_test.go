package ledger

import (
	"encoding/json"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/testtool"
)

// TestFormat1OpensWhole holds that no field of a kept ledger is lost or changed on a load and save, and that its scripts are still found.
func TestFormat1OpensWhole(t *testing.T) {
	w, files := newWorld(t), git.Files{}
	for _, file := range must(txtar.ParseFile(filepath.Join(testtool.Root(), "testdata", "ledger-1.txtar"))).Files {
		files[file.Name] = file.Data
	}
	w.git("update-ref", branchRef, must(w.remote.Append(t.Context(), "", git.Edit{Files: files}))[0])
	view, scripts := w.worker().View(), 0
	for _, g := range view.Goals() {
		probes := must(view.Probes(t.Context(), g.ID, g.Where(goal.Claim.Runnable)))
		if scripts += len(probes); must(view.Setup(t.Context(), g.ID, g.Head)) != "" {
			scripts++
		}
	}
	if len(view.Goals()) != 2 || scripts != 5 {
		t.Errorf("it has %d goals and %d scripts", len(view.Goals()), scripts)
	}
	for name, data := range files {
		var again []byte
		switch path.Base(name) {
		case goalFile:
			again = Encode(view.Goal(path.Base(path.Dir(name))))
		case "plan.json":
			again = reencode[goal.Plan](data)
		case "evidence.json":
			again = reencode[goal.Evidence](data)
		default:
			continue
		}
		var old, now any
		if err := errors.Join(json.Unmarshal(data, &old), json.Unmarshal(again, &now)); err != nil || !within(old, now) {
			t.Errorf("%s is saved as %s (%v)", name, again, err)
		}
	}
}

func reencode[T goal.Plan | goal.Evidence](data []byte) []byte {
	value := new(T)
	if json.Unmarshal(data, value) != nil {
		return nil
	}
	return Encode(value)
}

// within reports whether now has all of old. It may have more fields.
func within(old, now any) bool {
	switch old := old.(type) {
	case map[string]any:
		object, _ := now.(map[string]any)
		for key, value := range old {
			if !within(value, object[key]) {
				return false
			}
		}
		return object != nil
	case []any:
		list, _ := now.([]any)
		return slices.EqualFunc(old, list, within)
	}
	return old == now
}
