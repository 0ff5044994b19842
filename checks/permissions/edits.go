package permissions

import (
	"bytes"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

func insertion(file *source.File, at int, text string) finding.Edit {
	return finding.Edit{File: file.Path, Start: at, End: at, Text: text}
}

func replacement(within hcl.Range, text string) finding.Edit {
	return finding.Edit{File: within.Filename, Start: within.Start.Byte, End: within.End.Byte, Text: text}
}

// appendTo adds blocks, whose text starts with an empty line, at the end of a file.
func appendTo(file *source.File, text string) finding.Edit {
	end := len(file.Bytes)
	if end > 0 && file.Bytes[end-1] != '\n' {
		text = "\n" + text
	}
	return insertion(file, end, string(hclwrite.Format([]byte(text))))
}

// insertInto adds lines at the end of a block, and opens it up if it is written on one line.
func insertInto(file *source.File, block *hclsyntax.Block, lines string) []finding.Edit {
	closing := block.CloseBraceRange.Start
	if start := file.LineStart(closing.Byte); len(bytes.TrimSpace(file.Bytes[start:closing.Byte])) == 0 {
		return []finding.Edit{insertion(file, start, lines)}
	}
	edits := []finding.Edit{insertion(file, closing.Byte, "\n"+lines)}
	if opening := block.OpenBraceRange.End; opening.Line == closing.Line && len(block.Body.Attributes) > 0 {
		edits = append(edits, insertion(file, opening.Byte, "\n"))
	}
	return edits
}

// blockAround returns the top-level block that an offset is inside of, or nil.
func (a *analysis) blockAround(file string, offset int) *source.Block {
	for _, block := range a.blocksIn(path.Dir(file)) {
		if block.File.Path == file && block.Range.Start.Byte < offset && offset < block.Range.End.Byte {
			return block
		}
	}
	return nil
}

func (a *analysis) blocksIn(dir string) []*source.Block {
	if a.blocks[dir] == nil {
		a.blocks[dir] = a.HeadRepo.Root(dir, a.Plan).Top.Module.Blocks()
	}
	return a.blocks[dir]
}

// laidOut keeps formatted blocks formatted. A block that was not is left as its author has it.
func (a *analysis) laidOut(edits []finding.Edit) []finding.Edit {
	var result []finding.Edit
	for _, group := range grouped(edits, func(edit finding.Edit) *source.Block { return a.blockAround(edit.File, edit.Start) }) {
		block := a.blockAround(group[0].File, group[0].Start)
		if block == nil {
			result = append(result, group...)
			continue
		}
		start := block.Range.Start.Byte
		old := block.Range.SliceBytes(block.File.Bytes)
		if !bytes.Equal(hclwrite.Format(old), old) {
			result = append(result, group...)
			continue
		}
		text := slices.Clone(old)
		for _, edit := range slices.Backward(group) {
			text = slices.Replace(text, edit.Start-start, edit.End-start, []byte(edit.Text)...)
		}
		result = append(result, changedLines(block.File.Path, start, old, hclwrite.Format(text)))
	}
	return result
}

// changedLines is one edit over the lines between the first and the last that differ.
func changedLines(file string, offset int, old, text []byte) finding.Edit {
	was, is := slices.Collect(bytes.Lines(old)), slices.Collect(bytes.Lines(text))
	edit := finding.Edit{File: file, Start: offset, End: offset + len(old)}
	for len(was) > 0 && len(is) > 0 && bytes.Equal(was[0], is[0]) {
		edit.Start += len(was[0])
		was, is = was[1:], is[1:]
	}
	for len(was) > 0 && len(is) > 0 && bytes.Equal(was[len(was)-1], is[len(is)-1]) {
		edit.End -= len(was[len(was)-1])
		was, is = was[:len(was)-1], is[:len(is)-1]
	}
	edit.Text = string(bytes.Join(is, nil))
	return edit
}
