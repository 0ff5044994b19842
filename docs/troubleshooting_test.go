package docs_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var quotation = regexp.MustCompile(`"([^"]+)"`)

func TestTroubleshootingQuotesRealMessages(t *testing.T) {
	page, err := os.ReadFile("troubleshooting.md")
	if err != nil {
		t.Fatal(err)
	}
	quotes := quotation.FindAllStringSubmatch(string(page), -1)
	if len(quotes) == 0 {
		t.Fatal("the page quotes no message")
	}
	messages := productMessages(t)
	for _, quote := range quotes {
		if !slices.ContainsFunc(messages, quotePattern(quote[1]).MatchString) {
			t.Errorf("no message says %s any more; update troubleshooting.md", quote[0])
		}
	}
}

// quotePattern lets … stand for anything within one message, and a line of the page break anywhere.
func quotePattern(quote string) *regexp.Regexp {
	words := regexp.QuoteMeta(strings.Join(strings.Fields(quote), " "))
	return regexp.MustCompile(strings.ReplaceAll(words, "…", ".+"))
}

// productMessages leaves out tests and comments, in which an old wording may live on.
func productMessages(t *testing.T) []string {
	t.Helper()
	var messages []string
	visit := func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			messages = append(messages, goStrings(t, name)...)
		case strings.HasSuffix(name, ".sh"):
			messages = append(messages, scriptLines(t, name)...)
		}
		return nil
	}
	for _, dir := range []string{"bot", "checks", "cmd", "deploy", "internal/setup", "internal/worktree", "templates"} {
		if err := filepath.WalkDir(filepath.Join("..", dir), visit); err != nil {
			t.Fatal(err)
		}
	}
	return messages
}

func goStrings(t *testing.T, name string) []string {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for node := range ast.Preorder(file) {
		if text := stringOf(node); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// stringOf joins the parts of a sum, since a long message is wrapped with +.
func stringOf(node ast.Node) string {
	switch node := node.(type) {
	case *ast.BasicLit:
		text, _ := strconv.Unquote(node.Value) // A number has no text.
		return text
	case *ast.BinaryExpr:
		if node.Op == token.ADD {
			return stringOf(node.X) + stringOf(node.Y)
		}
	}
	return ""
}

func scriptLines(t *testing.T, name string) []string {
	t.Helper()
	script, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(strings.Split(string(script), "\n"), func(line string) bool {
		return strings.HasPrefix(strings.TrimSpace(line), "#")
	})
}
