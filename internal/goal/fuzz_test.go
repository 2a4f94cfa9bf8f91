package goal

import (
	"reflect"
	"strings"
	"testing"
)

// FuzzParseCommand holds that any text is some command, that nothing is made up, and that outer spaces do not count.
func FuzzParseCommand(f *testing.F) {
	for _, seed := range []string{"", "Stop, please.", "retire `a`, 1/b", "stop using jQuery", "\nUse\u00a0it", "accept\nthanks"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c := ParseCommand(text)
		if c.Verb == "" || c.Verb == Guide && c.Text == "" || !reflect.DeepEqual(c, ParseCommand(" \n"+text+" \n")) {
			t.Errorf("%q gives %+v", text, c)
		}
		for _, part := range append(c.Claims, c.Text) {
			if !strings.Contains(text, part) {
				t.Errorf("%q gives %q", text, part)
			}
		}
	})
}
