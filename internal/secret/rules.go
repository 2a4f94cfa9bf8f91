package secret

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"
	"github.com/zricethezav/gitleaks/v8/report"
)

// minRun is less than the length of any secret that a rule describes.
const minRun = 8

// rules are those of gitleaks, in two sets. Most can match only ASCII text, and so need not see the rest of a binary file.
type rules struct{ ascii, other *detect.Detector }

var loadRules = sync.OnceValues(func() (rules, error) {
	all, err := detect.NewDetectorDefaultConfig()
	if err != nil {
		return rules{}, fmt.Errorf("loading the secret scanner's rules: %w", err)
	}
	delete(all.Config.Rules, "generic-api-key") // It matches any random-looking value near the word "key", as in most test fixtures.
	return rules{ascii: subset(all.Config, true), other: subset(all.Config, false)}, nil
})

func (r rules) find(text string) []report.Finding {
	return append(r.ascii.DetectString(asciiRuns(text)), r.other.DetectString(text)...)
}

func subset(all config.Config, ascii bool) *detect.Detector {
	some := all
	some.Rules, some.Keywords = map[string]config.Rule{}, map[string]struct{}{}
	for id, rule := range all.Rules {
		if rule.Regex == nil { // It goes by a file's name, which is not given.
			continue
		}
		if pattern, err := syntax.Parse(rule.Regex.String(), syntax.Perl); ascii == (err == nil && onlyASCII(pattern)) {
			some.Rules[id] = rule
			for _, word := range rule.Keywords {
				some.Keywords[strings.ToLower(word)] = struct{}{}
			}
		}
	}
	d := detect.NewDetector(some)
	d.IgnoreGitleaksAllow = true // An agent could write the comment that allows its own finding.
	return d
}

func isText(r rune) bool { return ' ' <= r && r <= '~' || '\t' <= r && r <= '\r' }

// onlyASCII reports whether a pattern matches nothing but ASCII text. The long s and the Kelvin sign, which only case folding lets in, do not count.
func onlyASCII(p *syntax.Regexp) bool {
	return p.Op != syntax.OpAnyChar && p.Op != syntax.OpAnyCharNotNL &&
		!slices.ContainsFunc(p.Rune, func(r rune) bool { return !isText(r) && r != '\u017f' && r != '\u212a' }) &&
		!slices.ContainsFunc(p.Sub, func(sub *syntax.Regexp) bool { return !onlyASCII(sub) })
}

// asciiRuns keeps the runs of ASCII text that could hold a secret, with a NUL in place of whatever lies between them.
func asciiRuns(text string) string {
	var kept strings.Builder
	for start, end := 0, 0; start < len(text); start = end + 1 {
		for end = start; end < len(text) && isText(rune(text[end])); {
			end++
		}
		if end-start < minRun {
			continue
		}
		if start > 0 {
			kept.WriteByte(0)
		}
		if kept.WriteString(text[start:end]); end < len(text) {
			kept.WriteByte(0)
		}
	}
	return kept.String()
}
