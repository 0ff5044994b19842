package edit_test

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
)

func fix(edits ...finding.Edit) *finding.Fix { return &finding.Fix{Edits: edits} }

func TestApply(t *testing.T) {
	head := fstest.MapFS{"a.tf": {Data: []byte("one\r\ntwo\r\n")}}
	insert := finding.Edit{File: "a.tf", Start: 5, End: 5, Text: "new\n"}
	fixes := []*finding.Fix{
		fix(finding.Edit{File: "a.tf", Start: 5, End: 8, Text: "2"}, insert),
		fix(insert, finding.Edit{File: "b.tf", Text: "made\n"}),
	}
	files, err := edit.Apply(head, fixes...)
	want := map[string][]byte{"a.tf": []byte("one\r\nnew\r\n2\r\n"), "b.tf": []byte("made\n")}
	if diff := cmp.Diff(want, files); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if patch, err := edit.Diff(head, fixes...); err != nil || !strings.Contains(patch, "--- /dev/null\n+++ b/b.tf\n") {
		t.Error(patch, err)
	}
}

func TestApplyRefusesEditsThatDoNotFit(t *testing.T) {
	head := fstest.MapFS{"a.tf": {Data: []byte("0123456789")}}
	_, err := edit.Apply(head, fix(finding.Edit{File: "a.tf", Start: 1, End: 5}), fix(finding.Edit{File: "a.tf", Start: 4, End: 4, Text: "x"}))
	if !errors.Is(err, edit.ErrConflict) {
		t.Errorf("overlap: got %v", err)
	}
	if _, err := edit.Apply(head, fix(finding.Edit{File: "a.tf", Start: 9, End: 11})); err == nil {
		t.Error("an edit past the end was applied")
	}
}
