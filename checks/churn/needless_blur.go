package churn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// blur is an expression that is wholly unknown because one element of a collection is.
type blur struct {
	source.Term
	// name is what a report calls it, such as try().
	name string
}

// blurs finds the values that a blur hides, and that the apply will give back as they were.
type blurs struct {
	in     *rule.Run
	values *pendingValues
	found  map[source.TermID]*blur
}

func newBlurs(in *rule.Run) *blurs {
	return &blurs{in: in, values: rule.Shared(in, openPendingValues), found: map[source.TermID]*blur{}}
}

func (b *blurs) explain(change *plan.Change, path string) *needless {
	for _, term := range b.values.planned.TermsAt(change.Address, path) {
		if found := b.within(term); found != nil {
			// Where a new element lands in a sorted list is open, so the value has to stay wherever it does.
			if !keepsValue(b.in, b.values.first, change, path) || !keepsValue(b.in, b.values.last, change, path) {
				return nil
			}
			return &needless{path: path, blur: found}
		}
	}
	return nil
}

// within returns the innermost blur that a term is made from, or nil. A lookup is one only in some versions of Terraform,
// so any other goes before it.
func (b *blurs) within(term source.Term) *blur {
	term = term.Defined()
	if _, isReference := term.Expr.(*hclsyntax.ScopeTraversalExpr); !isReference {
		term = term.Whole()
	}
	id := term.ID()
	if found, seen := b.found[id]; seen {
		return found
	}
	b.found[id] = nil
	var found *blur
	isOpen := func() bool { return found == nil || found.name == "lookup()" }
	_, parts := term.Parts()
	for i := 0; i < len(parts) && isOpen(); i++ {
		found = cmp.Or(b.within(parts[i]), found)
	}
	if isOpen() {
		if name := blurName(term, parts); name != "" {
			found = &blur{term, name}
		}
	}
	b.found[id] = found
	return found
}

func blurName(term source.Term, parts []source.Term) string {
	switch e := term.Expr.(type) {
	case *hclsyntax.FunctionCallExpr:
		if len(parts) == 0 || e.Name == "element" || e.Name == "slice" {
			return ""
		}
		// Our own lookup sees past the other entries of its map.
		if e.Name == "lookup" && isPartlyKnown(parts[0]) || !term.Value().IsKnown() && slices.ContainsFunc(parts, isPartlyKnown) {
			return e.Name + "()"
		}
	case *hclsyntax.ForExpr:
		if !term.Value().IsKnown() && isPartlyKnown(parts[0]) {
			return "for"
		}
	}
	return ""
}

func isPartlyKnown(term source.Term) bool {
	value := term.Value()
	return value.IsKnown() && !value.IsWhollyKnown()
}

// keepsValue reports whether a view gives an attribute the value that the object has, or that the base gave it.
func keepsValue(in *rule.Run, view *source.Root, change *plan.Change, path string) bool {
	are := view.TermsAt(change.Address, path)
	// The path may lead into the value of an argument.
	for steps := strings.Split(path, "."); len(are) == 1 && len(steps) > 0; steps = steps[:len(steps)-1] {
		if isStored(are[0].Value(), change.Before.At(strings.Join(steps, ".")), steps[len(steps)-1]) {
			return true
		}
	}
	return len(are) > 0 && slices.EqualFunc(rule.Shared(in, openWrittenBase).TermsAt(change.StateAddress(), path), are, func(was, is source.Term) bool {
		return source.Compare(was.Value(), is.Value()) == source.Equal
	})
}

func isStored(value cty.Value, stored plan.Value, attribute string) bool {
	value, _ = source.Unmark(value)
	if text, ok := stored.Raw().(string); ok && value.IsKnown() && !value.IsNull() && value.Type() == cty.String {
		return provider.Same(attribute, text, value.AsString())
	}
	return !stored.IsNull() && source.Compare(source.FromPlan(stored), value) == source.Equal
}

func (b *blur) describe(f *finding.Finding, attribute finding.Code) {
	var where finding.Text
	if at := rule.At(b.Expr.Range()); b.Scope.Module.ReadOnly {
		where = finding.Textf(" in %s", finding.Code(b.Scope.Path.WithoutKeys().String()))
	} else {
		where, f.Causes = lineOf(at), []finding.Location{at}
	}
	f.Detail = finding.Textf("%s is unknown because the %s%s is wholly unknown while any one of its elements is.", attribute, finding.Code(b.name), where)
	f.Advice = finding.Textf("Pick the element without going through it, or first create the new objects alone, with %s.", finding.Code("-target"))
	if b.Scope.Module.ReadOnly {
		f.Advice = finding.Textf("First create the new objects alone, with %s, or use a version of the module without it.", finding.Code("-target"))
	}
}
