// Package templates writes a report as terminal text, Markdown, JSON, SARIF or workflow annotations.
// Every name in a report is an author's input, so each format escapes all of them.
//
// It is part of the steadyplan program and is no public API.
package templates

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"steadyplan/checks/finding"
)

// joiner shows as nothing, and stops GitHub from seeing a mention, link or marker in the text around it.
const joiner = "\u2060"

// Printable spells out line breaks, terminal escapes, direction overrides and all else that does not show as itself.
func Printable(text string) string { return spellOut(text, "") }

// PrintableLines is Printable for text that keeps its lines and tabs, such as a patch.
func PrintableLines(text string) string {
	return spellOut(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t")
}

func spellOut(text, kept string) string {
	hidden := func(r rune) bool { return !unicode.IsGraphic(r) && !strings.ContainsRune(kept, r) }
	text = strings.ToValidUTF8(text, "\ufffd")
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if hidden(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Plain returns the text on one line, for places that read no markup.
func Plain(text finding.Text) string { return Printable(text.String()) }

// Inline returns the text as one line of Markdown in which it can only be text.
func Inline(text finding.Text) string { return inline(text, false) }

func inline(text finding.Text, inTable bool) string {
	var b strings.Builder
	for i := 0; i < len(text); {
		// Neighbours of one kind are escaped as one, or each could supply half of some markup.
		isCode, start := text[i].Code, i
		for i < len(text) && text[i].Code == isCode {
			i++
		}
		if run := Printable(text[start:i].String()); isCode {
			b.WriteString(code(run, inTable))
		} else {
			b.WriteString(prose(run, b.Len() == 0))
		}
	}
	return b.String()
}

var (
	markup = strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "~", `\~`, "|", `\|`, "$", `\$`,
		"<", "&lt;", ">", "&gt;", "&", "&amp;")
	// GitHub links these after the Markdown is rendered, so a backslash does not stop them.
	mention   = regexp.MustCompile(`(^|[^A-Za-z0-9])@`)
	reference = regexp.MustCompile(`(#|\b(?i:GH-))(\d)|(:)(//)|(?i:(www))(\.)`)
	lineStart = regexp.MustCompile(`^([-+#=/]|\d+[.)])`)
)

func prose(text string, startsLine bool) string {
	text = strings.ReplaceAll(text, "@@", "@"+joiner+"@"+joiner)
	text = mention.ReplaceAllString(text, "${1}@"+joiner)
	text = markup.Replace(reference.ReplaceAllString(text, "${1}${3}${5}"+joiner+"${2}${4}${6}"))
	if !startsLine {
		return text
	}
	if text = strings.TrimLeft(text, " "); lineStart.MatchString(text) {
		return joiner + text
	}
	return text
}

func code(text string, inTable bool) string {
	if text == "" {
		return ""
	}
	text = strings.ReplaceAll(text, "<!--", "<"+joiner+"!--")
	if inTable {
		text = strings.ReplaceAll(text, "|", `\|`)
	}
	if strings.ContainsRune(text, '`') {
		text = " " + text + " "
	}
	ticks := strings.Repeat("`", longestTicks(text)+1)
	return ticks + text + ticks
}

func longestTicks(text string) int {
	longest, run := 0, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

// Fence puts the body, unchanged, in a code block that nothing in it can close. The block ends with a line break.
func Fence(info, body string) string {
	ticks := strings.Repeat("`", max(3, longestTicks(body)+1))
	if body != "" && !strings.HasSuffix(body, "\n") {
		body += "\n"
	}
	return ticks + info + "\n" + body + ticks + "\n"
}

// Truncate cuts plain text to at most that many bytes, between characters, and marks the cut.
func Truncate(text string, bytes int) string {
	const mark = "…"
	if len(text) <= bytes {
		return text
	}
	end := bytes - len(mark)
	if end < 0 {
		return ""
	}
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + mark
}

// clipped cuts text before it is escaped, since a cut through escaped text could leave a code span open.
func clipped(text finding.Text, bytes int) finding.Text {
	for i, span := range text {
		if len(span.Text) > bytes {
			span.Text = Truncate(span.Text, max(bytes, len("…")))
			return append(text[:i:i], span)
		}
		bytes -= len(span.Text)
	}
	return text
}
