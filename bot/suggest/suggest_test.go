package suggest

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

var patches = map[string][]Hunk{
	"":                                nil,
	"@@ -1,3 +1,3 @@\n-a\n+b\n c\n d": {{First: 1, Last: 3, Added: []int{1}}},
	"@@ -4,3 +4,2 @@ locals {\n a\n-b\n c\n@@ -20 +19 @@\n-x\n+y": {{First: 4, Last: 5, Bereft: []int{5}}, {First: 19, Last: 19, Added: []int{19}}},
	"@@ -1,2 +1 @@\n a\n-b\n\\ No newline at end of file":         {{First: 1, Last: 1, Bereft: []int{1}}},
	"@@ -1,2 +0,0 @@\n-a\n-b":                                     nil,
	"@@ -0,0 +1,2 @@\n+@@ -1 +50,9 @@\n+b":                        {{First: 1, Last: 2, Added: []int{1, 2}}},
	"@@ -1,9 +1,9 @@\n a\n":                                       {{First: 1, Last: 1}},
	"@@ -1 +1 @@\n a\n b":                                         {{First: 1, Last: 1}},
	"@@ -1 +99999999999999999999,1 @@\n+a":                        nil,
}

func TestParseHunks(t *testing.T) {
	for patch, want := range patches {
		if diff := cmp.Diff(want, ParseHunks(patch)); diff != "" {
			t.Errorf("%q:\n%s", patch, diff)
		}
	}
}

func FuzzParseHunks(f *testing.F) {
	for patch := range patches {
		f.Add(patch)
	}
	f.Fuzz(func(t *testing.T, patch string) {
		shown := 0
		for _, hunk := range ParseHunks(patch) {
			outside := func(line int) bool { return line < hunk.First || line > hunk.Last }
			if hunk.First < 1 || hunk.Last < hunk.First || slices.ContainsFunc(changedLines(hunk), outside) {
				t.Fatalf("hunk %+v", hunk)
			}
			shown += hunk.Last - hunk.First + 1
		}
		if shown > strings.Count(patch, "\n") {
			t.Fatalf("%d lines shown", shown)
		}
	})
}

const (
	block = "# Logs.\nresource \"a\" \"b\" {\n  count = 2\n  name  = 1\n}\n"
	moved = "moved {\n  from = a.x\n  to   = a.b\n}\n"
)

func replace(content, old, text string) finding.Edit {
	at := strings.Index(content, old)
	return finding.Edit{File: "main.tf", Start: at, End: at + len(old), Text: text}
}

func TestPlace(t *testing.T) {
	suggested := func(first, last int, old, text string) Placement {
		return Placement{File: "main.tf", First: first, Last: last, Suggestion: &Suggestion{Old: old, New: text}}
	}
	const header = "resource \"a\" \"b\" {\n"
	comment := Placement{File: "main.tf", First: 2, Last: 2}
	appended := finding.Edit{File: "main.tf", Start: len(block), End: len(block), Text: "\n" + moved}
	forEach, rename := replace(block, "count = 2", "for_each = x"), replace(block, "= 1", "= 3")
	whole := []Hunk{{First: 1, Last: 5}}
	for name, c := range map[string]struct {
		hunks []Hunk
		edits []finding.Edit
		want  Placement
	}{
		"moved goes above the block and its comment": {[]Hunk{{First: 1, Last: 3}}, []finding.Edit{appended}, suggested(1, 2, "# Logs.\n"+header, moved+"\n# Logs.\n"+header)},
		"moved where the comment is out of reach":    {[]Hunk{{First: 2, Last: 3}}, []finding.Edit{appended}, suggested(2, 2, header, moved+"\n"+header)},
		"moved from a sibling file":                  {[]Hunk{{First: 2, Last: 2}}, []finding.Edit{{File: "moved.tf", Text: moved}}, suggested(2, 2, header, moved+"\n"+header)},
		"moved of another module":                    {whole, []finding.Edit{{File: "up/moved.tf", Text: moved}}, comment},
		"one line":                                   {whole, []finding.Edit{forEach}, suggested(3, 3, "  count = 2\n", "  for_each = x\n")},
		"several edits in a hunk":                    {whole, []finding.Edit{forEach, appended}, suggested(3, 5, "  count = 2\n  name  = 1\n}\n", "  for_each = x\n  name  = 1\n}\n\n"+moved)},
		"insertion":                                  {whole, []finding.Edit{replace(block, "  name", "  x = 1\n  name")}, suggested(3, 3, "  count = 2\n", "  count = 2\n  x = 1\n")},
		"deletion":                                   {whole, []finding.Edit{replace(block, "  count = 2\n", "")}, suggested(3, 3, "  count = 2\n", "")},
		"edits in two hunks":                         {[]Hunk{{First: 1, Last: 3}, {First: 4, Last: 5}}, []finding.Edit{forEach, rename}, comment},
		"edits in two files":                         {whole, []finding.Edit{forEach, {File: "b.tf", Text: "# b\n"}}, comment},
		"text that cannot be shown":                  {whole, []finding.Edit{replace(block, "2", "\"\x1b\"")}, comment},
		"outside the diff":                           {nil, []finding.Edit{forEach}, Placement{}},
	} {
		t.Run(name, func(t *testing.T) {
			placer := Placer{Head: source.NewRepo(fstest.MapFS{"main.tf": {Data: []byte(block)}}), Diff: Diff{"main.tf": c.hunks}}
			f := finding.Finding{Location: finding.Location{File: "main.tf", Line: 2}, Fix: &finding.Fix{Edits: c.edits}}
			got, _ := placer.Place(f)
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
			if again, _ := placer.Place(f); again.Suggestion != nil {
				t.Error("a shared fix is suggested twice")
			}
		})
	}
}

func TestChangedCauseBeatsALineThatIsOnlyShown(t *testing.T) {
	placer := Placer{Diff: Diff{"main.tf": {{First: 1, Last: 5}}, "prod.tfvars": {{First: 1, Last: 9, Added: []int{1}, Bereft: []int{6}}}}}
	got, _ := placer.Place(finding.Finding{
		Location: finding.Location{File: "main.tf", Line: 2}, Causes: []finding.Location{{File: "prod.tfvars", Line: 4, EndLine: 8}},
	})
	if want := (Placement{File: "prod.tfvars", First: 6, Last: 6}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// FuzzSuggestion demands that a suggestion, applied as GitHub applies it, gives the file that the fix gives.
func FuzzSuggestion(f *testing.F) {
	f.Add(block, uint8(30), uint8(4), "x\n", uint8(1), uint8(5))
	f.Add("a\r\nb\r\nc", uint8(7), uint8(0), "\nd", uint8(2), uint8(3))
	f.Add("a\n\n\nb\n", uint8(2), uint8(1), "", uint8(1), uint8(4))
	f.Fuzz(func(t *testing.T, content string, start, length uint8, text string, first, last uint8) {
		head := fstest.MapFS{"main.tf": {Data: []byte(content)}}
		fix := &finding.Fix{Edits: []finding.Edit{{File: "main.tf", Start: int(start), End: int(start) + int(length), Text: text}}}
		placer := Placer{Head: source.NewRepo(head), Diff: Diff{"main.tf": {{First: int(first), Last: int(last)}}}}
		got, ok := placer.Place(finding.Finding{Fix: fix})
		if !ok {
			return
		}
		fixed, err := edit.Apply(head, fix)
		if err != nil || got.First < int(first) || got.Last > int(last) || got.First > got.Last {
			t.Fatalf("placed at %+v; error: %v", got, err)
		}
		applied := slices.Replace(splitLines([]byte(content)), got.First-1, got.Last, got.Suggestion.New)
		if got, want := strings.Join(applied, ""), strings.Join(splitLines(fixed["main.tf"]), ""); got != want {
			t.Fatalf("the suggestion gives %q, the fix %q", got, want)
		}
	})
}
