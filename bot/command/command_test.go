package command

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

const id, other = "7f3a9c21d04be865", "0123456789abcdef"

var comments = map[string]Command{
	"/recheck":                                         {Verb: Recheck},
	"\r\n  /ReCheck now\r\n":                           {Verb: Recheck},
	"/accept " + id + " it is empty":                   {Verb: Accept, Finding: id, Reason: "it is empty"},
	"/accept `7F3A9C21D04BE865`: two\r\nlines":         {Verb: Accept, Finding: id, Reason: "two lines"},
	"/accept " + id + " \x1b[2Jgone":                   {Verb: Accept, Finding: id, Reason: "[2Jgone"},
	"/accept " + id:                                    {Verb: Accept, Finding: id},
	"/accept 7f3a9c21 too short":                       {Verb: Accept},
	"/accept " + id + " " + other + " " + id + " both": {Verb: Accept, Finding: id + " " + other, Reason: "both"},
	"/accept " + id + "," + other:                      {Verb: Accept, Finding: id + " " + other},
	"/accept " + id + " unlike " + other:               {Verb: Accept, Finding: id, Reason: "unlike " + other},
	"/accept " + id + " all is well":                   {Verb: Accept, Finding: id, Reason: "all is well"},
	"/accept All: a rebuild":                           {Verb: Accept, All: true, Reason: "a rebuild"},
	"/accept all":                                      {Verb: Accept, All: true},
	"/accept allowed by ops":                           {Verb: Accept},
	"/accept":                                          {Verb: Accept},
	"/acept " + id + " x":                              {Verb: Mistyped},
	"/re-check":                                        {Verb: Mistyped},
	"":                                                 {},
	"/":                                                {},
	"/check":                                           {},
	"/retest":                                          {},
	"/approve":                                         {},
	"/reject":                                          {},
	"please /recheck":                                  {},
	"> /recheck":                                       {},
	"    /recheck":                                     {},
	"```\n/recheck\n```":                               {},
}

func TestParse(t *testing.T) {
	for comment, want := range comments {
		if got, ok := Parse(comment); got != want || ok != (want.Verb != "") {
			t.Errorf("Parse(%q) = %+v, %v; want %+v", comment, got, ok, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for comment := range comments {
		f.Add(comment)
	}
	f.Add("/accept " + id + strings.Repeat(" é", 400))
	f.Fuzz(func(t *testing.T, comment string) {
		got, ok := Parse(comment)
		if ok != (got.Verb != "") || ok && !strings.HasPrefix(strings.TrimSpace(comment), "/") {
			t.Fatalf("got %+v, %v", got, ok)
		}
		if !utf8.ValidString(got.Reason) || utf8.RuneCountInString(got.Reason) > mostReasonRunes || strings.ContainsFunc(got.Reason, unicode.IsControl) {
			t.Fatalf("the reason is %q", got.Reason)
		}
		if got.Finding == "" {
			return
		}
		if again, _ := Parse("/accept " + got.Finding + " " + got.Reason); again != got {
			t.Fatalf("%+v reads back as %+v", got, again)
		}
	})
}
