package intake

import (
	"reflect"
	"strings"
	"testing"
)

// FuzzParseComment holds that a command needs its word, reads the same from any keyboard, and is none once it is quoted.
func FuzzParseComment(f *testing.F) {
	for _, seed := range []string{"/pawl stop", "Hm.\n/PAWL retire `a`, b", "/pawl\nUse SQLite. <!-- x -->", "```\n/pawl stop", "\u00a0/pawl", "[a]: b\n/pawl"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, comment string) {
		c, ok := ParseComment(comment)
		if ok != (c.Verb != "") || ok && !strings.Contains(strings.ToLower(comment), "/pawl") {
			t.Errorf("%q gives %+v, %t", comment, c, ok)
		}
		if strings.Contains(comment, "\r") {
			return
		}
		if windows, _ := ParseComment(strings.ReplaceAll(comment, "\n", "\r\n")); !reflect.DeepEqual(windows, c) {
			t.Errorf("%q gives %+v, but with CRLF %+v", comment, c, windows)
		}
		if _, ok := ParseComment("> " + strings.ReplaceAll(comment, "\n", "\n> ")); ok {
			t.Errorf("%q is obeyed when it is quoted", comment)
		}
	})
}
