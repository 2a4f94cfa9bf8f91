package probe

import (
	"maps"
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

// An outline holds the simple commands of some scripts, under the word that calls them:
// a function's name, a helper's path, or "" for the probe itself.
type outline map[string][][]string

// inspectsOnly reports whether the probe, with the functions and helpers that it calls, runs nothing but programs that look at files.
func (p *Probe) inspectsOnly() bool {
	o := outline{}
	o.add("", p.Script)
	for name, content := range p.Helpers {
		if p.UsesHelpers() {
			o.add("$"+helpersVariable+"/"+name, content)
		}
	}
	return o.onlyInspects("")
}

func inspectsOnly(script string) bool { return (&Probe{Script: script}).inspectsOnly() }

// UsesHelpers reports whether the probe depends on its goal's shared files.
func (p *Probe) UsesHelpers() bool { return strings.Contains(p.Script, helpersVariable) }

var testRunner = regexp.MustCompile(`(?i)test|spec|check|jest|mocha|bats|prove|tox`)

// runsTests guesses whether the probe runs the repository's own tests. A wrong yes costs only one more control.
func (p *Probe) runsTests() bool {
	o := outline{}
	for _, script := range p.sources() {
		o.add("", script)
	}
	return slices.ContainsFunc(slices.Concat(slices.Collect(maps.Values(o))...), func(words []string) bool {
		return !(outline{}).inspects(words) && testRunner.MatchString(strings.Join(words, " "))
	})
}

// add takes in a script. One that cannot be read as shell gets the benefit of the doubt, as the call of
// an unknown program: the other controls still apply.
func (o outline) add(name, script string) {
	command := unwrap(workspace.Interpreter(script))
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	switch {
	case len(command) == 0 || !slices.Contains(shells, path.Base(command[0])):
		o[name] = append(o[name], append(command, script))
	case err != nil:
		o[name] = append(o[name], []string{"$_", script})
	default:
		o.walk(name, file)
	}
}

func (o outline) walk(name string, root syntax.Node) {
	o[name] = append(o[name], nil) // It is known even if it calls nothing.
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.FuncDecl:
			if n.Name != nil {
				o.walk(n.Name.Value, n.Body)
				return false
			}
		case *syntax.CallExpr:
			words := make([]string, len(n.Args))
			for i, arg := range n.Args {
				words[i] = literal(arg.Parts)
			}
			o[name] = append(o[name], words)
		}
		return true
	})
}

// onlyInspects reports whether all that a name calls only inspects. It empties the name, so that a recursion ends.
func (o outline) onlyInspects(name string) bool {
	calls := o[name]
	o[name] = [][]string{}
	return !slices.ContainsFunc(calls, func(words []string) bool { return !o.inspects(words) })
}

// inspects reports whether one simple command only inspects.
func (o outline) inspects(words []string) bool {
	words = unwrap(words)
	if len(words) == 0 {
		return true
	}
	name := systemName(words[0])
	if i := slices.IndexFunc(words, func(w string) bool { return w == "-exec" || w == "-execdir" }); name == "find" && i >= 0 {
		return o.inspects(words[i+1:])
	}
	switch {
	case name != "" && o[name] != nil:
		return o.onlyInspects(name)
	case (name == "." || name == "source" || slices.Contains(shells, name)) && len(words) > 1 && isHelper(words[1]) && o[words[1]] != nil:
		return o.onlyInspects(words[1])
	case name == "eval":
		return inspectsOnly(strings.Join(words[1:], " "))
	case slices.Contains(shells, name):
		i := slices.IndexFunc(words, func(w string) bool { return strings.HasPrefix(w, "-") && strings.HasSuffix(w, "c") })
		return i > 0 && i+1 < len(words) && inspectsOnly(words[i+1])
	case (name == "awk" || name == "gawk" || name == "sed" || name == "jq") && slices.Contains(words, "-f"):
		return false // The product may be written in that language.
	}
	return slices.Contains(inspectors, name)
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
