package demo

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	tableast "github.com/yuin/goldmark/v2/extension/ast"

	"steadyplan/internal/fakegithub"
)

const (
	lineWidth = 100
	bold      = "1"
	faint     = "2"
	red       = "31"
	green     = "32"
)

// terminal writes posted Markdown as plain text.
type terminal struct {
	strings.Builder
	colour bool
}

// WriteText prints what was posted on each pull request.
func WriteText(w io.Writer, pulls []Pull, colour bool) error {
	t := &terminal{colour: colour}
	for _, pull := range pulls {
		t.pull(pull)
	}
	_, err := io.WriteString(w, t.String())
	return err
}

func (t *terminal) pull(pull Pull) {
	t.line(bold, "", fmt.Sprintf("%s #%d: %s", pull.Repo, pull.Number, pull.Title))
	t.line(faint, "", strings.Repeat("─", lineWidth))
	t.line(red, "", fmt.Sprintf("Check %s: %s. %s", pull.Check.Name, pull.Check.Conclusion, pull.Check.Title))
	for _, action := range pull.Check.Actions {
		t.line("", "", "Button: "+action.Label)
	}
	for _, comment := range pull.Comments {
		t.line(bold, "\n", "Comment")
		t.markdown(comment.Body, !slices.ContainsFunc(pull.Inline, suggests))
	}
	for _, comment := range pull.Inline {
		t.inlineComment(comment)
	}
}

// inlineComment leaves out the words, which the comment above has said.
func (t *terminal) inlineComment(comment fakegithub.ReviewComment) {
	if !suggests(comment) {
		t.line(bold, "", "Inline comment on "+place(comment)+", saying the same\n")
		return
	}
	t.line(bold, "", "Inline suggestion on "+place(comment))
	source := []byte(comment.Body)
	for block := range parse(source).Children() {
		if code, isCode := block.(*ast.CodeBlock); isCode && languageOf(code, source) == "suggestion" {
			t.code(codeLines(code, source, commentedLines(comment)))
		}
	}
	t.WriteString("\n")
}

// markdown leaves out the patch on request, for where a suggestion shows the same change.
func (t *terminal) markdown(body string, withPatch bool) {
	source := []byte(body)
	t.blocks(parse(source), source, withPatch)
}

func (t *terminal) blocks(parent ast.Node, source []byte, withPatch bool) {
	for block := range parent.Children() {
		switch block := block.(type) {
		case *ast.HTMLBlock, *ast.Heading: // markers, folds, and the check's title again
			continue
		case *ast.CodeBlock:
			switch language := languageOf(block, source); {
			case language == "diff" && !withPatch:
				continue
			case language == "mermaid":
				t.flowchart(arrows(block, source))
			default:
				t.code(codeLines(block, source, ""))
			}
		case *tableast.Table:
			t.table(block, source)
		case *ast.List:
			for item := range block.Children() {
				inner := &terminal{colour: t.colour}
				inner.blocks(item, source, withPatch)
				t.WriteString("  - " + strings.TrimPrefix(strings.ReplaceAll(inner.String(), "\n  ", "\n    "), "  "))
			}
			continue
		default:
			t.paragraph(styleOf(block), plainText(block, source))
		}
		t.WriteString("\n")
	}
}

func styleOf(paragraph ast.Node) string {
	switch paragraph.LastChild().(type) {
	case *ast.Strong:
		return bold
	case *ast.RawHTML: // small print
		return faint
	}
	return ""
}

func plainText(parent ast.Node, source []byte) string {
	var b strings.Builder
	for node := range parent.Children() {
		switch node := node.(type) {
		case *ast.CodeSpan:
			b.WriteString(node.Value.Value(source))
		case *ast.Text:
			b.WriteString(node.Value.Value(source))
			if node.SoftLineBreak() {
				b.WriteString(" ")
			}
		default:
			b.WriteString(plainText(node, source))
		}
	}
	return strings.ReplaceAll(b.String(), "\u2060", "") // the joiner that stops GitHub's links
}

func (t *terminal) paragraph(style, text string) {
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && utf8.RuneCountInString("  "+line+word) > lineWidth {
			t.line(style, "  ", line)
			line = ""
		}
		line += word + " "
	}
	t.line(style, "  ", line)
}

func (t *terminal) code(lines []codeLine) {
	for _, line := range lines {
		t.line(map[string]string{"+": green, "-": red}[line.Sign], "    ", line.Sign+line.Text)
	}
}

func (t *terminal) flowchart(arrows []arrow) {
	for i, arrow := range arrows {
		if i == 0 || arrows[i-1].To != arrow.From {
			t.line("", "    ", arrow.From)
		}
		t.line(faint, "      ", "↓ "+arrow.Label)
		t.line("", "    ", arrow.To)
	}
}

func (t *terminal) table(table *tableast.Table, source []byte) {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	_ = ast.Walk(table, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if _, isCell := node.(*tableast.TableCell); isCell && entering {
			fmt.Fprint(columns, plainText(node, source), "\t")
			if node.NextSibling() == nil {
				fmt.Fprintln(columns)
			}
		}
		return ast.WalkContinue, nil
	})
	columns.Flush()
	if header, _, _ := strings.Cut(aligned.String(), "\n"); utf8.RuneCountInString(header) > lineWidth+lineWidth/4 {
		t.stackedTable(table, source)
		return
	}
	style := faint
	for row := range strings.Lines(aligned.String()) {
		t.line(style, "  ", strings.TrimSpace(row))
		style = ""
	}
}

// stackedTable gives each cell a line, after its column's name, for a table that is too wide.
func (t *terminal) stackedTable(table *tableast.Table, source []byte) {
	var names []string
	column := 0
	_ = ast.Walk(table, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if _, isCell := node.(*tableast.TableCell); !isCell || !entering {
			return ast.WalkContinue, nil
		}
		if column == len(names) {
			names = append(names, plainText(node, source))
		} else {
			t.paragraph("", names[column]+": "+plainText(node, source))
		}
		if column++; node.NextSibling() == nil {
			column = 0
		}
		return ast.WalkContinue, nil
	})
}

func (t *terminal) line(style, indent, text string) {
	text = strings.TrimRight(text, " ")
	if t.colour && style != "" {
		text = "\x1b[" + style + "m" + text + "\x1b[0m"
	}
	t.WriteString(indent + text + "\n")
}
