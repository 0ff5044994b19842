package marker

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// These texts are on open pull requests. A change to them needs a new version, and a reader for the old one.
func TestCommentFormatIsPinned(t *testing.T) {
	for stored, mark := range map[string]Comment{
		"<!-- steadyplan:v1:report e30= -->\n":                                 {Kind: Report},
		"<!-- steadyplan:v1:report eyJlcnJvcnMiOiJhYjEyIiwiYWZ0ZXIiOjl9 -->\n": {Kind: Report, Errors: "ab12", After: 9},
		"<!-- steadyplan:v1:reply eyJhY2NlcHRlZCI6eyJmaW5kaW5nIjoiN2YzYSIsImJ5IjoibyIsInJlYXNvbiI6InIiLCJydWxlIjoiYSJ9LCJhbHNvIjpbeyJmaW5kaW5nIjoiOWMyMSIsInJ1bGUiOiJiIn1dfQ== -->\n": {
			Kind: Reply, Accepted: &Acceptance{Finding: "7f3a", By: "o", Reason: "r", Rule: "a"}, Also: []Acceptance{{Finding: "9c21", Rule: "b"}},
		},
		"<!-- steadyplan:v1:finding eyJmaW5kaW5nIjoiN2YzYSIsInN1Z2dlc3Rpb24iOiJhYjEyIiwicmV0aXJlZCI6dHJ1ZX0= -->\n": {Kind: Finding, Finding: "7f3a", Suggestion: "ab12", Retired: true},
		"<!-- steadyplan:v1:reply eyJ0byI6ImNkMzQiLCJhY2NlcHRlZCI6eyJmaW5kaW5nIjoiN2YzYSIsImJ5Ijoib2N0b2NhdCIsInJlYXNvbiI6Ii0tXHUwMDNlIiwicnVsZSI6ImRhdGEtbG9zcyIsInJvb3RzIjpbIi4iXSwibGFiZWxzIjpbImV1Il0sImFkZHJlc3NlcyI6WyJhLmIiXX19 -->\n": {
			Kind: Reply, To: "cd34", Accepted: &Acceptance{
				Finding: "7f3a", By: "octocat", Reason: "-->", Rule: "data-loss", Roots: []string{"."}, Labels: []string{"eu"}, Addresses: []string{"a.b"},
			},
		},
	} {
		if got := mark.String(); got != stored {
			t.Errorf("wrote %q, want %q", got, stored)
		}
		if diff := cmp.Diff(mark, ParseComment(stored+"Text.")); diff != "" {
			t.Error(diff)
		}
	}
}

func TestOnlyAMarkAtTheStartCounts(t *testing.T) {
	mark := Comment{Kind: Report}.String()
	for _, body := range []string{"", "Text.\n" + mark, "> " + mark, "<!-- steadyplan:v2:report e30= -->", "<!-- steadyplan:v1:report e30 -->"} {
		if got := ParseComment(body); got.Kind != "" {
			t.Errorf("found %+v in %q", got, body)
		}
	}
}

func TestCheckFormatIsPinned(t *testing.T) {
	for stored, record := range map[string]Check{
		"v=1&since=1700000000&shown=ab&request=cd&pr=12.90.80.0d6e4079e367": {
			Since: 1700000000, Shown: "ab", Request: "cd", Pulls: []Pull{{Number: 12, Seen: 90, Stale: 80, Base: Digest("main")}},
		},
		"v=1&since=5&shown=ab&pr=7.9.0.ef&7=aa&7=bb":   {Since: 5, Shown: "ab", Pulls: []Pull{{Number: 7, Seen: 9, Base: "ef", Planners: []string{"aa", "bb"}}}},
		"v=1&since=5&shown=ab&group=f00d":              {Since: 5, Shown: "ab", GroupBase: "f00d"},
		"v=1&since=5&shown=ab&group=f00d&target=a%2Fb": {Since: 5, Shown: "ab", GroupBase: "f00d", Target: "a/b"},
	} {
		if got := record.String(); got != stored {
			t.Errorf("wrote %q, want %q", got, stored)
		}
		if diff := cmp.Diff(record, ParseCheck(stored)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestCheckRecordStaysShort(t *testing.T) {
	pull := Pull{Number: 123456, Seen: 20e9, Stale: 20e9, Base: Digest("main")}
	text := Check{Since: 1700000000, Shown: Digest("a"), Request: Digest("b"), Pulls: slices.Repeat([]Pull{pull}, 20)}.String()
	if kept := len(ParseCheck(text).Pulls); len(text) > mostExternalIDBytes || kept < 3 {
		t.Errorf("%d pull requests in %d bytes", kept, len(text))
	}
}
