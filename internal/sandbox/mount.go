package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Where a command's workspace and home belong. Toolchains show at the host's own paths, so a mount
// outside /pawl, such as /work or /home/pawl, may cover one.
const (
	Work = "/pawl/work"
	Home = "/pawl/home"
)

// Access is what a program may do with a mount.
type Access int

// The kinds of access.
const (
	ReadOnly Access = iota
	Writable
	Overlay // writes succeed, but never reach Host. Only where [Box.Overlays] says so

	link // a symbolic link to Host
	emptyFolder
	emptyFile
)

// A Mount shows a file or folder of the host's at another path.
type Mount struct {
	Host, Guest string
	Access      Access
	Changes     string // for an overlay: a folder that keeps what is written, in place of memory that does not
}

// Written returns the folder in which an overlay's changed files can be found.
func (m Mount) Written() string { return filepath.Join(m.Changes, "files") }

func (m Mount) scratch() string { return filepath.Join(m.Changes, "scratch") }

func (m Mount) hides() bool { return m.Access == emptyFolder || m.Access == emptyFile }

// arguments returns bubblewrap's words for the mount.
func (m Mount) arguments() []string {
	switch {
	case m.Access == ReadOnly:
		return []string{"--ro-bind", m.Host, m.Guest}
	case m.Access == Writable:
		return []string{"--bind", m.Host, m.Guest}
	case m.Access == link:
		return []string{"--symlink", m.Host, m.Guest}
	case m.Access == emptyFolder:
		return []string{"--tmpfs", m.Guest}
	case m.Access == emptyFile:
		return []string{"--dev-bind", os.DevNull, m.Guest}
	case m.Changes == "":
		return []string{"--overlay-src", m.Host, "--tmp-overlay", m.Guest}
	}
	return []string{"--overlay-src", m.Host, "--overlay", m.Written(), m.scratch(), m.Guest}
}

// prepare makes the folders that the mount needs, and checks its mount point against the mounts before it.
// Before 0.12, bubblewrap makes a mount point through a symbolic link, even one that leads out of the sandbox.
func (m Mount) prepare(before []Mount) error {
	for _, outer := range before {
		rest, inside := strings.CutPrefix(m.Guest, outer.Guest+"/")
		if inside && (crossesLink(outer.Host, rest) || outer.Changes != "" && crossesLink(outer.Written(), rest)) {
			return fmt.Errorf("the sandbox cannot mount %s, since a symbolic link is in the way; remove the link", m.Guest)
		}
	}
	if m.Changes == "" {
		return nil
	}
	return errors.Join(os.MkdirAll(m.Written(), 0o755), os.MkdirAll(m.scratch(), 0o755))
}

// crossesLink reports whether the relative path in dir is a symbolic link or lies behind one.
func crossesLink(dir, path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		dir = filepath.Join(dir, name)
		if _, err := os.Readlink(dir); err == nil {
			return true
		}
	}
	return false
}
