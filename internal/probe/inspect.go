package probe

import (
	"path"
	"regexp"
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

// inspectsOnly reports whether the probe, with the helpers that it may call, runs nothing but programs that look at files.
func (p *Probe) inspectsOnly() bool {
	return !slices.ContainsFunc(p.sources(), func(script string) bool { return !inspectsOnly(script, p.functions()...) })
}

// UsesHelpers reports whether the probe depends on its goal's shared files.
func (p *Probe) UsesHelpers() bool { return strings.Contains(p.Script, helpersVariable) }

func (p *Probe) functions() (names []string) {
	for _, script := range p.sources() {
		_, defined, _ := commands(script)
		names = append(names, defined...)
	}
	return names
}

var testRunner = regexp.MustCompile(`(?i)test|spec|check|jest|mocha|bats|prove|tox`)

// runsTests guesses whether the probe runs the repository's own tests. A wrong yes costs only one more control.
func (p *Probe) runsTests() bool {
	return slices.ContainsFunc(p.sources(), func(script string) bool {
		calls, _, ok := commands(script)
		return !ok && testRunner.MatchString(script) || slices.ContainsFunc(calls, func(words []string) bool {
			return !inspects(words, nil) && testRunner.MatchString(strings.Join(words, " "))
		})
	})
}

// inspectsOnly gives the benefit of the doubt to a script that it cannot read: the other controls still apply.
func inspectsOnly(script string, functions ...string) bool {
	calls, defined, ok := commands(script)
	return ok && !slices.ContainsFunc(calls, func(words []string) bool { return !inspects(words, append(defined, functions...)) })
}

// commands returns the simple commands of a shell script, and the functions that it defines.
func commands(script string) (calls [][]string, functions []string, ok bool) {
	if command := unwrap(workspace.Interpreter(script)); len(command) == 0 || !slices.Contains(shells, path.Base(command[0])) {
		return nil, nil, inspects(command, nil)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, nil, false
	}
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
	return calls, functions, true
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
	case isHelper(name), (name == "." || name == "source" || slices.Contains(shells, name)) && len(words) > 1 && isHelper(words[1]):
		return true // The helpers are read too.
	case name == "eval":
		return inspectsOnly(strings.Join(words[1:], " "))
	case slices.Contains(shells, name):
		i := slices.IndexFunc(words, func(w string) bool { return strings.HasPrefix(w, "-") && strings.HasSuffix(w, "c") })
		return i > 0 && i+1 < len(words) && inspectsOnly(words[i+1])
	case (name == "awk" || name == "gawk" || name == "sed" || name == "jq") && slices.Contains(words, "-f"):
		return false // The product may be written in that language.
	}
	return slices.Contains(inspectors, name) || slices.Contains(functions, name)
}

func isHelper(word string) bool { return strings.HasPrefix(word, "$"+helpersVariable+"/") }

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

// literal returns a word's text, with a "$" for each part that is known only when the script runs.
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
		case *syntax.ParamExp:
			if text.WriteString("$"); p.Param != nil {
				text.WriteString(p.Param.Value)
			}
		default:
			text.WriteString("$_")
		}
	}
	return text.String()
}
