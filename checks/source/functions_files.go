package source

import (
	"bytes"
	"errors"
	"io/fs"
	"path"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// locate turns a path from Terraform's working directory into one in the repository.
func (r *Root) locate(name string) (string, bool) {
	joined := path.Join(r.Dir, name)
	return joined, !path.IsAbs(name) && fs.ValidPath(joined)
}

// read treats a file that the repository lacks as unknown, not as an error: the workflow may have made it.
func (r *Root) read(name cty.Value) ([]byte, bool) {
	file, inside := r.locate(name.AsString())
	if !inside {
		return nil, false
	}
	data, err := r.Repo.Read(file)
	return data, err == nil
}

func (r *Root) fileFunctions() map[string]function.Function {
	return map[string]function.Function{
		"file": define(func(args []cty.Value) (cty.Value, error) {
			if data, ok := r.read(args[0]); ok {
				return cty.StringVal(string(data)), nil
			}
			return cty.UnknownVal(cty.String), nil
		}, cty.String),
		"fileset":      define(r.fileSet, cty.String, cty.String),
		"templatefile": define(r.renderTemplate, cty.String, cty.DynamicPseudoType),
	}
}

func (r *Root) fileSet(args []cty.Value) (cty.Value, error) {
	unknown := cty.UnknownVal(cty.Set(cty.String))
	dir, inside := r.locate(args[0].AsString())
	if !inside {
		return unknown, nil
	}
	folder, err := fs.Sub(r.Repo.fsys, dir)
	if err != nil {
		return cty.NilVal, err
	}
	names, err := doublestar.Glob(folder, args[1].AsString(), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if err != nil || len(names) == 0 {
		return unknown, err
	}
	elements := make([]cty.Value, len(names))
	for i, name := range names {
		elements[i] = cty.StringVal(name)
	}
	return cty.SetVal(elements), nil
}

func (r *Root) renderTemplate(args []cty.Value) (cty.Value, error) {
	data, ok := r.read(args[0])
	if !ok {
		return cty.DynamicVal, nil
	}
	if kind := args[1].Type(); !kind.IsMapType() && !kind.IsObjectType() {
		return cty.NilVal, errors.New("the variables must be a map")
	}
	if pastLimit(data, hclsyntax.LexTemplate) != nil || !r.budget.spend(len(data)/decodedWeight) {
		return cty.NilVal, errTooLarge
	}
	template, problems := hclsyntax.ParseTemplate(data, args[0].AsString(), hcl.InitialPos)
	if problems.HasErrors() {
		return cty.NilVal, problems
	}
	budget := exprBudget{root: r.budget}
	value, problems := budget.evaluate(template, &hcl.EvalContext{Variables: args[1].AsValueMap(), Functions: pureFunctions})
	if budget.tooLarge() {
		return cty.NilVal, errTooLarge
	}
	if problems.HasErrors() {
		return cty.NilVal, problems
	}
	return value, nil
}

// yamlDecodeFunc weighs the result before cty sees it, since aliases can make a short document endless to walk.
var yamlDecodeFunc = define(func(args []cty.Value) (cty.Value, error) {
	value, err := ctyyaml.Standard.Unmarshal(bytes.TrimPrefix([]byte(args[0].AsString()), byteOrderMark), cty.DynamicPseudoType)
	if err != nil {
		return cty.NilVal, err
	}
	if weigh(value, maxWeight) > maxWeight {
		return cty.NilVal, errTooLarge
	}
	return value, nil
}, cty.String)
