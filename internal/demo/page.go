package demo

import (
	_ "embed"
	"html/template"
	"io"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"

	"steadyplan/internal/fakegithub"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

// WriteHTML draws the pull requests as one page, which loads nothing and runs no script.
func WriteHTML(w io.Writer, pulls []Pull) error {
	page := template.New("page")
	page.Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(pageStyle) },
		"place": place,
		"comment": func(comment fakegithub.Comment) (template.HTML, error) {
			return drawing{page: page}.render(comment.Body)
		},
		"inline": func(comment fakegithub.ReviewComment) (template.HTML, error) {
			return drawing{page, commentedLines(comment)}.render(comment.Body)
		},
		"excerpt": excerpt,
		"chomp":   chomp,
	})
	if _, err := page.Parse(pageTemplate); err != nil {
		return err
	}
	return page.Execute(w, pulls)
}

// excerpt returns the lines that GitHub shows above an inline comment: the commented ones, or else the last four.
func excerpt(comment fakegithub.ReviewComment) fakegithub.Hunk {
	for i, line := range comment.Hunk {
		if comment.StartLine > 0 && line.New == comment.StartLine {
			return comment.Hunk[i:]
		}
	}
	return comment.Hunk[max(0, len(comment.Hunk)-4):]
}

// drawing adds to goldmark what GitHub does with code blocks, and drops the links, whose server is gone.
type drawing struct {
	page      *template.Template
	commented string
}

// render keeps raw HTML, as GitHub keeps the few tags that the bot uses. The page's policy forbids scripts.
func (d drawing) render(body string) (template.HTML, error) {
	var out strings.Builder
	source := []byte(body)
	err := html.New(
		html.WithUnsafe(), html.WithHardWraps(), html.WithExtensions(extension.NewTableHTMLRenderer(), d),
	).Render(&out, source, parse(source))
	return template.HTML(out.String()), err
}

// RendererOptions makes a drawing an extension of goldmark.
func (d drawing) RendererOptions(*html.Config) []html.Option {
	return []html.Option{
		html.WithNodeRenderer(ast.KindCodeBlock, html.NodeRendererFunc(d.codeBlock)),
		html.WithNodeRenderer(ast.KindLink, html.NodeRendererFunc(deadLink)),
	}
}

func (d drawing) codeBlock(w io.Writer, source []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	block := node.(*ast.CodeBlock)
	switch languageOf(block, source) {
	case "mermaid":
		return ast.WalkContinue, d.page.ExecuteTemplate(w, "flowchart", arrows(block, source))
	case "suggestion":
		return ast.WalkContinue, d.page.ExecuteTemplate(w, "suggestion", codeLines(block, source, d.commented))
	}
	return ast.WalkContinue, d.page.ExecuteTemplate(w, "code", codeLines(block, source, ""))
}

func deadLink(w io.Writer, _ []byte, _ ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
	tag := "</a>"
	if entering {
		tag = "<a>"
	}
	_, err := io.WriteString(w, tag)
	return ast.WalkContinue, err
}
