package eval

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/prompts"
)

func digest(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))[:16]
}

// digestFolder identifies the files of a folder, which may be missing.
func digestFolder(dir string) (string, error) {
	if !exists(dir) {
		return "", nil
	}
	return digestFiles(os.DirFS(dir))
}

func digestFiles(files fs.FS) (string, error) {
	var all strings.Builder
	err := fs.WalkDir(files, ".", func(path string, e fs.DirEntry, err error) error {
		var content []byte
		switch {
		case err != nil:
			return err
		case e.Name() == ".git" && path != ".git":
			return fmt.Errorf("%s belongs to a repository within the starting files, whose own files git would leave out; remove it", path)
		case e.Name() == ".git" && e.IsDir():
			return fs.SkipDir
		case e.Type().IsRegular():
			content, err = fs.ReadFile(files, path)
		case e.Type()&fs.ModeSymlink != 0:
			var target string
			target, err = fs.ReadLink(files, path)
			content = []byte(target)
		}
		all.WriteString(digest(path, string(content)))
		return err
	})
	return digest(all.String()), err
}

// conditions identifies all that shapes a run, so that results of different conditions are never mixed.
func conditions(c config.Config, more ...string) (string, error) {
	settings, err := json.Marshal(c)
	if err != nil {
		return "", err
	}
	wording, err := digestFiles(prompts.Files)
	return digest(append(more, string(settings), wording)...), err
}
