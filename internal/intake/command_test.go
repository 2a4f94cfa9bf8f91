package intake

import (
	"reflect"
	"testing"

	"github.com/pawl/pawl/internal/goal"
)

func TestCommandsAsPeopleTypeThem(t *testing.T) {
	resume := goal.Command{Verb: goal.Continue}
	for comment, want := range map[string]goal.Command{
		"/pawl continue":                          resume,
		"     /PAWL \u00a0 Continue. \r\n":        resume,
		"I raised the limit.\r\n/pawl continue":   resume,
		"/pawl continue\n\nThanks!":               {Verb: goal.Continue, Text: "Thanks!"},
		"/pawl Stop, this is wrong":               {Verb: goal.Stop},
		"/pawl stop .env files leaking":           {Verb: goal.Guide, Text: "stop .env files leaking"},
		"/pawl stop please":                       {Verb: goal.Stop},
		"/pawl retire `adds-item`, 12/Lists":      {Verb: goal.Retire, Claims: []string{"adds-item", "12/Lists"}},
		"/pawl":                                   {Verb: goal.Help},
		"/pawl contnue":                           {Verb: goal.Help},
		"/pawl stop using jQuery":                 {Verb: goal.Guide, Text: "stop using jQuery"},
		"/pawl\r\nUse SQLite.\r\n\r\n- Not MySQL": {Verb: goal.Guide, Text: "Use SQLite.\n\n- Not MySQL"},
		"/pawl Use SQLite. <!-- and more -->":     {Verb: goal.Guide, Text: "Use SQLite."},

		"> /pawl continue":           {},
		"> Comment\n/pawl continue":  {},
		"```\n/pawl continue\n```":   {},
		"`/pawl continue`":           {},
		"Do not type /pawl continue": {},
		"<!--\n/pawl continue\n-->":  {},
		"/pawlish continue":          {},
	} {
		if got, _ := ParseComment(comment); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, want %+v", comment, got, want)
		}
	}
}
