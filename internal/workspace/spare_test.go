package workspace

import (
	"os"
	"path/filepath"
	"testing"
)

// Whatever was done in a workspace, the next one that is made of its files is the same as a new one.
func TestReusedFilesArePristine(t *testing.T) {
	t.Parallel()
	const (
		mess = `touch -r a/b/same then; printf 9 | dd of=a/b/same conv=notrunc 2>/dev/null; touch -r then a/b/same
			ln kept linked; chmod +x mode; rm gone; rm -r folder; ln -s /pawl folder; mkdir -p new/deep; chmod 0 new locked
			echo '* text eol=crlf' >.gitattributes; git config core.fsmonitor 'touch ran'; mkfifo a/pipe`
		list = `find . -name .git -prune -o -printf '%p %y %m\n' | sort; find . -name .git -prune -o -type f -print | sort | xargs cksum; git status --short; cat .git/config`
	)
	w := newWorld(t, installed)
	start := files{"a/b/same": "1\n", "a/b/changed": "1\n", "a/untouched": "1\n", "kept": "1\n", "mode": "1\n", "gone": "1\n", "folder/file": "1\n", "locked/file": "1\n", "old/file": "1\n"}
	first := w.commit(start)
	for name, next := range map[string]files{
		"same":       start,
		"changed":    start.with(files{"a/b/changed": "2\n", "new": "2\n"}, "old/file"),
		"attributes": start.with(files{".gitattributes": "* text eol=crlf\n"}),
	} {
		second := w.commit(next)
		fresh, messy := w.sh(w.checkout(second), list), w.checkout(first)
		w.sh(messy, mess)
		before, err := os.Stat(filepath.Join(messy.root, "work/a/untouched"))
		must(t, err)
		messy.Close()
		reused := w.checkout(second)
		want(t, name, w.sh(reused, list), fresh)
		after, err := os.Stat(filepath.Join(reused.root, "work/a/untouched"))
		must(t, err)
		want(t, name+": an untouched file is not written again", stampOf(before) == stampOf(after), name != "attributes")

		prepared := w.probe(w.prepare(second, ""), list)
		w.prepare(first, mess)
		w.Release(second)
		want(t, name+", after setup", w.probe(w.prepare(second, "true"), list), prepared)
		w.Release()
		w.spares[forEvidence].Store(nil)
	}
}
