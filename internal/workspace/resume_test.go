package workspace

import (
	"strings"
	"testing"
)

func TestResume(t *testing.T) {
	t.Parallel()
	w := newWorld(t, installed)
	base := crlfFiles.with(files{"a": "one\n", "b": "one\n", "gone": "one\n", "other.txt": "a\r\n"})
	parent := w.commit(base)
	work := base.with(files{"a": "mine\n", "new": program + "mine\n", "stored.txt": "mine\n"}, "gone")
	checkpoint := w.commit(work, parent)
	resume := func(head string, wantClash bool) (*Workspace, string) {
		t.Helper()
		space := w.checkout(head)
		clashed, err := w.Resume(t.Context(), space, checkpoint)
		must(t, err)
		want(t, "clashed", clashed, wantClash)
		frozen, err := w.Freeze(t.Context(), space, head)
		must(t, err)
		return space, frozen.Tree
	}

	_, tree := resume(parent, false)
	w.wantTree(tree, work)

	_, tree = resume(w.commit(base.with(files{"b": "theirs\n"}), parent), false)
	w.wantTree(tree, work.with(files{"b": "theirs\n"}))

	space, _ := resume(w.commit(base.with(files{"a": "theirs\n"}), parent), true)
	want(t, "the files", w.sh(space, "cut -c 1-7 a new"), "<<<<<<<\ntheirs\n=======\nmine\n>>>>>>>\nmine")

	if _, err := w.Resume(t.Context(), w.checkout(parent), strings.Repeat("12", 20)); err == nil {
		t.Error("a checkpoint that does not exist gave no error")
	}
}

func TestResumeKeepsAMovedIgnoredFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t, installed)
	parent, work := w.commit(forced), forced.with(files{"core/dep.jar": "jar"}, "app/lib/dep.jar")
	space := w.checkout(parent)
	_, err := w.Resume(t.Context(), space, w.commit(work, parent))
	must(t, err)
	frozen, err := w.Freeze(t.Context(), space, parent)
	must(t, err)
	w.wantTree(frozen.Tree, work)
}
