package edit

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"steadyplan/checks/finding"
	"steadyplan/checks/source"
)

var byteOrderMark = []byte("\xef\xbb\xbf")

// Tidy lays out edits of the head as terraform fmt would, along with the lines that they put out of alignment.
func Tidy(head *source.Repo, edits []finding.Edit) ([]finding.Edit, error) {
	edits, err := Merge(&finding.Fix{Edits: edits})
	if err != nil {
		return nil, err
	}
	var tidy []finding.Edit
	for len(edits) > 0 {
		parsed := head.File(edits[0].File)
		start, end := blocksAround(parsed, edits[0])
		n := 1
		for ; n < len(edits) && edits[n].File == edits[0].File && edits[n].Start < end; n++ {
			_, further := blocksAround(parsed, edits[n])
			end = max(end, further)
		}
		if n == 1 && isLastParagraph(parsed, edits[0], end) {
			tidy, edits = append(tidy, edits[0]), edits[1:]
			continue
		}
		var original []byte
		if parsed != nil {
			original = parsed.Bytes[start:end]
		}
		f := file{text: original}.with(shifted(edits[:n], -start))
		tidy, edits = append(tidy, shifted(f.with(f.respacing(edits[0].File, original)).edits, start)...), edits[n:]
	}
	return tidy, nil
}

// isLastParagraph reports whether an edit adds lines, after an empty one, at the end of a block. Those align with no others.
func isLastParagraph(parsed *source.File, e finding.Edit, blockEnd int) bool {
	return parsed != nil && e.Start == e.End && e.Start == blockEnd-1 && e.Start == parsed.LineStart(e.Start) && strings.HasPrefix(e.Text, "\n")
}

// blocksAround returns the part of a file that is laid out along with an edit: the top-level blocks that it cuts into.
func blocksAround(parsed *source.File, e finding.Edit) (start, end int) {
	if parsed == nil {
		return e.Start, e.End
	}
	if len(parsed.Body.Attributes) > 0 {
		return 0, len(parsed.Bytes)
	}
	start, end = e.Start, e.End
	if block := parsed.BlockAt(start); block != nil && block.Range().Start.Byte < start {
		start = block.Range().Start.Byte
	}
	if block := parsed.BlockAt(end); block != nil && block.Range().Start.Byte < end {
		end = block.Range().End.Byte
	}
	return start, end
}

func shifted(edits []finding.Edit, by int) []finding.Edit {
	edits = slices.Clone(edits)
	for i := range edits {
		edits[i].Start, edits[i].End = edits[i].Start+by, edits[i].End+by
	}
	return edits
}

// respacing returns the changes of spacing that the edits call for. What the author had left unformatted stays so.
func (f file) respacing(name string, original []byte) []finding.Edit {
	untidy := sync.OnceValue(func() map[int]bool {
		starts := map[int]bool{}
		for _, gap := range misspaced(name, original) {
			starts[gap.Start] = true
		}
		return starts
	})
	spans, shift := f.spans(), 0
	return slices.DeleteFunc(misspaced(name, f.text), func(gap finding.Edit) bool {
		for ; len(spans) > 0 && spans[0].end <= gap.Start; spans = spans[1:] {
			shift += spans[0].growth
		}
		written := len(spans) > 0 && spans[0].start <= gap.Start
		return !written && untidy()[gap.Start-shift]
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
