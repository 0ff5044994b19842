package edit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"steadyplan/checks/finding"
)

// ErrConflict means that two edits change the same bytes in different ways.
var ErrConflict = errors.New("two fixes change the same text")

var errOtherFile = errors.New("the file is not the one that the fix was made for")

// Merge returns the edits of all the fixes in file order, each once. Insertions at one place keep the order given.
func Merge(fixes ...*finding.Fix) ([]finding.Edit, error) {
	var edits []finding.Edit
	seen := map[finding.Edit]bool{}
	for _, fix := range fixes {
		if fix == nil {
			continue
		}
		for _, edit := range fix.Edits {
			if !seen[edit] {
				seen[edit] = true
				edits = append(edits, edit)
			}
		}
	}
	slices.SortStableFunc(edits, func(a, b finding.Edit) int {
		return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	for i := 1; i < len(edits); i++ {
		if edits[i].File == edits[i-1].File && edits[i].Start < edits[i-1].End {
			return nil, fmt.Errorf("%s: %w", edits[i].File, ErrConflict)
		}
	}
	return edits, nil
}

// Apply returns the new contents of every file that the fixes change.
func Apply(head fs.FS, fixes ...*finding.Fix) (map[string][]byte, error) {
	edits, err := Merge(fixes...)
	if err != nil {
		return nil, err
	}
	byFile := map[string][]finding.Edit{}
	for _, edit := range edits {
		byFile[edit.File] = append(byFile[edit.File], edit)
	}
	files := make(map[string][]byte, len(byFile))
	for name, edits := range byFile {
		old, err := readOrEmpty(head, name)
		if err != nil {
			return nil, err
		}
		if files[name], err = splice(old, edits, usesCRLF(old)); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return files, nil
}

func usesCRLF(text []byte) bool {
	first := bytes.IndexByte(text, '\n')
	return first > 0 && text[first-1] == '\r'
}

func splice(old []byte, edits []finding.Edit, crlf bool) ([]byte, error) {
	var out []byte
	done := 0
	for _, edit := range edits {
		if edit.Start < done || edit.End < edit.Start || edit.End > len(old) {
			return nil, errOtherFile
		}
		text := edit.Text
		if crlf {
			text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
		}
		out = append(append(out, old[done:edit.Start]...), text...)
		done = edit.End
	}
	return append(out, old[done:]...), nil
}

func readOrEmpty(fsys fs.FS, name string) ([]byte, error) {
	data, err := fs.ReadFile(fsys, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}
