package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

var isolating = []string{overlays, replicas}

// fillAll is a setup script that leaves the same files in workspace, home and cache.
const fillAll = `for d in . "$HOME" "$GOCACHE"; do mkdir -p "$d/made"; (cd "$d/made"
	mkdir folder tree sealed; for f in edit same remove mode folder/a tree/a sealed/a; do echo old >$f; done
	ln -s edit link; chmod 555 sealed; chmod 777 mode; touch -d 2001-01-01 same
) done
`

const describeAll = `for d in . "$HOME" "$GOCACHE"; do (cd "$d"
	find . -name .git -prune -o -type f -printf '%p %m %T@ ' -exec cat {} \; -o -name sealed -o -printf '%p %y %m %l\n' | sort
) done`

const spoilAll = `for d in . "$HOME" "$GOCACHE"; do (cd "$d/made"
	echo more >>edit; echo new >same; touch -d 2001-01-01 same; rm remove; chmod 0 mode; ln -sfn same link; chmod 3700 .
	rm -r folder; echo file >folder; mv tree moved; mkdir -p ../added/deep; mkfifo pipe; : >../added/deep/a; chmod 0 ../added/deep ../added
	chmod 755 sealed; echo new >sealed/a
) done`

func TestCopiesArePristine(t *testing.T) {
	inEach(t, isolating, func(t *testing.T, w *world) {
		p := w.prepare(w.commit(plainFiles), fillAll+"{ "+describeAll+"; } >/tmp/state; cat /tmp/state")
		asSetUp := strings.TrimSpace(p.Setup.Output)
		want(t, "files described", strings.Count(asSetUp, " old"), 21)
		want(t, "the first copy", w.probe(p, describeAll), asSetUp)
		w.probe(p, spoilAll+"; rm -rf .git")
		want(t, "a copy after a probe", w.probe(p, describeAll), asSetUp)
		want(t, "its history", w.probe(p, "git log --format=%s"), "Snapshot")

		other := w.prepare(w.commit(files{"a": "other"}), "")
		want(t, "a copy of another commit", w.probe(other, "ls . ~ | grep -v : | xargs; cat a"), "a\nother")
		want(t, "and of the first again", w.probe(p, describeAll), asSetUp)
	})
}

func TestCopiesWithoutASandboxArePristine(t *testing.T) {
	inEach(t, []string{none}, func(t *testing.T, w *world) {
		p := w.prepare(w.commit(plainFiles), "echo set >~/up")
		w.probe(p, "echo spoilt | tee a ~/up")
		want(t, "files", w.probe(p, "cat a ~/up"), "oneset")
	})
}

func TestCopiesSideBySideAreApart(t *testing.T) {
	inEach(t, isolating, func(t *testing.T, w *world) {
		p := w.prepare(w.commit(plainFiles), "")
		spaces, errs := make([]*Workspace, 3), make([]error, 3)
		var copying sync.WaitGroup
		for i := range spaces {
			copying.Go(func() { spaces[i], errs[i] = w.LastingCopy(p) })
		}
		copying.Wait()
		const places = `a ~/a "$GOCACHE"`
		for i := range spaces {
			w.sh(w.open(spaces[i], errs[i]), fmt.Sprintf("printf %d | tee -a %s", i, places))
		}
		for i, space := range spaces {
			want(t, "what a role wrote earlier", w.sh(space, "cat "+places), fmt.Sprintf("one%[1]d%[1]d%[1]d", i))
		}
	})
}

func TestOnlyARepositorysOwnSetupFillsItsCache(t *testing.T) {
	inEach(t, isolating, func(t *testing.T, w *world) {
		const poison, look = `echo poison | tee "$GOMODCACHE/module" "$GOMODCACHE/new"`, `cat "$GOMODCACHE"/*`
		commit := w.commit(plainFiles)
		p := w.prepare(commit, `mkdir "$GOMODCACHE"; echo sound >"$GOMODCACHE/module"`)
		w.sh(w.checkout(commit), poison)
		w.sh(w.open(w.LastingCopy(p)), poison)
		w.probe(p, poison)

		neighbour := &world{&Manager{Repo: w.Repo, Box: w.Box, Gateway: w.Gateway, Dir: w.Dir, Cache: w.Cache + "-other", SetupTimeout: w.SetupTimeout}, t}
		neighbour.prepare(commit, `mkdir "$GOMODCACHE"; `+poison+"; ! echo poison >"+w.Cache+"/go-mod/module")

		want(t, "a probe finds", w.probe(p, look), "sound")
		want(t, "a role finds", w.sh(w.checkout(commit), look), "sound")
		want(t, "the next setup finds", w.prepare(commit, look).Setup.Output, "sound\n")
	})
}

func TestLinksLeadPawlNowhere(t *testing.T) {
	inEach(t, isolating, func(t *testing.T, w *world) {
		outside := t.TempDir()
		canary := write(t, filepath.Join(outside, "b"), "canary", 0o400)
		must(t, os.Chmod(outside, 0o500))
		t.Cleanup(func() { _ = os.Chmod(outside, 0o700) })
		before, err := stampTree(outside, func(string) bool { return true })
		must(t, err)
		links := fmt.Sprintf(`for d in . ~ "$GOCACHE"; do mkdir -p "$d/locked"; ln -sfn %[1]s "$d/folder"; ln -sfn %[1]s "$d/locked/folder"; ln -sfn %[2]s "$d/file"; done
`, outside, canary)
		swap := fmt.Sprintf("rm -rf dir a .git; ln -s %[1]s dir; ln -s %[2]s a; ln -s %[1]s .git; ln -s ../../../../../../../..%[2]s up; chmod 500 locked", outside, canary)

		commit := w.commit(plainFiles.with(files{"committed": link + outside}))
		p := w.prepare(commit, links)
		role := w.open(w.LastingCopy(p))
		w.sh(role, swap)
		for _, name := range []string{"file", "folder/b", "a", "dir/b", "up", "committed/b", canary, "../../../../../../../.." + canary} {
			if data, _ := role.Read(name, 100); string(data) == "canary" {
				t.Errorf("Read(%q) left the workspace", name)
			}
		}
		role.Close()
		want(t, "the next copy", w.probe(p, "cat a dir/b; ! cat file folder/b 2>/dev/null"), "onetwo")

		developer := w.checkout(commit)
		w.sh(developer, links+swap)
		frozen, err := w.Freeze(t.Context(), developer, commit)
		must(t, err)
		texts, err := w.Repo.Read(t.Context(), frozen.Tree+":a", frozen.Tree+":dir/b")
		must(t, err)
		want(t, "frozen through links", fmt.Sprintf("%s", texts), "[ ]")
		developer.Close()
		must(t, RemoveAll(w.Dir))
		must(t, RemoveAll(w.Cache))

		after, err := stampTree(outside, func(string) bool { return true })
		must(t, err)
		want(t, "the folder outside", fmt.Sprint(after), fmt.Sprint(before))
	})
}

func TestReadTakesRegularFiles(t *testing.T) {
	inEach(t, []string{overlays, replicas, none}, func(t *testing.T, w *world) {
		space := w.open(w.LastingCopy(w.prepare(w.commit(plainFiles), "")))
		w.sh(space, "printf new >a; rm run; mkfifo pipe; head -c 2000 /dev/zero >large")
		for name, text := range map[string]string{"a": "new", "dir/b": "two", space.Place.Dir + "/a": "new"} {
			data, err := space.Read(name, 1024)
			want(t, name, fmt.Sprint(string(data), err), text+"<nil>")
		}
		for _, name := range []string{"run", "pipe", "large", "dir", "missing"} {
			if data, err := space.Read(name, 1024); err == nil {
				t.Errorf("Read(%q) gave %q", name, data)
			}
		}
	})
}

func TestReplicaCopiesOnlyWhatChanged(t *testing.T) {
	inEach(t, []string{replicas}, func(t *testing.T, w *world) {
		p := w.prepare(w.commit(plainFiles), "mkdir locked; : >locked/a; : >unreadable; chmod 0 locked unreadable; mkfifo pipe")
		const identify = "stat -c '%i %z' dir/b"
		first := w.probe(p, identify+"; echo >a")
		want(t, "an untouched file", w.probe(p, identify), first)
	})
}
