package plan

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// maxLogText bounds a line and an error's detail. What is known to be safe comes early in both.
const maxLogText = 4096

type logPatterns struct{ colour, box, prefix, location, snippet, wrapper *regexp.Regexp }

var logSyntax = sync.OnceValue(func() logPatterns {
	const (
		ghRunView = `(?:[^\t]+\t[^\t]+\t\x{feff}?)?`
		timestamp = `\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?(?: \d\d[OE][ +]| |$)`
		level     = `(?:STDOUT|STDERR|INFO|WARN|ERROR)(?: +|$)`
		unit      = `\[[^\]]+\](?: |$)`
		tool      = `(?:terraform|tofu)[\w.-]*:(?: |$)`
		command   = `##\[error\]|::error::`
	)
	return logPatterns{
		colour: regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`),
		// The second and third of each are the same characters after Windows has misread them.
		box:      regexp.MustCompile(`(╷|Γò╖|â•·)|(╵|Γò╡|â•µ)|(?:│|Γöé|â”‚) ?`),
		prefix:   regexp.MustCompile(`^` + ghRunView + `(?:` + strings.Join([]string{timestamp, level, unit, tool, command}, "|") + `)*`),
		location: regexp.MustCompile(`^on (.+?) line (\d+)(?:, in (.+))?:$`),
		snippet:  regexp.MustCompile(`^\d+:(?: |$)`),
		wrapper:  regexp.MustCompile(`^(?:Process completed with|(?:Terraform|OpenTofu) exited with|The process .* failed with|exit status \d)`),
	}
})

// textLog collects the errors of a log that was written for people.
type textLog struct {
	errors []Diagnostic
	// open is set while lines belong to the last of errors.
	open bool
	// inBox is set between an error's or warning's title and the end of its box.
	inBox bool
	// started is set once a title was seen. A location before that belongs to something cut off.
	started bool
	failed  bool
}

func (t *textLog) read(raw []byte) {
	syntax := logSyntax()
	line := strings.TrimRight(string(raw[:min(len(raw), maxLogText)]), " \r\n")
	if !t.open && !t.inBox && !mayBeginError(line) {
		return
	}
	if strings.Contains(line, "\x1b") {
		line = syntax.colour.ReplaceAllString(line, "")
	}
	box := syntax.box.FindStringSubmatchIndex(line)
	switch {
	case box == nil:
		line = line[len(syntax.prefix.FindString(line)):]
	case box[2] >= 0 || box[4] >= 0:
		t.open, t.inBox = false, false
		return
	default:
		line = line[box[1]:]
	}
	text := strings.TrimSpace(line)
	// Deeper lines are the inside of a value, as is a title within a box that has one.
	if indent := len(line) - len(strings.TrimLeft(line, " ")); indent <= 2 && (!t.inBox || box == nil) && t.title(text) {
		t.inBox = box != nil
		return
	}
	t.body(text)
}

// mayBeginError spares the patterns most lines of a long log.
func mayBeginError(line string) bool {
	for _, word := range []string{"Error:", "Warning:", "Plan", "No changes.", " line "} {
		if strings.Contains(line, word) {
			return true
		}
	}
	return false
}

// title handles a line that begins an error or ends one, and reports whether it was such a line.
func (t *textLog) title(text string) bool {
	summary, isError := strings.CutPrefix(text, "Error: ")
	switch {
	case isError && logSyntax().wrapper.MatchString(summary):
		t.open = false
		return true
	case isError:
		t.errors, t.open = append(t.errors, Diagnostic{Summary: summary}), true
	case strings.HasPrefix(text, "Planning failed."):
		t.failed = true
		fallthrough
	case strings.HasPrefix(text, "Warning: "), strings.HasPrefix(text, "Plan: "), strings.HasPrefix(text, "No changes."):
		if !t.started {
			// Errors come last, so what was cut off before this line was a warning.
			t.errors = nil
		}
		t.open = false
	default:
		return false
	}
	t.started = true
	return true
}

func (t *textLog) body(text string) {
	location := logSyntax().location.FindStringSubmatch(text)
	if location != nil && !t.started && len(t.errors) == 0 {
		t.errors, t.open = append(t.errors, Diagnostic{Summary: lostSummary}), true
	}
	if !t.open || text == "" {
		return
	}
	d := &t.errors[len(t.errors)-1]
	inHeader := d.File == "" && d.Detail == ""
	switch {
	case d.File == "" && location != nil:
		d.File, d.Context = location[1], location[3]
		d.Line, _ = strconv.Atoi(location[2]) // Safe drops a line out of range.
	case d.File == "" && strings.HasPrefix(text, "with ") && strings.HasSuffix(text, ","):
		d.Address = text[len("with ") : len(text)-1]
	case !inHeader && logSyntax().snippet.MatchString(text):
	case len(d.Detail) < maxLogText:
		d.Detail += text + " "
	}
}
