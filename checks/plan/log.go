package plan

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The summaries of errors that a log shows only in part.
const (
	lostSummary = "Error cut off in the log"
	lostErrors  = "Planning failed"
)

// ParseLog returns the distinct errors in the output of terraform plan, each already Safe. It takes the -json stream
// or text, with colour, boxes and the prefixes of CI systems and Terragrunt, cut at either end. A log without errors
// is not that of a failed plan.
func ParseLog(data []byte) []Diagnostic {
	var text textLog
	var found []Diagnostic
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		if start := bytes.Index(line, []byte(`"@level"`)); start >= 0 {
			found = append(found, streamErrors(line, start)...)
			continue
		}
		text.read(line)
	}
	found = distinct(append(found, text.errors...))
	if len(found) == 0 && text.failed {
		return []Diagnostic{{Summary: lostErrors}}
	}
	return found
}

// CutOff reports whether the log begins in the middle of this error, so that only its place is known.
func (d Diagnostic) CutOff() bool { return d.Summary == lostSummary }

type streamMessage struct {
	Diagnostic struct {
		Severity, Summary, Detail, Address string

		Range struct {
			Filename   string
			Start, End struct{ Line int }
		}
		Snippet struct{ Context string }
	}
}

var cutStreamError = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^"@level": ?"error", ?"@message": ?"Error: ([^"\\]*)`)
})

// streamErrors reads one line of the -json stream, whose level is named at the given offset.
func streamErrors(line []byte, level int) []Diagnostic {
	if !bytes.Contains(line, []byte(`"error"`)) {
		return nil
	}
	var message streamMessage
	object := line[max(bytes.IndexByte(line[:level], '{'), 0):]
	if err := json.NewDecoder(bytes.NewReader(object)).Decode(&message); err != nil {
		if match := cutStreamError().FindSubmatch(line[level:]); match != nil {
			return []Diagnostic{{Summary: string(match[1])}}
		}
		return nil
	}
	d := message.Diagnostic
	if d.Severity != "error" {
		return nil
	}
	return []Diagnostic{{
		Summary: d.Summary, Detail: d.Detail, Address: d.Address, Context: d.Snippet.Context,
		File: d.Range.Filename, Line: d.Range.Start.Line, EndLine: d.Range.End.Line,
	}}
}

// distinct makes errors safe and drops repeats: OpenTofu prints an error for each element, and Terragrunt prints all twice.
func distinct(logged []Diagnostic) []Diagnostic {
	var kept []Diagnostic
	seenRaw, positions := map[Diagnostic]bool{}, map[Diagnostic]int{}
	for _, raw := range logged {
		if seenRaw[raw] {
			continue
		}
		seenRaw[raw] = true
		d := raw.withMessage()
		alike := d
		alike.Message = ""
		if at, seen := positions[alike]; !seen {
			positions[alike], kept = len(kept), append(kept, d)
		} else if strings.Count(kept[at].Message, "\n") < maxMessages-1 {
			kept[at].Message = d.safeMessage(kept[at].Message + "\n" + d.Message)
		}
	}
	// Only the first and the last can have been cut.
	if last := len(kept) - 1; last > 0 && slices.ContainsFunc(kept[:last], kept[last].isPartOf) {
		kept = kept[:last]
	}
	if len(kept) > 1 && kept[0].Summary == lostSummary && slices.ContainsFunc(kept[1:], kept[0].isPartOf) {
		kept = kept[1:]
	}
	return kept
}

// isPartOf reports whether d is what a cut left of another error.
func (d Diagnostic) isPartOf(whole Diagnostic) bool {
	if d.File == "" {
		opening := strings.TrimRight(d.Summary, " "+withheld)
		return d.Detail == "" && strings.HasPrefix(whole.Summary, opening) && (d.Address == "" || d.Address == whole.Address)
	}
	return d.File == whole.File && d.Line == whole.Line && strings.Contains(whole.Detail, d.Detail) &&
		(d.Summary == lostSummary || d.Summary == whole.Summary && d.Address == whole.Address)
}
