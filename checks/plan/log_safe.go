package plan

import (
	_ "embed"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// withheld stands for the part of a summary that may hold a value.
const withheld = "…"

var (
	//go:embed log_words.txt
	safeWords string
	//go:embed log_sentences.txt
	safeSentences string
)

type safeText struct {
	words                         map[string]bool
	sentences                     []*regexp.Regexp
	address, context, code, cycle *regexp.Regexp
}

var knownSafe = sync.OnceValue(func() safeText {
	const (
		name    = `[\pL_][\pL\pN_-]*`
		key     = `\[\d+\]|\["(?:[^"\\\n]|\\.)*"\]`
		address = name + `(?:\.` + name + `|` + key + `)+`
		node    = address + `(?: \((?:expand|close|destroy)\))?`
		kind    = `(?:(?:list|set|map) of )*(?:string|number|bool|object|tuple|dynamic|list|set|map|any single type)`
	)
	known := safeText{
		words:   map[string]bool{},
		address: regexp.MustCompile(`^` + address + `$`),
		context: regexp.MustCompile(`^` + name + `(?: "` + name + `"){0,2}$`),
		cycle:   regexp.MustCompile(`^Cycle: ` + node + `(?:, ` + node + `){0,7}`),
		code:    regexp.MustCompile(`(?:Error|StatusCode:|StatusCode=|status|\(HTTP) ?([45]\d\d)\b`),
	}
	holes := strings.NewReplacer("<name>", name, "<address>", address, "<type>", kind, "<need>", `(?:: (?:an? )?`+kind+`(?: is)? required)?`, "<number>", `\d{1,3}`,
		"<object>", address+`(?: \((?:orphan|expand|destroy|(?:destroy )?deposed [0-9a-f]{8})\))?`,
		"<provider>", `(?:module\.`+name+`\.)*provider\["[\w./:-]+"\](?:\.`+name+`)?(?:`+key+`)?`,
		"<place>", `[\pL\pN_./\\@-]+:\d+,\d+(?:-\d+(?:,\d+)?)?`)
	for _, line := range tableLines(safeSentences) {
		known.sentences = append(known.sentences, regexp.MustCompile(holes.Replace(regexp.QuoteMeta(line))))
	}
	for _, line := range tableLines(safeWords) {
		for _, word := range strings.Fields(line) {
			known.words[word] = true
		}
	}
	return known
})

func tableLines(table string) []string {
	return slices.DeleteFunc(strings.Split(table, "\n"), func(line string) bool { return line == "" || line[0] == '#' })
}

// Safe returns what may be repeated or packed. Any part of an error can quote a value, and nothing marks the
// sensitive ones, so only text that is known to be Terraform's own is kept. Safe changes nothing the second time.
func (d Diagnostic) Safe() Diagnostic {
	known := knownSafe()
	safe := Diagnostic{Summary: known.summary(d.Summary), Detail: known.detail(withoutOwnMessage(d))}
	if len(d.Address) < maxLogText && known.address.MatchString(d.Address) {
		safe.Address = d.Address
	}
	if isFileName(d.File) && d.Line > 0 && d.Line < math.MaxInt32 {
		safe.File, safe.Line, safe.EndLine = strings.ReplaceAll(d.File, `\`, "/"), d.Line, max(d.Line, d.EndLine)
	}
	if known.context.MatchString(d.Context) {
		safe.Context = d.Context
	}
	safe.Message = safe.safeMessage(d.Message)
	return safe
}

// withoutOwnMessage drops the error_message of a validation or condition, which can put a value into any sentence.
func withoutOwnMessage(d Diagnostic) string {
	switch {
	case strings.HasSuffix(d.Summary, "condition failed") || strings.HasSuffix(d.Summary, "assertion failed"):
		return ""
	case d.Summary == "Invalid value for variable":
		if start := strings.LastIndex(d.Detail, "This was checked by"); start >= 0 {
			return d.Detail[start:]
		}
		return ""
	default:
		return d.Detail
	}
}

// isFileName is false for stand-ins such as <value for var.x>.
func isFileName(name string) bool {
	return name != "" && len(name) < 1024 && utf8.ValidString(name) &&
		!strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || strings.ContainsRune(`<>"`, r) })
}

// summary keeps the words up to the first that is not known, or up to a colon, since values follow. Terraform's own
// summaries survive whole. A provider's keep their opening and their HTTP status.
func (k safeText) summary(text string) string {
	const maxWords = 16
	if cycle := k.cycle.FindString(text[:min(len(text), maxLogText)]); cycle != "" {
		return cycle
	}
	words := strings.Fields(text[:min(len(text), maxLogText)])
	var kept []string
	for _, word := range words[:min(len(words), maxWords)] {
		bare := strings.TrimRight(word, ":.,")
		if !k.words[strings.ToLower(bare)] {
			break
		}
		if strings.Contains(word, ":") {
			kept = append(kept, bare)
			break
		}
		kept = append(kept, word)
	}
	if len(kept) == len(words) && len(kept) > 0 {
		return strings.Join(kept, " ")
	}
	kept = append(kept, withheld)
	if code := k.code.FindStringSubmatch(strings.Join(words, " ")); code != nil {
		kept = append(kept, "(HTTP "+code[1]+")")
	}
	return strings.Join(kept, " ")
}

// detail keeps the known sentences, in the order of their table.
func (k safeText) detail(text string) string {
	text = strings.Join(strings.Fields(text[:min(len(text), 2*maxLogText)]), " ")
	kept := ""
	for _, sentence := range k.sentences {
		found := sentence.FindString(text)
		if found == "" || len(kept)+len(found) > maxLogText {
			continue
		}
		if stem, ended := strings.CutSuffix(kept, ". "); ended && unicode.IsLower(rune(found[0])) {
			kept = stem + ": " // It goes on from the one before.
		}
		if kept += found; !strings.HasSuffix(found, ".") && !strings.HasSuffix(found, "?") {
			kept += "."
		}
		kept += " "
	}
	return strings.TrimSuffix(kept, " ")
}
