package workspace

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
)

// A survey is what has become of a checkout's files.
type survey struct {
	untouched []string
	gone      []string          // no longer at their paths
	moved     map[string]string // where those seem to be now
	pipes     []string          // named pipes that git would open, and wait on
}

// identity is what a rename keeps of a stamp, with the file's extension: one that is renamed to .bak is being thrown away.
type identity struct {
	inode       uint64
	size, mtime int64
	extension   string
}

func identityOf(file string, s stamp) identity {
	return identity{s.inode, s.size, s.mtime, path.Ext(file)}
}

// survey compares dir with its stamps.
func (s stamps) survey(dir string) (found survey, err error) {
	var mu sync.Mutex
	present, added := make(map[string]bool, len(s)), map[identity]string{}
	_, err = walk(dir, func(_ *os.Root, file string, now stamp) bool {
		if now.mode.IsDir() {
			return true
		}
		mu.Lock()
		defer mu.Unlock()
		switch was, known := s[file]; {
		case now.mode&fs.ModeNamedPipe != 0 && strings.Contains("/"+file, "/.git"):
			found.pipes = append(found.pipes, file)
		case known:
			if present[file] = true; now == was {
				found.untouched = append(found.untouched, file)
			}
		default:
			added[identityOf(file, now)] = file
		}
		return false
	})
	renamed := map[string]string{}
	for file, was := range s {
		if !was.mode.IsDir() && !present[file] {
			found.gone, renamed[file] = append(found.gone, file), added[identityOf(file, was)]
		}
	}
	found.moved = destinations(found.gone, renamed)
	slices.Sort(found.pipes)
	return found, err
}

// destinations returns where the files that are gone may be. One that was edited as well is looked for where its neighbours went.
func destinations(gone []string, renamed map[string]string) map[string]string {
	places, folders := map[string]string{}, map[string]string{}
	for _, file := range gone {
		for from, to := file, renamed[file]; to != "" && from != "." && path.Base(from) == path.Base(to); {
			from, to = path.Dir(from), path.Dir(to)
			folders[from] = min(cmp.Or(folders[from], to), to)
		}
	}
	for _, file := range gone {
		place := renamed[file]
		for dir := path.Dir(file); place == "" && dir != "."; dir = path.Dir(dir) {
			if to := folders[dir]; to != "" {
				place = path.Join(to, file[len(dir):])
			}
		}
		if place != "" {
			places[file] = place
		}
	}
	return places
}
