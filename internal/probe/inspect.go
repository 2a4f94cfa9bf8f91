package probe

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/pawl/pawl/internal/workspace"
)

// inspectors look at files, move them about or steer the shell. None of them runs the product.
var inspectors = strings.Fields(`
	grep egrep fgrep rg ag cat tac nl head tail less more wc ls stat file find tree du diff cmp comm sed awk gawk cut paste tr
	sort uniq rev fold column strings od xxd hexdump base64 md5sum sha1sum sha256sum sha512sum cksum jq yq xmllint git
	basename dirname readlink realpath pwd which type test [ true false : echo printf exit return set unset shift cd pushd popd
	read trap wait sleep date seq expr let break continue umask shopt tee cp mv rm ln mkdir rmdir touch chmod mktemp id uname printenv`)

// wrappers run the command that follows their own options.
var wrappers = strings.Fields("env command builtin exec time timeout nice nohup stdbuf xargs busybox")

var shells = strings.Fields("sh bash dash ash ksh zsh")

// InspectsOnly reports whether a shell script runs nothing but programs that look at files.
// It gives the benefit of the doubt to what it cannot read: the other controls still apply.
func InspectsOnly(script string) bool {
	if command := unwrap(workspace.Interpreter(script)); len(command) == 0 || !slices.Contains(shells, path.Base(command[0])) {
		return inspects(command, nil)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return false
	}
	var functions []string
	var calls [][]string
	for node := range syntax.Preorder(file) {
		switch n := node.(type) {
		case *syntax.FuncDecl:
			if n.Name != nil {
				functions = append(functions, n.Name.Value)
			}
		case *syntax.CallExpr:
			words := make([]string, len(n.Args))
			for i, arg := range n.Args {
				words[i] = literal(arg.Parts)
			}
			calls = append(calls, words)
		}
	}
	return !slices.ContainsFunc(calls, func(words []string) bool { return !inspects(words, functions) })
}

// inspects reports whether one simple command only inspects.
func inspects(words, functions []string) bool {
	words = unwrap(words)
	if len(words) == 0 {
		return true
	}
	name := systemName(words[0])
	if i := slices.IndexFunc(words, func(w string) bool { return w == "-exec" || w == "-execdir" }); name == "find" && i >= 0 {
		return inspects(words[i+1:], nil)
	}
	switch {
	case name == "eval":
		return InspectsOnly(strings.Join(words[1:], " "))
	case slices.Contains(shells, name):
		i := slices.IndexFunc(words, func(w string) bool { return strings.HasPrefix(w, "-") && strings.HasSuffix(w, "c") })
		return i > 0 && i+1 < len(words) && InspectsOnly(words[i+1])
	case (name == "awk" || name == "gawk" || name == "sed" || name == "jq") && slices.Contains(words, "-f"):
		return false // The product may be written in that language.
	}
	return slices.Contains(inspectors, name) || slices.Contains(functions, name)
}

// unwrap strips commands such as "env A=1" and "timeout 5" from the front of words.
func unwrap(words []string) []string {
	for len(words) > 0 && slices.Contains(wrappers, systemName(words[0])) {
		if words[0] == "command" && len(words) > 1 && strings.EqualFold(words[1], "-v") {
			return nil
		}
		words = words[1:]
		for len(words) > 0 && (words[0] == "" || strings.ContainsAny(words[0][:1], "-{0123456789") || strings.Contains(words[0], "=")) {
			words = words[1:]
		}
	}
	return words
}

// systemName strips a system folder from a program's path. Any other path may be the product, whatever its name.
func systemName(word string) string {
	if dir, name := path.Split(word); dir == "/bin/" || dir == "/usr/bin/" {
		return name
	}
	return word
}

// literal returns a word's text, with "$_" for each part that is known only when the script runs.
func literal(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text.WriteString(strings.TrimPrefix(p.Value, `\`))
		case *syntax.SglQuoted:
			text.WriteString(p.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(p.Parts))
		default:
			text.WriteString("$_")
		}
	}
	return text.String()
}
