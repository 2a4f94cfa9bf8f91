package hub

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pawl/pawl/internal/environ"
	"github.com/pawl/pawl/internal/git"
)

const (
	receivePack = "git-receive-pack"
	flushPacket = "0000"
)

var gitPath = regexp.MustCompile(`^/([^/]+/[^/]+)\.git/(info/refs|git-upload-pack|git-receive-pack)$`)

// A backend runs git http-backend.
type backend struct {
	program string
	hooks   string // the folder with workflowHook
	env     environ.Vars
}

// workflowHook refuses a push whose new commits change a workflow. A merge changes only what differs from all of its parents.
const workflowHook = `#!/bin/sh
tips=
while read -r old new ref; do
	case $new in *[!0]*) tips="$tips $new" ;; *) continue ;; esac
	case $STRICT$ref$old in truerefs/heads/*) merged="$merged$(git diff --name-only $old $new -- .github/workflows/ 2>/dev/null)" ;; esac
done
[ -n "$tips" ] || exit 0
{ echo "$merged"; git log --format= --name-only --full-history -c $tips --not --all -- .github/workflows/; } | while read -r path; do
	[ -n "$path" ] || continue
	printf 'refusing to allow a GitHub App to create or update workflow \140%s\140 without \140workflows\140 permission\n' "$path"
	exit 1
done
`

func newBackend(dir string, env environ.Vars) (backend, error) {
	program, err := exec.LookPath("git")
	if err != nil {
		return backend{}, errors.New("git is not on the PATH; install it")
	}
	b := backend{program: program, hooks: filepath.Join(dir, ".hooks")}
	b.env = env.Only("PATH", "TMPDIR", "GIT_EXEC_PATH").With(git.Isolated(), environ.Vars{"GIT_PROJECT_ROOT": dir, "GIT_HTTP_EXPORT_ALL": "1"})
	if err := os.MkdirAll(b.hooks, 0o700); err != nil {
		return b, err
	}
	return b, os.WriteFile(filepath.Join(b.hooks, "pre-receive"), []byte(workflowHook), 0o700)
}

// serveGit keeps the hub locked through a push, so that whatever moves is that pusher's doing. Fetches run side by side.
func (h *Hub) serveGit(req *http.Request, body []byte, push bool) *reply {
	m := gitPath.FindStringSubmatch(req.URL.Path)
	h.mu.Lock()
	r, t, err := h.admit(req, m[1], m[2] == receivePack || req.URL.Query().Get("service") == receivePack)
	strict := err == nil && r.settings.NoWorkflowMerges
	if push {
		defer h.mu.Unlock()
	} else {
		h.mu.Unlock()
	}
	if err != nil {
		return gitRefusal(asRefusal(err))
	}
	out := h.backend.run(req, "/"+r.Name+".git/"+m[2], body, t, strict)
	if !push {
		return out
	}
	explainRefusal(out)
	if err := r.notePushes(t.login); err != nil {
		return gitRefusal(asRefusal(err))
	}
	return out
}

func (h *Hub) admit(req *http.Request, name string, writes bool) (*Repo, *token, error) {
	t, err := h.authenticate(req)
	if _, _, basic := req.BasicAuth(); err != nil || !basic {
		return nil, nil, refuse(http.StatusUnauthorized, "Invalid username or token.")
	}
	r := h.repos[strings.ToLower(name)]
	if r == nil || !t.sees(r) || t.permit(r, contents, read) != nil {
		return nil, nil, refuse(http.StatusNotFound, "Repository not found.")
	}
	if writes && t.permit(r, contents, write) != nil {
		return nil, nil, refuse(http.StatusForbidden, "Permission to %s.git denied to %s.", r.Name, t.login)
	}
	return r, t, r.catchUp()
}

// gitRefusal answers in plain text, which git shows to its user.
func gitRefusal(e *refusal) *reply {
	out := newReply(e.status)
	if e.status == http.StatusUnauthorized {
		out.header.Set("WWW-Authenticate", `Basic realm="GitHub"`)
	}
	http.Error(out, e.Message, e.status)
	return out
}

func (b backend) run(req *http.Request, path string, body []byte, t *token, strict bool) *reply {
	hooks := os.DevNull
	if t.app != nil && t.grants[workflows] < write {
		hooks = b.hooks
	}
	var args []string
	for _, setting := range []string{
		"core.hooksPath=" + hooks, "http.receivePack=true", "http.getAnyFile=false", "receive.autogc=false", "receive.shallowUpdate=true",
		"receive.hideRefs=refs/pull/", "uploadpack.allowAnySHA1InWant=true", "uploadpack.allowFilter=true",
	} {
		args = append(args, "-c", setting)
	}
	req = req.Clone(req.Context())
	req.URL.Path, req.Body, req.ContentLength, req.TransferEncoding = path, io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	req.Header.Del("Content-Encoding")
	handler := cgi.Handler{
		Path: b.program, Args: append(args, "http-backend"), Dir: b.hooks, Env: append(b.env.List(), fmt.Sprint("STRICT=", strict)), Stderr: io.Discard, Logger: log.New(io.Discard, "", 0),
	}
	out := newReply(http.StatusOK)
	handler.ServeHTTP(out, req)
	return out
}

var (
	hookReason  = regexp.MustCompile(`refusing to allow .* permission`)
	declinedRef = regexp.MustCompile(`ng (\S+) pre-receive hook declined`)
)

// explainRefusal gives the hook's words as each ref's own reason, as GitHub does. Git only says that a hook declined.
func explainRefusal(out *reply) {
	reason, declined := hookReason.FindString(out.body.String()), declinedRef.FindAllStringSubmatch(out.body.String(), -1)
	if reason == "" || declined == nil {
		return
	}
	packet := func(text string) string { return fmt.Sprintf("%04x%s", len(text)+4, text) }
	report := packet("unpack ok\n")
	for _, ref := range declined {
		report += packet("ng " + ref[1] + " " + reason + "\n")
	}
	out.body.Reset()
	out.body.WriteString(packet("\x01"+report+flushPacket) + flushPacket) // The report travels on side band 1.
}
