package edit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"steadyplan/checks/finding"
)

// ErrConflict means that two edits change the same bytes in different ways.
var ErrConflict = errors.New("two fixes change the same text")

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
		if files[name], err = splice(old, edits); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return files, nil
}

func splice(old []byte, edits []finding.Edit) ([]byte, error) {
	first := bytes.IndexByte(old, '\n')
	crlf := first > 0 && old[first-1] == '\r'
	var out []byte
	done := 0
	for _, edit := range edits {
		if edit.Start < done || edit.End < edit.Start || edit.End > len(old) {
			return nil, errors.New("the file is not the one that the fix was made for")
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

// Diff returns the fixes as a unified diff that git apply takes.
func Diff(head fs.FS, fixes ...*finding.Fix) (string, error) {
	files, err := Apply(head, fixes...)
	if err != nil {
		return "", err
	}
	var patch strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		from := "a/" + name
		old, err := fs.ReadFile(head, name)
		if errors.Is(err, fs.ErrNotExist) {
			from = "/dev/null"
		} else if err != nil {
			return "", err
		}
		patch.WriteString(udiff.Unified(from, "b/"+name, string(old), string(files[name])))
	}
	return patch.String(), nil
}

func readOrEmpty(fsys fs.FS, name string) ([]byte, error) {
	data, err := fs.ReadFile(fsys, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}
