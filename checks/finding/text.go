package finding

import (
	"fmt"
	"strings"
)

// Text is prose with names in it. It holds no markup: each output format escapes every span in its own way.
type Text []Span

// Span is a run of prose, or a name that is set as code.
type Span struct {
	Text string
	Code bool
}

// Code marks an argument of Textf as an address, key, path or other name.
type Code string

// Textf replaces each %s, %d or %v in format with the next argument. A Code or a Text keeps its spans.
func Textf(format string, args ...any) Text {
	var text Text
	for _, arg := range args {
		at := nextVerb(format)
		if at < 0 {
			break
		}
		text = text.prose(format[:at])
		format = format[at+2:]
		switch arg := arg.(type) {
		case Code:
			text = append(text, Span{Text: string(arg), Code: true})
		case Text:
			text = append(text, arg...)
		default:
			text = text.prose(fmt.Sprint(arg))
		}
	}
	return text.prose(format)
}

func nextVerb(format string) int {
	for i := 0; i+1 < len(format); i++ {
		if format[i] == '%' && strings.IndexByte("sdv", format[i+1]) >= 0 {
			return i
		}
	}
	return -1
}

func (t Text) prose(words string) Text {
	if words == "" {
		return t
	}
	return append(t, Span{Text: words})
}

// Sentences joins texts with spaces, passing over the empty ones.
func Sentences(texts ...Text) Text {
	var joined Text
	for _, text := range texts {
		if len(joined) > 0 && len(text) > 0 {
			joined = joined.prose(" ")
		}
		joined = append(joined, text...)
	}
	return joined
}

// Names lists names as code: "a", "a and b", or past most of them, "a, b and 7 more".
func Names(names []string, most int) Text {
	shown, hidden := names, 0
	if len(names) > most {
		shown, hidden = names[:most], len(names)-most
	}
	var text Text
	for i, name := range shown {
		switch {
		case i == 0:
		case i == len(shown)-1 && hidden == 0:
			text = text.prose(" and ")
		default:
			text = text.prose(", ")
		}
		text = append(text, Span{Text: name, Code: true})
	}
	if hidden > 0 {
		text = text.prose(fmt.Sprintf(" and %d more", hidden))
	}
	return text
}

// Plural chooses the wording for a count.
func Plural(count int, one, many string) string {
	if count == 1 {
		return one
	}
	return many
}

// String returns the text as it is, with nothing escaped.
func (t Text) String() string {
	var b strings.Builder
	for _, span := range t {
		b.WriteString(span.Text)
	}
	return b.String()
}
