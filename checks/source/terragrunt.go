package source

import (
	"io/fs"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

const terragruntFile = "terragrunt.hcl"

// topMark stands for the repository's own folder in the absolute paths that Terragrunt's functions give.
const topMark = "/\x00"

// ModuleOf returns the folder whose configuration a root plans: the local source of a Terragrunt unit, or the root itself.
func (r *Repo) ModuleOf(root string) string {
	file := r.File(path.Join(root, terragruntFile))
	if file == nil || file.Body == nil {
		return root
	}
	constant := func(text string) function.Function {
		return define(func([]cty.Value) (cty.Value, error) { return cty.StringVal(text), nil })
	}
	context := &hcl.EvalContext{Functions: map[string]function.Function{
		"get_repo_root": constant(topMark), "get_terragrunt_dir": constant("."), "get_path_to_repo_root": constant(relative(root, ".")),
	}}
	for _, block := range file.Body.Blocks {
		if block.Type != "terraform" || block.Body == nil || block.Body.Attributes["source"] == nil {
			continue
		}
		value, _ := new(exprBudget).evaluate(block.Body.Attributes["source"].Expr, context)
		dir := path.Join(root, textOf(value))
		if fromTop, absolute := strings.CutPrefix(textOf(value), topMark); absolute {
			dir = path.Join(".", fromTop)
		} else if !isLocalPath(textOf(value)) {
			continue
		}
		if fs.ValidPath(dir) && r.Module(dir) != nil {
			return dir
		}
	}
	return root
}

// Units returns the Terragrunt units that plan the module in a folder, or a module that uses it.
func (r *Repo) Units(dir string) []string {
	if r == nil {
		return nil
	}
	return r.units()[dir]
}

func (r *Repo) findUnits() map[string][]string {
	units := map[string][]string{}
	for _, unit := range r.foldersWith(func(name string) bool { return path.Base(name) == terragruntFile }) {
		for _, used := range r.walkCalls(r.ModuleOf(unit), func(error) {}) {
			units[used] = append(units[used], unit)
		}
	}
	return units
}
