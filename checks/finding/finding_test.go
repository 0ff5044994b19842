package finding_test

import (
	"testing"

	"steadyplan/checks/finding"
)

func TestTextfLeavesVerbsInNamesAlone(t *testing.T) {
	got := finding.Textf("%s lose %d: %s", finding.Names([]string{"%s", "b", "c"}, 2), 3, finding.Code("%d"))
	if want := "%s, b and 1 more lose 3: %d"; got.String() != want || !got[0].Code {
		t.Errorf("got %#v, want %s", got, want)
	}
}
