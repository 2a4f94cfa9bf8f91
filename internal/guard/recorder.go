package guard

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gosimple/slug"

	"github.com/pawl/pawl/internal/git"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/probe"
	"github.com/pawl/pawl/internal/secret"
)

// maxCaptured is what captured files may add to the ledger in one write.
const maxCaptured = 20 << 20

// A Recorder puts execution records and captured files among the files of a ledger entry.
type Recorder struct {
	Folder  string // from the ledger's root
	Files   git.Files
	Secrets secret.Known
	bytes   int
}

// Keep stores a probe's log and captures under a name, and returns f citing them.
func (r *Recorder) Keep(f goal.Finding, name string, p *probe.Probe) goal.Finding {
	f.Output, f.Log = p.Output, path.Join(r.Folder, "logs", name+".log")
	r.Files[f.Log] = []byte(p.Log())
	for _, file := range slices.Sorted(maps.Keys(p.Captures)) {
		f, _ = r.Capture(f, name, file, p.Captures[file]) // A full ledger is no fault of the probe's.
	}
	return f
}

// Capture stores one file, and returns f citing it.
func (r *Recorder) Capture(f goal.Finding, name, file string, data []byte) (goal.Finding, error) {
	if r.bytes += len(data); r.bytes > maxCaptured {
		return f, fmt.Errorf("a loop keeps %d MB of files at most", maxCaptured>>20)
	}
	stem, extension, _ := strings.Cut(path.Base(file), ".")
	stored := path.Join(r.Folder, "captures", name, fmt.Sprintf("%d-%.60s", len(f.Files)+1, slug.Make(stem)))
	if extension = slug.Make(path.Ext("." + extension)); extension != "" {
		stored += fmt.Sprintf(".%.8s", extension)
	}
	r.Files[stored], f.Files = []byte(r.Secrets.Redact(string(data))), append(slices.Clip(f.Files), stored)
	return f, nil
}
