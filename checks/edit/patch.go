package edit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"steadyplan/checks/finding"
)

const contextLines = 3

// Diff returns the fixes as a unified diff that git apply takes.
func Diff(head fs.FS, fixes ...*finding.Fix) (string, error) { return NewPatcher(head).Diff(fixes...) }

// Patcher makes many patches of one repository. Each costs as much as its edits, however large the files are.
type Patcher struct {
	head  fs.FS
	files map[string]*linedFile
}

type linedFile struct {
	text   []byte
	absent bool
	// starts holds the offset of each line, and then the file's length.
	starts []int
}

// NewPatcher reads each file once.
func NewPatcher(head fs.FS) *Patcher { return &Patcher{head: head, files: map[string]*linedFile{}} }

// Diff returns the fixes as a unified diff that git apply takes.
func (p *Patcher) Diff(fixes ...*finding.Fix) (string, error) {
	edits, err := Merge(fixes...)
	if err != nil {
		return "", err
	}
	var patch strings.Builder
	for len(edits) > 0 {
		name, n := edits[0].File, 1
		for n < len(edits) && edits[n].File == name {
			n++
		}
		file, err := p.read(name)
		if err != nil {
			return "", err
		}
		diff, err := file.diff(edits[:n])
		if err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
		if diff.From, diff.To = "a/"+name, "b/"+name; file.absent {
			diff.From = "/dev/null"
		}
		patch.WriteString(diff.String())
		edits = edits[n:]
	}
	return patch.String(), nil
}

func (p *Patcher) read(name string) (*linedFile, error) {
	if p.files[name] == nil {
		text, err := fs.ReadFile(p.head, name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		file := &linedFile{text: text, absent: err != nil, starts: []int{0}}
		for line := range bytes.Lines(text) {
			file.starts = append(file.starts, file.starts[len(file.starts)-1]+len(line))
		}
		p.files[name] = file
	}
	return p.files[name], nil
}

// lineOf counts from 0. The end of a file that lacks its last line break belongs to its last line.
func (f *linedFile) lineOf(offset int) int {
	if offset == len(f.text) && !bytes.HasSuffix(f.text, []byte("\n")) {
		offset--
	}
	return max(0, sort.SearchInts(f.starts, offset+1)-1)
}

func (f *linedFile) startOf(line int) int { return f.starts[max(0, min(line, len(f.starts)-1))] }

// diff compares only the lines that are edited, in runs that are too far apart to share a hunk.
func (f *linedFile) diff(edits []finding.Edit) (udiff.UnifiedDiff, error) {
	var whole udiff.UnifiedDiff
	for added := 0; len(edits) > 0; {
		first, last, n := f.lineOf(edits[0].Start), f.lineOf(edits[0].End), 1
		for ; n < len(edits) && f.lineOf(edits[n].Start) <= last+2*contextLines+1; n++ {
			last = f.lineOf(edits[n].End)
		}
		start, top := f.startOf(first), max(0, first-contextLines)
		old := f.text[start:f.startOf(last+1)]
		text, err := splice(old, shifted(edits[:n], -start), usesCRLF(f.text))
		if err != nil {
			return whole, err
		}
		changes := udiff.Lines(string(old), string(text))
		for i := range changes {
			changes[i].Start += start - f.startOf(top)
			changes[i].End += start - f.startOf(top)
		}
		part, err := udiff.ToUnifiedDiff("", "", string(f.text[f.startOf(top):f.startOf(last+1+contextLines)]), changes, contextLines)
		if err != nil {
			return whole, err
		}
		for _, hunk := range part.Hunks {
			hunk.FromLine, hunk.ToLine = hunk.FromLine+top, hunk.ToLine+top+added
		}
		whole.Hunks, edits = append(whole.Hunks, part.Hunks...), edits[n:]
		added += bytes.Count(text, []byte("\n")) - bytes.Count(old, []byte("\n"))
	}
	return whole, nil
}
