package edit_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

func repoOf(text string) *source.Repo {
	return source.NewRepo(fstest.MapFS{"main.tf": {Data: []byte(text)}})
}

func applied(t rapid.TB, repo *source.Repo, edits ...finding.Edit) string {
	files, err := edit.Apply(repo.FS(), &finding.Fix{Edits: edits})
	if err != nil {
		t.Fatal(err)
	}
	return string(files["main.tf"])
}

func TestStagesAddUpToEditsOfTheHead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letters := rapid.StringMatching(`[a-z]{0,6}`)
		text := "# a comment, which has no layout to mend"
		head := repoOf(text)
		d := edit.New(head)
		for range 3 {
			cuts := rapid.SliceOfN(rapid.IntRange(1, len(text)), 4, 4).Draw(t, "cuts")
			slices.Sort(cuts)
			edits := []finding.Edit{
				{File: "main.tf", Start: cuts[0], End: cuts[1], Text: "A" + letters.Draw(t, "first")},
				{File: "main.tf", Start: cuts[2], End: cuts[3], Text: letters.Draw(t, "second")},
			}
			text = applied(t, repoOf(text), edits...)
			var err error
			if d, err = d.With(edits); err != nil {
				t.Fatal(err)
			}
		}
		if got := applied(t, head, d.Edits()...); got != text {
			t.Fatalf("got %q, want %q", got, text)
		}
	})
}

func TestAboveKeepsCommentsWithTheirBlock(t *testing.T) {
	for _, want := range []string{
		"NEW\n\nlocals {}\n",
		"\ufeffNEW\n\n# about\nlocals {}\n",
		"# licence\n\nNEW\n\n// one\n# two\nlocals {}\n",
		"NEW\n\n/* one\n\n   two */\n# three\nlocals {}\n",
		"terraform {} # its own\nNEW\n\nlocals {}\n",
		"terraform {} /* its\nown */\nNEW\n\nlocals {}\n",
	} {
		repo := repoOf(strings.Replace(want, "NEW\n\n", "", 1))
		if got := applied(t, repo, edit.Above(repo.Module(".").Blocks("locals")[0], "NEW\n")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
