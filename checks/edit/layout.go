package edit

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

var byteOrderMark = []byte("\xef\xbb\xbf")

// respacing returns the changes of spacing that the edits call for. What the author had left unformatted stays so.
func (f file) respacing(name string, original []byte) []finding.Edit {
	untidy := map[int]bool{}
	for _, gap := range misspaced(name, original) {
		untidy[gap.Start] = true
	}
	spans, shift := f.spans(), 0
	return slices.DeleteFunc(misspaced(name, f.text), func(gap finding.Edit) bool {
		for ; len(spans) > 0 && spans[0].end <= gap.Start; spans = spans[1:] {
			shift += spans[0].growth
		}
		written := len(spans) > 0 && spans[0].start <= gap.Start
		return !written && untidy[gap.Start-shift]
	})
}

// misspaced returns an edit for each run of blanks that terraform fmt would change.
func misspaced(name string, text []byte) []finding.Edit {
	at := len(text) - len(bytes.TrimPrefix(text, byteOrderMark))
	formatted := hclwrite.Format(text[at:])
	var gaps []finding.Edit
	for {
		have, want := blanks(text[at:]), blanks(formatted)
		if !bytes.Equal(have, want) {
			gaps = append(gaps, finding.Edit{File: name, Start: at, End: at + len(have), Text: string(want)})
		}
		at, formatted = at+len(have), formatted[len(want):]
		if at == len(text) || len(formatted) == 0 || text[at] != formatted[0] {
			return gaps
		}
		at, formatted = at+1, formatted[1:]
	}
}

func blanks(text []byte) []byte {
	n := 0
	for n < len(text) && (text[n] == ' ' || text[n] == '\t') {
		n++
	}
	return text[:n]
}

// Above is the edit that puts a new block before another, and before the comments that lie directly on top of it.
func Above(block *source.Block, text string) finding.Edit {
	file, floor := block.File, 0
	at := file.LineStart(block.Range.Start.Byte)
	for _, other := range file.Body.Blocks {
		if end := other.Range().End.Byte; end <= at {
			floor = file.NextLine(end)
		}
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
