package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// RemoveAll is os.RemoveAll for trees with read-only folders, such as Go's module cache. It follows no link in them.
func RemoveAll(path string) error {
	parent, err := os.OpenRoot(filepath.Dir(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer parent.Close()
	return removeIn(parent, filepath.Base(path))
}

func removeIn(parent *os.Root, name string) error {
	if parent.RemoveAll(name) == nil {
		return nil
	}
	unlock(parent, name)
	return parent.RemoveAll(name)
}

// unlock gives the owner every permission on a folder and on the folders in it, as far as it can.
func unlock(parent *os.Root, name string) {
	if info, err := parent.Lstat(name); err != nil || !info.IsDir() || parent.Chmod(name, 0o700) != nil {
		return
	}
	folder, names, err := openFolder(parent, name)
	if err != nil {
		return
	}
	defer folder.Close()
	for _, name := range names {
		unlock(folder, name)
	}
}

// openFolder opens a folder in parent, and lists it.
func openFolder(parent *os.Root, name string) (*os.Root, []string, error) {
	folder, err := parent.OpenRoot(name)
	if err != nil {
		return nil, nil, err
	}
	var names []string
	list, err := folder.Open(".")
	if err == nil {
		defer list.Close()
		names, err = list.Readdirnames(0)
	}
	if err != nil {
		return nil, nil, errors.Join(err, folder.Close())
	}
	return folder, names, nil
}
