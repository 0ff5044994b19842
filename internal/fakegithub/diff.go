package fakegithub

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// maxPatchLines is where a diff counts as large and loses its patch. GitHub's own threshold is not documented.
const maxPatchLines = 3000

// FileDiff is one changed file.
type FileDiff struct {
	Path         string
	PreviousPath string // set for a rename
	Status       string // added, removed, modified or renamed
	Hunks        []Hunk // none for a binary file or a large diff

	sha                  string
	additions, deletions int
}

// Hunk is a run of changed lines with up to three lines of context around it.
type Hunk []DiffLine

// DiffLine is one line of a diff.
type DiffLine struct {
	Old, New int    // its numbers, from 1; 0 on the side that lacks it
	Text     string // with its line ending, if it has one
}

// Sign returns the character that starts the line in a patch.
func (l DiffLine) Sign() string {
	switch {
	case l.Old == 0:
		return "+"
	case l.New == 0:
		return "-"
	}
	return " "
}

func (l DiffLine) on(side string) int {
	if side == "LEFT" {
		return l.Old
	}
	return l.New
}

// AlignLines returns every line of two texts, in the order of a diff.
func AlignLines(before, after string) []DiffLine {
	var lines []DiffLine
	var oldNumber, newNumber, offset int
	add := func(text string, inOld, inNew bool) {
		for text := range strings.Lines(text) {
			line := DiffLine{Text: text}
			if inOld {
				oldNumber++
				line.Old = oldNumber
			}
			if inNew {
				newNumber++
				line.New = newNumber
			}
			lines = append(lines, line)
		}
	}
	for _, edit := range udiff.Lines(before, after) {
		add(before[offset:edit.Start], true, true)
		add(before[edit.Start:edit.End], true, false)
		add(edit.New, false, true)
		offset = edit.End
	}
	add(before[offset:], true, true)
	return lines
}

func hunksOf(lines []DiffLine) []Hunk {
	const context = 3
	var hunks []Hunk
	start, end := 0, -1
	for i, line := range lines {
		if line.Sign() == " " {
			continue
		}
		if from := max(i-context, 0); from > end {
			start = from
			hunks = append(hunks, nil)
		}
		end = min(i+1+context, len(lines))
		hunks[len(hunks)-1] = lines[start:end]
	}
	return hunks
}

// span writes one side of a hunk's header.
func (h Hunk) span(side string) string {
	first, count := 0, 0
	for _, line := range h {
		if number := line.on(side); number > 0 {
			if count++; count == 1 {
				first = number
			}
		}
	}
	if count == 1 {
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d,%d", first, count)
}

func (h Hunk) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "@@ -%s +%s @@\n", h.span("LEFT"), h.span("RIGHT"))
	for _, line := range h {
		b.WriteString(line.Sign() + line.Text)
		if !strings.HasSuffix(line.Text, "\n") {
			b.WriteString("\n\\ No newline at end of file\n")
		}
	}
	return b.String()
}

// Patch returns the hunks as GitHub lists them: no file header, and no final newline.
func (d FileDiff) Patch() string {
	var b strings.Builder
	for _, hunk := range d.Hunks {
		b.WriteString(hunk.String())
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func diffCommits(base, head *commit) []FileDiff {
	var removed []string
	for _, path := range slices.Sorted(maps.Keys(base.files)) {
		if head.files[path] == nil {
			removed = append(removed, path)
		}
	}
	var diffs []FileDiff
	for _, path := range slices.Sorted(maps.Keys(head.files)) {
		before, after := base.files[path], head.files[path]
		diff := FileDiff{Path: path, Status: "modified", sha: after.sha}
		if before == nil {
			before, diff.Status = &node{}, "added"
			if i := slices.IndexFunc(removed, func(old string) bool { return similar(base.files[old], after) }); i >= 0 {
				before, diff.Status, diff.PreviousPath = base.files[removed[i]], "renamed", removed[i]
				removed = slices.Delete(removed, i, i+1)
			}
		} else if before.sha == after.sha && before.mode == after.mode {
			continue
		}
		diffs = append(diffs, diff.between(before.content, after.content))
	}
	for _, path := range removed {
		before := base.files[path]
		diffs = append(diffs, FileDiff{Path: path, Status: "removed", sha: before.sha}.between(before.content, ""))
	}
	slices.SortFunc(diffs, func(a, b FileDiff) int { return strings.Compare(a.Path, b.Path) })
	return diffs
}

func (d FileDiff) between(before, after string) FileDiff {
	if strings.Contains(before, "\x00") || strings.Contains(after, "\x00") {
		return d
	}
	lines := AlignLines(before, after)
	for _, line := range lines {
		switch line.Sign() {
		case "+":
			d.additions++
		case "-":
			d.deletions++
		}
	}
	if d.additions+d.deletions <= maxPatchLines {
		d.Hunks = hunksOf(lines)
	}
	return d
}

// similar is git's test for a rename: half of the larger file is kept.
func similar(before, after *node) bool {
	kept := 0
	for _, line := range AlignLines(before.content, after.content) {
		if line.Sign() == " " {
			kept += len(line.Text)
		}
	}
	return 2*kept >= max(len(before.content), len(after.content))
}

func (d FileDiff) json() object {
	file := object{
		"sha": d.sha, "filename": d.Path, "status": d.Status,
		"additions": d.additions, "deletions": d.deletions, "changes": d.additions + d.deletions,
	}
	if d.PreviousPath != "" {
		file["previous_filename"] = d.PreviousPath
	}
	if d.Hunks != nil {
		file["patch"] = d.Patch()
	}
	return file
}
