package intake

import (
	"reflect"
	"strings"
	"testing"

	"github.com/pawl/pawl/internal/github"
	"github.com/pawl/pawl/internal/goal"
)

func TestCommandsAsPeopleTypeThem(t *testing.T) {
	stop, resume, help := goal.Command{Verb: goal.Stop}, goal.Command{Verb: goal.Continue}, goal.Command{Verb: goal.Help}
	for comment, want := range map[string]goal.Command{
		"/pawl continue":                                        resume,
		"     /PAWL \u00a0 Continue. \r\n":                      resume,
		"I raised the limit.\r\n/pawl continue":                 resume,
		"/pawl continue, thanks":                                resume,
		"/pawl continue :pray:":                                 resume,
		"/pawl continue\n-- \nAlice":                            resume,
		"/pawl continue\n\nSent from my phone":                  resume,
		"On Monday, Bob wrote:\n> Well?\n\n/pawl continue":      resume,
		"/pawl continue\n\nThanks!":                             {Verb: goal.Continue, Text: "Thanks!"},
		"/pawl stop please":                                     stop,
		"/pawl please stop":                                     stop,
		"/pawl: stop":                                           stop,
		"/pawl stop for now":                                    stop,
		"/pawl stop it":                                         stop,
		"/pawl stop working on this":                            stop,
		"/pawl stop 🛑":                                          stop,
		"/pawl stop。":                                           stop,
		"/pawl stop\n---":                                       stop,
		"/pawl verify again":                                    {Verb: goal.Verify},
		"/pawl retire `adds-item`, 12/Lists":                    {Verb: goal.Retire, Claims: []string{"adds-item", "12/Lists"}},
		"/pawl accept run, thanks 🙏":                            {Verb: goal.Accept, Claims: []string{"run"}},
		"/pawl":                                                 help,
		"/pawl contnue":                                         help,
		"/pawl cancel this":                                     help,
		"/pawl guide":                                           help,
		"/pawl guide stop using jQuery":                         {Verb: goal.Guide, Text: "stop using jQuery"},
		"/pawl\r\nUse SQLite.\r\n\r\n- Not MySQL":               {Verb: goal.Guide, Text: "Use SQLite.\n\n- Not MySQL"},
		"/pawl Use SQLite. <!-- and more -->":                   {Verb: goal.Guide, Text: "Use SQLite."},
		"/pawl Read this:\n```\n> a\nFrom: b\nDate: c\n--\n```": {Verb: goal.Guide, Text: "Read this:\n```\n> a\nFrom: b\nDate: c\n--\n```"},

		"> /pawl continue":                                     {},
		"> Comment\n/pawl continue":                            {},
		"```\n/pawl continue\n```":                             {},
		"`/pawl continue`":                                     {},
		"Do not type /pawl continue":                           {},
		"<!--\n/pawl continue\n-->":                            {},
		"/pawlish continue":                                    {},
		"No.\n\nFrom: Mallory\nSent: Monday\n\n/pawl continue": {},
	} {
		if got, _ := ParseComment(comment); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, want %+v", comment, got, want)
		}
	}
}

func TestDoubtfulCommandSpendsNothingAndIsExplained(t *testing.T) {
	for comment, want := range map[string]struct {
		state goal.State
		reply string
	}{
		"/pawl Stop, this is wrong":             {goal.Paused, "/pawl guide"},
		"/pawl stop using the old API":          {goal.Paused, "/pawl guide"},
		"/pawl continue to support v1":          {goal.Running, "/pawl continue with nothing after it, or say it again after /pawl guide"},
		"/pawl verify that it sorts":            {goal.Running, "/pawl verify with nothing after it"},
		"/pawl accept negative numbers":         {goal.Running, "/pawl guide"},
		"/pawl Start with this\n<?php\necho 1;": {goal.Running, `"<?php" on line 2`},
		"/pawl Do as Bob says:\n> Use tabs":     {goal.Running, "does not read quotes"},
	} {
		c, _ := ParseComment(comment)
		g := &goal.Goal{State: goal.Running}
		g.Observe(goal.Facts{Commands: []goal.Command{c}})
		if g.State != want.state || len(g.Guidance) > 0 || len(g.Replies) != 1 || !strings.Contains(g.Replies[0].Text, want.reply) {
			t.Errorf("%q leaves the goal %s, with the guidance %v and the replies %v", comment, g.State, g.Guidance, g.Replies)
		}
	}
}

func TestQuotedTextReachesNoRole(t *testing.T) {
	for _, tail := range []string{
		"\n> STRANGER",
		"\n\nOn Mon, Jan 4, STRANGER wrote:\n> STRANGER\n>\n> ```\n> STRANGER\n> ```\n> <?php",
		"\r\n\r\nOn Mon, Jan 4, 2027 STRANGER ***@***.***>\r\nwrote:\r\n\r\n> STRANGER",
		"\n\nAm 4. Januar schrieb STRANGER <a@example.com>:\n\n> STRANGER",
		"\n\n-----Original Message-----\nFrom: a\n\nSTRANGER",
		"\n________________________________\nVon: a\nGesendet: Montag\n\nSTRANGER",
	} {
		if got, _ := ParseComment("/pawl Use tabs." + tail); got.Verb != goal.Guide || got.Text != "Use tabs." || !strings.Contains(got.Note, "left out") {
			t.Errorf("%q gives %+v", tail, got)
		}
		if found, said := review("Use tabs." + tail); len(found.Asks) != 1 || found.Asks[0].Text != "alice asks in review: Use tabs." || len(said) > 0 {
			t.Errorf("%q in a review gives %+v and %+v", tail, found.Asks, said)
		}
	}
	const open = "Use this:\n```\ntabs\n\nOn Monday, STRANGER wrote:\n> STRANGER\n"
	if got, _ := ParseComment("/pawl " + open); got.Text != "Use this:\n```\ntabs" {
		t.Errorf("an open fence is read as %q", got.Text)
	}
	if found, _ := review(open); strings.Contains(found.Asks[0].Text, "STRANGER") {
		t.Errorf("an open fence in a review is read as %q", found.Asks[0].Text)
	}
	if got, _ := ParseComment("/pawl Use tabs.\n> STRANGER\n\nEverywhere.\n-- \nAlice"); got.Text != "Use tabs.\n\nEverywhere." {
		t.Errorf("the words round a quote are read as %q", got.Text)
	}
}

func TestReviewerIsToldOfHiddenText(t *testing.T) {
	if _, said := review("Start with\n<?php\necho 1;"); len(said) != 1 || !strings.Contains(said[0].Note, `"<?php" on line 2`) {
		t.Errorf("got %+v", said)
	}
}

func review(body string) (*goal.Reviews, []goal.Command) {
	return sortOut(1, []github.Review{{Comment: github.Comment{ID: 1, Body: body, User: github.User{Login: "alice"}}, State: "COMMENTED"}}, nil)
}
