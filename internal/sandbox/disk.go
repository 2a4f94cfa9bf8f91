package sandbox

import (
	"bufio"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
)

// A disk reads the host's files by absolute path. What cannot be read counts as absent.
type disk struct{ root fs.FS }

func fsName(path string) string { return filepath.Join(".", filepath.Clean(path)) }

// maxLinks is how many symbolic links Linux follows in one path.
const maxLinks = 40

// resolve returns the real path of a file, and the target of each symbolic link on the way there.
// The path is "" if there is no such file.
func (d disk) resolve(path string) (resolved string, links map[string]string) {
	if !filepath.IsAbs(path) {
		return "", nil
	}
	resolved, links = "/", map[string]string{}
	for rest, followed := strings.Split(path, "/"), 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		info, err := fs.Lstat(d.root, fsName(next))
		if err != nil {
			return "", nil
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		target := d.readLink(next)
		if followed++; followed > maxLinks || target == "" {
			return "", nil
		}
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		links[next], rest = target, append(strings.Split(target, "/"), rest...)
	}
	return resolved, links
}

// readLink returns the target of a symbolic link, or "" for any other file.
func (d disk) readLink(path string) string {
	target, _ := fs.ReadLink(d.root, fsName(path))
	return target
}

func (d disk) list(dir string) []fs.DirEntry {
	if dir == "" {
		return nil
	}
	entries, _ := fs.ReadDir(d.root, fsName(dir))
	return entries
}

// glob returns the files in dir that match one of the space-separated patterns.
func (d disk) glob(dir, patterns string) (paths []string) {
	sub, err := fs.Sub(d.root, fsName(dir))
	if err != nil || !filepath.IsAbs(dir) {
		return nil
	}
	for pattern := range strings.FieldsSeq(patterns) {
		matches, _ := fs.Glob(sub, pattern)
		for _, match := range matches {
			paths = append(paths, filepath.Join(dir, match))
		}
	}
	return paths
}

// mode returns the mode of the file that a path leads to, or 0.
func (d disk) mode(path string) fs.FileMode {
	resolved, _ := d.resolve(path)
	if info, err := fs.Lstat(d.root, fsName(resolved)); err == nil && resolved != "" {
		return info.Mode()
	}
	return 0
}

func (d disk) isFolder(path string) bool { return d.mode(path).IsDir() }

func (d disk) isProgram(path string) bool {
	mode := d.mode(path)
	return mode.IsRegular() && mode&0o111 != 0
}

// lookPath returns the file that a shell would run for name, or "". Relative paths are never used.
func (d disk) lookPath(path, name string) string {
	dirs := filepath.SplitList(path)
	if strings.ContainsRune(name, '/') {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		if file := filepath.Join(dir, name); d.isProgram(file) {
			return file
		}
	}
	return ""
}

// interpreter returns the program that a script's #! line names, or "".
func (d disk) interpreter(script string) string {
	file, err := d.root.Open(fsName(script))
	if err != nil {
		return ""
	}
	defer file.Close()
	first, _ := bufio.NewReader(io.LimitReader(file, 256)).ReadString('\n')
	if line, ok := strings.CutPrefix(first, "#!"); ok {
		for word := range strings.FieldsSeq(line) {
			return word
		}
	}
	return ""
}

// within reports whether path is dir or lies in it. Both are clean.
func within(path, dir string) bool {
	return path == dir || dir != "" && strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}
