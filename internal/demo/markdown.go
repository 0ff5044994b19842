package demo

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"

	"steadyplan/internal/fakegithub"
)

func parse(source []byte) ast.Node {
	return parser.New(parser.WithExtensions(extension.NewTableParser())).Parse(source)
}

func languageOf(block *ast.CodeBlock, source []byte) string {
	language, _ := block.Language(source)
	return language
}

// codeLine is a line of a code block, with "+" or "-" if the block is a change.
type codeLine struct{ Sign, Text string }

// codeLines reads a block. A suggestion becomes the change that it makes to the commented lines.
func codeLines(block *ast.CodeBlock, source []byte, commented string) []codeLine {
	language, code := languageOf(block, source), block.Value.Str(source)
	var lines []codeLine
	if language == "suggestion" {
		for _, line := range fakegithub.AlignLines(commented, code) {
			lines = append(lines, codeLine{line.Sign(), chomp(line.Text)})
		}
		return lines
	}
	for text := range strings.Lines(code) {
		isHeader := strings.HasPrefix(text, "+++ ") || strings.HasPrefix(text, "--- ")
		if language == "diff" && !isHeader && strings.ContainsAny(text[:1], "+- ") {
			lines = append(lines, codeLine{text[:1], chomp(text[1:])})
		} else {
			lines = append(lines, codeLine{Text: chomp(text)})
		}
	}
	return lines
}

func chomp(line string) string { return strings.TrimRight(line, "\r\n") }

// commentedLines returns the text of the head that an inline comment is on.
func commentedLines(comment fakegithub.ReviewComment) string {
	var b strings.Builder
	for _, line := range comment.Hunk {
		if line.New >= cmp.Or(comment.StartLine, comment.Line) {
			b.WriteString(chomp(line.Text) + "\n")
		}
	}
	return b.String()
}

func suggests(comment fakegithub.ReviewComment) bool {
	_, found := comment.Suggestion()
	return found
}

func place(comment fakegithub.ReviewComment) string {
	if comment.StartLine > 0 {
		return fmt.Sprintf("%s, lines %d to %d", comment.Path, comment.StartLine, comment.Line)
	}
	return fmt.Sprintf("%s, line %d", comment.Path, comment.Line)
}

// arrow is one edge of a flowchart.
type arrow struct{ From, Label, To string }

// arrows reads the flowcharts that reports hold, which GitHub would draw with Mermaid.
func arrows(block *ast.CodeBlock, source []byte) []arrow {
	edge := regexp.MustCompile(`(\w+)(?:\["(.*?)"\])? -->(?:\|"(.*?)"\|)? (\w+)(?:\["(.*?)"\])?`)
	entity := regexp.MustCompile(`#\d+;`)
	decode := func(text string) string { return html.UnescapeString(entity.ReplaceAllString(text, "&$0")) }
	names := map[string]string{}
	node := func(id, label string) string {
		if label != "" {
			names[id] = decode(label)
		}
		return names[id]
	}
	var all []arrow
	for _, m := range edge.FindAllStringSubmatch(block.Value.Str(source), -1) {
		all = append(all, arrow{node(m[1], m[2]), decode(m[3]), node(m[4], m[5])})
	}
	return all
}
