package gate

import (
	"maps"
	"path"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

const (
	// unknownPart stands for what cannot be worked out of a path. No file has it in its name.
	unknownPart = "\x00"
	// mostPathSteps ends locals that refer to each other, and mostPathBytes those that multiply a long text.
	mostPathSteps = 200
	mostPathBytes = 4096
)

// looksRemote matches a source that no path is.
var looksRemote = regexp.MustCompile(`::|://|\?|@|^[\w-]+(\.[\w-]+)+/`).MatchString

// stackPaths works out the paths in a block of a stack file. One that starts with a slash starts at the repository's top.
type stackPaths struct {
	layout *Layout
	dir    string
	locals hclsyntax.Attributes
	steps  int
}

func newStackPaths(l *Layout, file *source.File, dir string) *stackPaths {
	s := &stackPaths{layout: l, dir: dir, locals: hclsyntax.Attributes{}}
	for _, block := range file.Body.Blocks {
		if block.Type == "locals" && block.Body != nil {
			maps.Copy(s.locals, block.Body.Attributes)
		}
	}
	return s
}

// locate returns a path that is written in a folder as one from the top.
func locate(dir, written string) string {
	if strings.HasPrefix(written, "/") || strings.HasPrefix(written, unknownPart) {
		return path.Join(".", written)
	}
	return path.Join(dir, written)
}

func (s *stackPaths) argument(block *hclsyntax.Block, name string) string {
	if argument := block.Body.Attributes[name]; argument != nil {
		return s.text(argument.Expr)
	}
	return unknownPart
}

func (s *stackPaths) text(expr hclsyntax.Expression) string {
	if s.steps++; s.steps > mostPathSteps {
		return unknownPart
	}
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		if value := expr.Val; value.Type() == cty.String && value.IsKnown() && !value.IsNull() && len(value.AsString()) <= mostPathBytes {
			return value.AsString()
		}
	case *hclsyntax.TemplateExpr:
		var text strings.Builder
		for _, part := range expr.Parts {
			text.WriteString(s.text(part))
		}
		return text.String()
	case *hclsyntax.TemplateWrapExpr:
		return s.text(expr.Wrapped)
	case *hclsyntax.ScopeTraversalExpr:
		if ref, ok := addrs.ParseRef(expr.Traversal); ok && ref.Kind == addrs.Local && len(ref.Rest) == 0 && s.locals[ref.Name] != nil {
			return s.text(s.locals[ref.Name].Expr)
		}
	case *hclsyntax.FunctionCallExpr:
		return s.call(expr)
	}
	return unknownPart
}

func (s *stackPaths) call(call *hclsyntax.FunctionCallExpr) string {
	argument := unknownPart
	if len(call.Args) > 0 {
		argument = s.text(call.Args[0])
	}
	switch call.Name {
	case "get_repo_root", "get_path_to_repo_root":
		return "/"
	case "get_terragrunt_dir":
		return "/" + s.dir
	case "dirname":
		if !strings.Contains(argument, unknownPart) {
			return path.Dir(argument)
		}
	case "find_in_parent_folders":
		for dir := s.dir; dir != path.Dir(dir); {
			if dir = path.Dir(dir); s.layout.exists(path.Join(dir, argument)) {
				return "/" + path.Join(dir, argument)
			}
		}
	}
	return unknownPart
}
