// Package edit writes HCL as edits of bytes: it builds a fix in stages, lays it out as terraform fmt would, and makes its patch.
//
// It is part of the steadyplan program and is no public API.
package edit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

// Draft is a repository with some edits made. It never changes: With returns a new one.
type Draft struct {
	// Repo is the edited repository.
	Repo *source.Repo

	head  *source.Repo
	files map[string]file
}

// file holds an edited text, and the ordered edits that lead to it from the head's.
type file struct {
	text  []byte
	edits []finding.Edit
}

// New starts from the head.
func New(head *source.Repo) *Draft { return &Draft{Repo: head, head: head, files: map[string]file{}} }

var errNotEditable = errors.New("is downloaded, is JSON or has a syntax error, and no fix edits such a file")

func isBackwards(e finding.Edit) bool { return e.End < e.Start }

// Files returns the names of the edited files, in order.
func (d *Draft) Files() []string { return slices.Sorted(maps.Keys(d.files)) }

// With makes further edits, whose offsets are those of d.Repo. It refuses those that overlap, and a file that is not to be edited.
func (d *Draft) With(edits []finding.Edit) (*Draft, error) {
	if len(edits) == 0 {
		return d, nil
	}
	edits, err := Merge(&finding.Fix{Edits: edits})
	if err != nil {
		return nil, err
	}
	byFile := map[string][]finding.Edit{}
	for _, edit := range edits {
		byFile[edit.File] = append(byFile[edit.File], edit)
	}
	next := &Draft{head: d.head, files: maps.Clone(d.files)}
	for name, edits := range byFile {
		current, edited := d.files[name]
		if !edited {
			current.text = d.original(name)
		}
		if parsed := d.head.File(name); source.IsDownloaded(name) || parsed != nil && (parsed.JSON || parsed.Broken) {
			return nil, fmt.Errorf("%s %w", name, errNotEditable)
		}
		if edits[0].Start < 0 || edits[len(edits)-1].End > len(current.text) || slices.ContainsFunc(edits, isBackwards) {
			return nil, fmt.Errorf("%s: %w", name, errOtherFile)
		}
		next.files[name] = current.with(edits)
	}
	texts := make(map[string][]byte, len(next.files))
	for name, f := range next.files {
		texts[name] = f.text
	}
	next.Repo = d.head.With(texts)
	return next, nil
}

// original returns a file of the head, which is empty if the draft creates it.
func (d *Draft) original(name string) []byte {
	if parsed := d.head.File(name); parsed != nil {
		return parsed.Bytes
	}
	return nil
}

// Edits returns all the stages as edits of the head.
func (d *Draft) Edits() []finding.Edit {
	var edits []finding.Edit
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		edits = append(edits, d.files[name].edits...)
	}
	return edits
}

// span is a run of an edited text: either what an earlier edit wrote, or what a later one replaces.
type span struct {
	start, end int
	// growth is how much longer an earlier edit made the text.
	growth int
	later  *finding.Edit
}

func (f file) spans() []span {
	spans := make([]span, len(f.edits))
	shift := 0
	for i, edit := range f.edits {
		start := edit.Start + shift
		spans[i] = span{start: start, end: start + len(edit.Text), growth: len(edit.Text) - (edit.End - edit.Start)}
		shift += spans[i].growth
	}
	return spans
}

// with applies ordered edits of f.text. Those that touch an earlier edit become one with it.
func (f file) with(later []finding.Edit) file {
	if len(later) == 0 {
		return f
	}
	spans := f.spans()
	for i, edit := range later {
		spans = append(spans, span{start: edit.Start, end: edit.End, later: &later[i]})
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })

	var result file
	shift, copied := 0, 0
	for len(spans) > 0 {
		start, end := spans[0].start, spans[0].end
		joined := finding.Edit{File: later[0].File, Start: start - shift}
		var text strings.Builder
		done := start
		for ; len(spans) > 0 && spans[0].start <= end; spans = spans[1:] {
			end, shift = max(end, spans[0].end), shift+spans[0].growth
			if edit := spans[0].later; edit != nil {
				text.Write(f.text[done:edit.Start])
				text.WriteString(edit.Text)
				done = edit.End
			}
		}
		text.Write(f.text[done:end])
		joined.End, joined.Text = end-shift, text.String()
		result.edits = append(result.edits, joined)
		result.text = append(append(result.text, f.text[copied:start]...), joined.Text...)
		copied = end
	}
	result.text = append(result.text, f.text[copied:]...)
	return result
}
