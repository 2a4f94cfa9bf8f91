package demo

import (
	_ "embed"
	"fmt"
	"io"
	"os"
	"path"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/pawl/pawl/internal/environ"
)

//go:embed story.txtar
var story []byte

// scene returns the files of the story that lie in a folder.
func scene(folder string) map[string][]byte {
	files := map[string][]byte{}
	for _, file := range txtar.Parse(story).Files {
		if path.Dir(file.Name) == folder {
			files[path.Base(file.Name)] = file.Data
		}
	}
	return files
}

// Agent plays one call of a role from the story, as a program for harness: command. It does not read its prompt.
func Agent(env environ.Vars, out io.Writer) error {
	call := path.Join(env["PAWL_ROLE"], env["PAWL_LOOP"], env["PAWL_ATTEMPT"])
	files := scene(call)
	answer, ok := files["answer.json"]
	if !ok {
		return fmt.Errorf("the demo's story has no answer for %s", call)
	}
	delete(files, "answer.json")
	for name, content := range files {
		if err := os.WriteFile(name, content, 0o755); err != nil {
			return err
		}
	}
	_, err := out.Write(answer)
	return err
}
