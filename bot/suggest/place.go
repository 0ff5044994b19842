package suggest

import (
	"slices"

	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

// Placement is where a finding's comment goes: the lines First to Last of a file in the head.
type Placement struct {
	File        string
	First, Last int
	// Suggestion is nil unless replacing those lines is the whole fix.
	Suggestion *Suggestion
}

// Placer places the findings of one report, which it must be given in order.
type Placer struct {
	Head *source.Repo
	Diff Diff
	// offered holds the edits that are in a suggestion. Findings may share some, which must not be applied twice.
	offered []finding.Edit
	traced  int
}

// Place returns the place for a finding, if the diff has one.
func (p *Placer) Place(f finding.Finding) (Placement, bool) {
	if f.Fix != nil && !slices.ContainsFunc(f.Fix.Edits, func(edit finding.Edit) bool { return slices.Contains(p.offered, edit) }) {
		if placement, ok := p.suggest(f); ok {
			p.offered = append(p.offered, f.Fix.Edits...)
			return placement, true
		}
	}
	places := append([]finding.Location{f.Location}, f.Causes...)
	if placement, ok := p.firstAmong(places, changedLines); ok {
		return placement, true
	}
	if placement, ok := p.firstAmong(places, shownLines); ok {
		return placement, true
	}
	return p.firstAmong(p.upstream(f), changedLines)
}

func (p *Placer) firstAmong(places []finding.Location, lines func(Hunk) []int) (Placement, bool) {
	for _, place := range places {
		for _, hunk := range p.Diff[place.File] {
			for _, line := range lines(hunk) {
				if place.Line <= line && line <= max(place.Line, place.EndLine) {
					return Placement{File: place.File, First: line, Last: line}, true
				}
			}
		}
	}
	return Placement{}, false
}

func changedLines(hunk Hunk) []int { return slices.Concat(hunk.Added, hunk.Bereft) }

func shownLines(hunk Hunk) []int {
	var lines []int
	for line := hunk.First; line <= hunk.Last; line++ {
		lines = append(lines, line)
	}
	return lines
}
