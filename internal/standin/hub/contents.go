package hub

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl/pawl/internal/git"
)

// GitHub sends no content for a larger file, and no more of a longer listing.
const (
	maxInlineBytes = 1 << 20
	maxListing     = 1000
)

type entryJSON struct {
	Type string `json:"type"`
	Name string `json:"name"`
	Path string `json:"path"`
	SHA  string `json:"sha"`
	Size int    `json:"size"`
}

type fileJSON struct {
	entryJSON
	Encoding string `json:"encoding"`
	Content  string `json:"content"`
}

func getContents(c *call) (*reply, error) {
	if len(c.repo.branches) == 0 {
		return nil, refuse(http.StatusNotFound, "This repository is empty.")
	}
	commit, err := c.repo.commit(cmp.Or(c.query.Get("ref"), defaultBranch), http.StatusNotFound)
	if err != nil {
		return nil, err
	}
	name := strings.TrimPrefix(path.Clean("/"+c.arg), "/")
	if name != "" {
		found, err := c.repo.entries(commit, name)
		switch {
		case err != nil:
			return nil, err
		case len(found) == 0:
			return nil, errNotFound
		case found[0].Type != "dir":
			return c.repo.answerFile(commit, found[0])
		}
	}
	listing, err := c.repo.entries(commit, path.Clean(name)+"/")
	if err != nil {
		return nil, err
	}
	return answer(http.StatusOK, listing[:min(len(listing), maxListing)])
}

// entries describes the one thing at name or, if name ends in a slash, what is in that folder.
func (r *Repo) entries(commit, name string) ([]entryJSON, error) {
	out, err := r.git.Run(context.Background(), git.Call{Args: []string{"--literal-pathspecs", "ls-tree", "-z", "--long", commit, "--", name}})
	kinds := map[string]string{"040000": "dir", "120000": "symlink", "160000": "submodule"}
	return each(strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), func(line string) entryJSON {
		about, name, _ := strings.Cut(line, "\t")
		f := strings.Fields(about)
		size, _ := strconv.Atoi(f[3]) // A folder has "-".
		return entryJSON{Type: cmp.Or(kinds[f[0]], "file"), Name: path.Base(name), Path: name, SHA: f[2], Size: size}
	}), err
}

// answerFile follows a symbolic link to a file in the same tree. Other links, and submodules, come without content.
func (r *Repo) answerFile(commit string, e entryJSON) (*reply, error) {
	if e.Type == "submodule" {
		return answer(http.StatusOK, e)
	}
	read, err := r.git.Read(context.Background(), commit+":"+e.Path)
	if err != nil {
		return nil, err
	}
	if read[0] == nil {
		return answer(http.StatusOK, e)
	}
	e.Type, e.Size = "file", len(read[0])
	if e.Size > maxInlineBytes {
		return answer(http.StatusOK, fileJSON{entryJSON: e, Encoding: "none"})
	}
	var lines strings.Builder
	for chunk := range slices.Chunk(read[0], 45) { // GitHub breaks the text every 60 characters.
		lines.WriteString(base64.StdEncoding.EncodeToString(chunk) + "\n")
	}
	return answer(http.StatusOK, fileJSON{entryJSON: e, Encoding: "base64", Content: lines.String()})
}
