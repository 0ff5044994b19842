package edit

import (
	"bytes"
	"sort"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

// Replace is the edit that writes text over a range.
func Replace(where hcl.Range, text string) finding.Edit {
	return finding.Edit{File: where.Filename, Start: where.Start.Byte, End: where.End.Byte, Text: text}
}

// Insert is the edit that adds text at an offset.
func Insert(file *source.File, at int, text string) finding.Edit {
	return finding.Edit{File: file.Path, Start: at, End: at, Text: text}
}

// Append is the edit that adds blocks at the end of a file, after an empty line.
func Append(file *source.File, blocks string) finding.Edit {
	end := len(file.Bytes)
	if end > 0 {
		blocks = "\n" + blocks
	}
	if end > 0 && file.Bytes[end-1] != '\n' {
		blocks = "\n" + strings.TrimSuffix(blocks, "\n")
	}
	return Insert(file, end, blocks)
}

// Below is the edit that adds blocks after another, with an empty line between.
func Below(block *source.Block, blocks string) finding.Edit {
	if at := block.File.NextLine(block.Range.End.Byte); at < len(block.File.Bytes) {
		return Insert(block.File, at, "\n"+blocks)
	}
	return Append(block.File, blocks)
}

// AppendTo is the edit that adds blocks to a file of the repository, which it creates if need be.
func AppendTo(repo *source.Repo, name, blocks string) finding.Edit {
	if file := repo.File(name); file != nil {
		return Append(file, blocks)
	}
	return finding.Edit{File: name, Text: blocks + "\n"}
}

// Into returns the edits that add lines at the end of a block, and open it up if it is written on one line.
func Into(file *source.File, block *hclsyntax.Block, lines string) []finding.Edit {
	closing := block.CloseBraceRange.Start
	if start := file.LineStart(closing.Byte); len(bytes.TrimSpace(file.Bytes[start:closing.Byte])) == 0 {
		return []finding.Edit{Insert(file, start, lines)}
	}
	edits := []finding.Edit{Insert(file, closing.Byte, "\n"+lines)}
	if opening := block.OpenBraceRange.End; opening.Line == closing.Line && len(block.Body.Attributes) > 0 {
		edits = append(edits, Insert(file, opening.Byte, "\n"))
	}
	return edits
}

// Above is the edit that puts a new block before another, and before the comments that lie directly on top of it.
func Above(block *source.Block, text string) finding.Edit {
	file, floor := block.File, 0
	at := file.LineStart(block.Range.Start.Byte)
	blocks := file.Body.Blocks
	if above := sort.Search(len(blocks), func(i int) bool { return blocks[i].Range().End.Byte > at }); above > 0 {
		floor = file.NextLine(blocks[above-1].Range().End.Byte)
	}
	floor = max(floor, len(file.Bytes)-len(bytes.TrimPrefix(file.Bytes, byteOrderMark)))
	for top := block.Range.Start.Byte; ; {
		before := bytes.TrimRight(file.Bytes[min(floor, top):top], " \t")
		before = bytes.TrimRight(bytes.TrimSuffix(before, []byte("\n")), " \t\r")
		line := bytes.TrimSpace(before[bytes.LastIndexByte(before, '\n')+1:])
		switch opening := bytes.LastIndex(before, []byte("/*")); {
		case bytes.HasSuffix(line, []byte("*/")) && opening >= 0:
			top = floor + opening
		case bytes.HasPrefix(line, []byte("#")) || bytes.HasPrefix(line, []byte("//")):
			top = floor + len(before) - len(line)
		default:
			at = file.LineStart(top)
			return finding.Edit{File: file.Path, Start: at, End: at, Text: text + "\n"}
		}
	}
}

// Remove is the edit that deletes a block, with the blank line after it.
func Remove(block *source.Block) finding.Edit {
	file := block.File
	start, end := block.Range.Start.Byte, block.Range.End.Byte
	blank := func(from, to int) bool { return len(bytes.TrimSpace(file.Bytes[from:to])) == 0 }
	if blank(file.LineStart(start), start) && blank(end, file.NextLine(end)) {
		start, end = file.LineStart(start), file.NextLine(end)
		if blank(end, file.NextLine(end)) {
			end = file.NextLine(end)
		}
	}
	return finding.Edit{File: file.Path, Start: start, End: end}
}
