package source

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const (
	mostReadSteps    = 100_000
	mostPathDepth    = 16
	mostPathVariants = 256
)

var (
	anyName    = []string{"*"}
	globEscape = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)
)

// IsVarFile reports whether the file holds values for variables.
func IsVarFile(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars")
}

// Reads returns doublestar patterns for the files that a plan in the folder may read with file, templatefile, fileset
// and the like. It needs no plan: a part of a path that the source does not settle matches any one name.
func (r *Repo) Reads(dir string) []string {
	module := r.Module(dir)
	if module == nil {
		return nil
	}
	walk := readWalk{repo: r, root: dir}
	walk.visit(&called{module: module})
	slices.Sort(walk.patterns)
	return slices.Compact(walk.patterns)
}

// called is a module, and the call by which the walk came to it.
type called struct {
	module *Module
	call   *Block
	caller *called
}

func (c *called) within(dir string) bool {
	return c != nil && (c.module.Dir == dir || c.caller.within(dir))
}

type readWalk struct {
	repo     *Repo
	root     string
	steps    int
	patterns []string
}

func (w *readWalk) visit(in *called) {
	if w.steps++; w.steps > mostReadSteps {
		return
	}
	for _, file := range in.module.Files {
		_ = hclsyntax.VisitAll(file.Body, func(node hclsyntax.Node) hcl.Diagnostics {
			if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && len(call.Args) > 0 {
				w.note(in, call)
			}
			return nil
		})
	}
	for _, call := range in.module.Blocks("module") {
		if dir, local := call.LocalSource(); local && !in.within(dir) && w.repo.Module(dir) != nil {
			w.visit(&called{module: w.repo.Module(dir), call: call, caller: in})
		}
	}
}

func (w *readWalk) note(in *called, call *hclsyntax.FunctionCallExpr) {
	if !strings.HasPrefix(call.Name, "file") && call.Name != "templatefile" {
		return
	}
	paths, isSet := w.paths(in, call.Args[0], 0), call.Name == "fileset" && len(call.Args) == 2
	if isSet {
		glob := "**"
		if value := Literal(call.Args[1]); value.Type() == cty.String && !value.IsNull() {
			glob = value.AsString()
		}
		paths = joined(paths, []string{"/" + glob})
	}
	for _, written := range paths {
		pattern := path.Join(globEscape.Replace(w.root), written)
		if strings.HasPrefix(written, "/") {
			pattern = path.Clean("." + written)
		}
		// A path of which nothing is known would claim the module's README too.
		unknown := strings.HasPrefix(written, "*") && !isSet || !isSet && pattern == path.Join(globEscape.Replace(in.module.Dir), "*")
		if !unknown {
			w.patterns = append(w.patterns, pattern)
		}
	}
}

// paths returns patterns for what an expression may come to. Those that start with a slash start at the repository's top.
func (w *readWalk) paths(in *called, expr hclsyntax.Expression, depth int) []string {
	if w.steps++; depth > mostPathDepth || w.steps > mostReadSteps {
		return anyName
	}
	concat := func(parts []hclsyntax.Expression) []string {
		all := []string{""}
		for _, part := range parts {
			all = joined(all, w.paths(in, part, depth+1))
		}
		return all
	}
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		if expr.Val.Type() == cty.String && expr.Val.IsKnown() && !expr.Val.IsNull() {
			return []string{globEscape.Replace(expr.Val.AsString())}
		}
	case *hclsyntax.TemplateExpr:
		return concat(expr.Parts)
	case *hclsyntax.TemplateWrapExpr:
		return w.paths(in, expr.Wrapped, depth+1)
	case *hclsyntax.ParenthesesExpr:
		return w.paths(in, expr.Expression, depth+1)
	case *hclsyntax.ConditionalExpr:
		return slices.Concat(w.paths(in, expr.TrueResult, depth+1), w.paths(in, expr.FalseResult, depth+1))
	case *hclsyntax.ScopeTraversalExpr:
		return w.referenced(in, expr.Traversal, depth+1)
	case *hclsyntax.FunctionCallExpr:
		return w.computed(in, expr, depth+1)
	}
	return anyName
}

func (w *readWalk) computed(in *called, call *hclsyntax.FunctionCallExpr, depth int) []string {
	var all []string
	switch call.Name {
	case "abspath", "pathexpand", "coalesce", "try":
		for _, argument := range call.Args {
			all = append(all, w.paths(in, argument, depth)...)
		}
	case "format":
		if len(call.Args) == 0 {
			break
		}
		all = []string{""}
		for i, text := range strings.Split(w.paths(in, call.Args[0], depth)[0], "%s") {
			if i > 0 && i < len(call.Args) {
				all = joined(all, w.paths(in, call.Args[i], depth))
			}
			all = joined(all, []string{text})
		}
	}
	if len(all) == 0 {
		return anyName
	}
	return all
}

func (w *readWalk) referenced(in *called, reference hcl.Traversal, depth int) []string {
	attribute, ok := reference[len(reference)-1].(hcl.TraverseAttr)
	if !ok || len(reference) != 2 {
		return anyName
	}
	switch name := attribute.Name; reference.RootName() {
	case "path":
		if name == "module" {
			return []string{"/" + globEscape.Replace(in.module.Dir)}
		}
		return []string{"/" + globEscape.Replace(w.root)}
	case "local":
		if local := in.module.Locals[name]; local != nil {
			return w.paths(in, local.Expr, depth)
		}
	case "var":
		return w.input(in, name, depth)
	}
	return anyName
}

func (w *readWalk) input(in *called, name string, depth int) []string {
	if in.call != nil && in.call.Argument(name) != nil {
		return w.paths(in.caller, in.call.Argument(name), depth)
	}
	var all []string
	if variable := in.module.Variables[name]; variable != nil && variable.Argument("default") != nil {
		all = w.paths(in, variable.Argument("default"), depth)
	}
	if in.call != nil && all != nil {
		return all
	}
	for _, candidate := range w.repo.list(in.module.Dir) {
		if !IsVarFile(candidate) {
			continue
		}
		if file := w.repo.File(candidate); file != nil && file.Body != nil && file.Body.Attributes[name] != nil {
			all = slices.Concat(all, w.paths(in, file.Body.Attributes[name].Expr, depth))
		}
	}
	// The workflow may give a root any other value.
	return slices.Concat(all, anyName)
}

func joined(starts, ends []string) []string {
	var all []string
	for _, start := range starts {
		for _, end := range ends {
			if len(all) < mostPathVariants && len(start)+len(end) < 4096 {
				all = append(all, start+end)
			}
		}
	}
	if all == nil {
		return anyName
	}
	return all
}
