package inputs

import (
	"bytes"
	"maps"
	"slices"

	udiff "github.com/aymanbagabas/go-udiff"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

func replace(where hcl.Range, text string) finding.Edit {
	return finding.Edit{File: where.Filename, Start: where.Start.Byte, End: where.End.Byte, Text: text}
}

// formattedFix makes a fix of edits, and returns the files as it leaves them. A file that terraform fmt would leave
// alone stays so, which can mean realigning the lines around an edit. The fix is nil if a file would not parse.
func formattedFix(title string, repo *source.Repo, edits []finding.Edit) (*finding.Fix, map[string][]byte) {
	files, err := edit.Apply(repo.FS(), &finding.Fix{Edits: edits})
	if err != nil {
		return nil, nil
	}
	fix := &finding.Fix{Title: title}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if _, problems := hclsyntax.ParseConfig(files[name], name, hcl.InitialPos); problems.HasErrors() {
			return nil, nil
		}
		old := repo.File(name).Bytes
		if bytes.Equal(format(old), old) {
			files[name] = format(files[name])
		}
		for _, change := range udiff.Lines(string(old), string(files[name])) {
			fix.Edits = append(fix.Edits, finding.Edit{File: name, Start: change.Start, End: change.End, Text: change.New})
		}
	}
	return fix, files
}

// format is terraform fmt's layout, with a byte order mark left in place.
func format(text []byte) []byte {
	body := bytes.TrimPrefix(text, []byte("\ufeff"))
	return slices.Concat(text[:len(text)-len(body)], hclwrite.Format(body))
}
