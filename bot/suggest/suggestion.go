package suggest

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/templates"
)

// mostSuggestionBytes leaves room in a comment for the explanation.
const mostSuggestionBytes = 40_000

// Suggestion replaces whole lines. Both texts end each line with \n.
type Suggestion struct{ Old, New string }

// suggest returns the fix as one suggestion, which must be right when it alone is applied.
func (p *Placer) suggest(f finding.Finding) (Placement, bool) {
	if placement, ok := p.aboveBlock(f); ok {
		return placement, true
	}
	if len(f.Fix.Edits) == 0 {
		return Placement{}, false
	}
	file := f.Fix.Edits[0].File
	if len(p.Diff[file]) == 0 || slices.ContainsFunc(f.Fix.Edits, func(edit finding.Edit) bool { return edit.File != file }) {
		return Placement{}, false
	}
	before, err := fs.ReadFile(p.Head.FS(), file)
	if err != nil || !p.nearHunk(file, before, f.Fix.Edits[0]) {
		return Placement{}, false
	}
	after, err := edit.Apply(p.Head.FS(), f.Fix)
	if err != nil {
		return Placement{}, false
	}
	lastEnd := slices.MaxFunc(f.Fix.Edits, func(a, b finding.Edit) int { return a.End - b.End }).End
	old, fixed := splitLines(before), splitLines(after[file])
	// The shortest difference may lend an old closing brace to a new block, which is right but reads as if it were not.
	for _, mostKept := range []int{len(splitLines(before[lastEnd:])), len(old)} {
		if placement, ok := p.difference(file, old, fixed, mostKept); ok {
			return placement, true
		}
	}
	return Placement{}, false
}

// nearHunk cheaply rules out most fixes in a large file.
func (p *Placer) nearHunk(file string, data []byte, edit finding.Edit) bool {
	lineAt := func(offset int) int { return 1 + bytes.Count(data[:min(max(offset, 0), len(data))], []byte("\n")) }
	first, last := lineAt(edit.Start), lineAt(edit.End)
	return slices.ContainsFunc(p.Diff[file], func(h Hunk) bool { return first <= h.Last+1 && h.First <= last+1 })
}

// difference covers the lines between the texts' common start and their common end, of at most that many lines.
func (p *Placer) difference(file string, before, after []string, mostKept int) (Placement, bool) {
	shorter := min(len(before), len(after))
	start, end := 0, 0
	for start < shorter && before[start] == after[start] {
		start++
	}
	for end < mostKept && start+end < shorter && before[len(before)-1-end] == after[len(after)-1-end] {
		end++
	}
	// A pure insertion needs a line to hang on, and so does a lone blank line, which GitHub would read as none.
	widenings := [][2]int{{0, 0}, {1, 0}, {0, 1}}
	for _, wider := range widenings {
		if start, end := start-wider[0], end-wider[1]; start >= 0 && end >= 0 && !slices.Equal(before, after) {
			if placement, ok := p.replacing(file, before, start+1, len(before)-end, strings.Join(after[start:len(after)-end], "")); ok {
				return placement, true
			}
		}
	}
	return Placement{}, false
}

var (
	blockStart  = regexp.MustCompile(`^(resource|module)\s`)
	commentLine = regexp.MustCompile(`^(#|//)`)
)

// aboveBlock puts a fix that only adds moved or removed blocks above the block that it is about. They mean the same
// anywhere in the module, and the block's first line is the one that a rename is sure to have in the diff.
func (p *Placer) aboveBlock(f finding.Finding) (Placement, bool) {
	if !p.Diff.holds(f.File, f.Line, f.Line) || len(f.Fix.Edits) == 0 {
		return Placement{}, false
	}
	var added string
	for _, edit := range f.Fix.Edits {
		sameModule := path.Dir(edit.File) == path.Dir(f.File) && path.Ext(edit.File) == path.Ext(f.File)
		if edit.Start != edit.End || !sameModule || !onlyRefactors(edit.Text) {
			return Placement{}, false
		}
		added += strings.Trim(edit.Text, "\n") + "\n\n"
	}
	data, err := fs.ReadFile(p.Head.FS(), f.File)
	lines := splitLines(data)
	if err != nil || f.Line > len(lines) || !blockStart.MatchString(lines[f.Line-1]) {
		return Placement{}, false
	}
	first := f.Line
	for first > 1 && commentLine.MatchString(lines[first-2]) {
		first--
	}
	// The block keeps its comment, unless the diff does not reach that far.
	if !p.Diff.holds(f.File, first, f.Line) || strings.Contains(strings.Join(lines[first-1:f.Line-1], ""), "*/") {
		first = f.Line
	}
	return p.replacing(f.File, lines, first, f.Line, added+strings.Join(lines[first-1:f.Line], ""))
}

func onlyRefactors(text string) bool {
	file, problems := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
	body, ok := file.Body.(*hclsyntax.Body)
	return ok && !problems.HasErrors() && len(body.Attributes) == 0 && len(body.Blocks) > 0 &&
		!slices.ContainsFunc(body.Blocks, func(block *hclsyntax.Block) bool { return block.Type != "moved" && block.Type != "removed" })
}

func (p *Placer) replacing(file string, lines []string, first, last int, text string) (Placement, bool) {
	// A suggestion is committed byte for byte, so nothing in it can be escaped: it must be fit to show as it is.
	showable := len(text) <= mostSuggestionBytes && text != "\n" && templates.PrintableLines(text) == text && !strings.Contains(text, "<!--")
	if !showable || !p.Diff.holds(file, first, last) {
		return Placement{}, false
	}
	// The diff of a link shows its target's name, not the lines that we read through it.
	if info, err := fs.Lstat(p.Head.FS(), file); err != nil || !info.Mode().IsRegular() {
		return Placement{}, false
	}
	suggestion := &Suggestion{Old: strings.Join(lines[first-1:last], ""), New: text}
	return Placement{File: file, First: first, Last: last, Suggestion: suggestion}, true
}

func splitLines(data []byte) []string {
	var lines []string
	for line := range strings.Lines(string(data)) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")+"\n")
	}
	return lines
}
