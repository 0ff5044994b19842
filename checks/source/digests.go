package source

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
)

// Written returns the texts and keys that are spelled out in a planned root: in its modules, its var files and its
// Terragrunt inputs. Packing leaves those readable, so a digest is never equal to a literal that it is compared with.
func (r *Repo) Written(p *plan.Plan) map[string]bool {
	texts := writtenTexts{}
	if p.Root == "" {
		return texts
	}
	root := r.Root(p.Root, p)
	if root == nil {
		return texts
	}
	texts.addModules(root.Top, map[*Module]bool{})
	for _, file := range root.VarFiles() {
		texts.add(file.Body)
	}
	if root.Unit != nil {
		for _, input := range root.Unit.inputs {
			texts.addValue(Literal(input.Expr))
		}
	}
	return texts
}

type writtenTexts map[string]bool

func (texts writtenTexts) addModules(scope *Scope, seen map[*Module]bool) {
	if scope == nil || seen[scope.Module] {
		return
	}
	seen[scope.Module] = true
	maps.Copy(texts, scope.Root.Repo.written.get(scope.Module, func() writtenTexts {
		own := writtenTexts{}
		for _, file := range scope.Module.Files {
			own.add(file.Body)
		}
		return own
	}))
	for _, call := range scope.Module.Blocks("module") {
		texts.addModules(scope.Child(call.Name(), addrs.Key{}), seen)
	}
}

func (texts writtenTexts) add(body *hclsyntax.Body) {
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.LiteralValueExpr:
			texts.addValue(node.Val)
		case *hclsyntax.ObjectConsKeyExpr:
			texts[hcl.ExprAsKeyword(node.Wrapped)] = true
		case *hclsyntax.TemplateExpr:
			if len(node.Parts) > 1 { // An escape splits a string.
				texts.addValue(Literal(node))
			}
		}
		return nil
	})
}

func (texts writtenTexts) addValue(value cty.Value) {
	switch value, _ = value.Unmark(); {
	case !value.IsKnown() || value.IsNull():
	case value.Type() == cty.String:
		texts[value.AsString()] = true
	case value.Type() == cty.Number && !isHuge(value):
		texts[value.AsBigFloat().Text('f', -1)] = true
	case value.CanIterateElements():
		for key, element := range value.Elements() {
			if key.Type() == cty.String {
				texts.addValue(key)
			}
			texts.addValue(element)
		}
	}
}

// Overriding returns the plan's value of a root variable if it is not the written one, as after -var or TF_VAR_.
// Each text that may not be shown is unknown in it, and counts as equal to any.
func Overriding(planned plan.Value, written cty.Value, variable *Block) (cty.Value, bool) {
	if planned.HasMarked() {
		return cty.NilVal, false
	}
	replacingHidden := func(text cty.Value) cty.Value {
		value, _ := cty.Transform(FromPlan(planned), func(_ cty.Path, part cty.Value) (cty.Value, error) {
			if part.IsMarked() {
				return text, nil
			}
			return part, nil
		})
		return value
	}
	if equalButForDigests(Conform(replacingHidden(cty.StringVal(plan.DigestPrefix)), variable), Conform(written, variable)) {
		return cty.NilVal, false
	}
	return replacingHidden(cty.UnknownVal(cty.String)), true
}

// equalButForDigests compares a plan's value with the written one. In a packed plan, a digest may stand for any part.
func equalButForDigests(planned, written cty.Value) bool {
	switch {
	case planned.RawEquals(written):
		return true
	case !planned.IsKnown() || !written.IsKnown() || planned.IsNull() || written.IsNull():
		return false
	case planned.Type() == cty.String:
		return strings.Contains(planned.AsString(), plan.DigestPrefix)
	case !planned.CanIterateElements() || !written.CanIterateElements() || planned.LengthInt() != written.LengthInt():
		return false
	case planned.Type().IsSetType() && written.Type().IsSetType():
		// Digests change a set's order.
		candidates := written.AsValueSlice()
		return !slices.ContainsFunc(planned.AsValueSlice(), func(ours cty.Value) bool {
			return !written.HasElement(ours).RawEquals(cty.True) &&
				!slices.ContainsFunc(candidates, func(theirs cty.Value) bool { return equalButForDigests(ours, theirs) })
		})
	}
	for ours, theirs := planned.ElementIterator(), written.ElementIterator(); ours.Next() && theirs.Next(); {
		ourKey, ourValue := ours.Element()
		theirKey, theirValue := theirs.Element()
		if !ourKey.RawEquals(theirKey) || !equalButForDigests(ourValue, theirValue) {
			return false
		}
	}
	return true
}
