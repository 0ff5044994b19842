// Package shape finds the written value that an expression fails on.
//
// Terraform's errors point at the expression, because its values do not know where they came from. This package
// evaluates the same expressions on values that do. Guards such as if, try, can and lookup need no analysis: they run.
//
// It is part of the steadyplan program and is no public API.
package shape

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/source"
)

// Constraint is what an expression or a type asks of a value.
type Constraint struct {
	Kind Kind
	// Attribute is one that the value must have.
	Attribute string
	// Key is set when the value must be one of a map's keys.
	Key bool
	// Alike is set when the value must have the same attributes as the others in its list(any) or map(any).
	Alike bool

	// iterated is set when any collection would do, so that the values which fit say best what was meant.
	iterated bool
}

// Mismatch is a written value that does not meet a need.
type Mismatch struct {
	Site       *Site
	Found      Kind
	Constraint Constraint
	// Demand is the expression or type that has the need.
	Demand hcl.Range
	// Fitting counts the inputs that met the same demand.
	Fitting int
	// Reported is where Terraform's error for this fault lies, and Summaries are the titles that it can have.
	Reported  hcl.Range
	Summaries []string
	// Exact is set when the value has the right outline or a complete type rejects it, so that no shape had to be inferred.
	Exact       bool
	LikelyCause LikelyCause

	value *locatedValue
	// choices are the keys that a Key need accepts.
	choices *locatedValue
}

// Expected returns the type that a provider asks of an argument, where that is known.
type Expected func(*hclsyntax.Attribute) (cty.Type, bool)

// Mismatches evaluates a root and its modules, and returns the faults in source order. Complete is false when something
// failed that no input is to blame for, or the work was cut short.
func Mismatches(root *source.Root, expected Expected) (mismatches []*Mismatch, complete bool) {
	t := newTracer(root, expected)
	t.top.walk(func(f *frame) {
		for _, variable := range f.scope.Module.Blocks("variable") {
			f.variable(variable.Name())
		}
		f.evaluateBlocks()
	})
	for _, mismatch := range t.mismatches {
		fitting := t.fits[mismatch.Demand]
		if mismatch.Fitting = fitting.count; mismatch.Constraint.iterated && fitting.count > 0 {
			mismatch.Constraint.Kind = fitting.kind
		}
		mismatch.LikelyCause = t.slipOf(mismatch)
	}
	slices.SortStableFunc(t.mismatches, func(a, b *Mismatch) int { return compareSites(a.Site, b.Site) })
	return t.mismatches, !t.unexplained && !t.spent()
}

// Drop is a written attribute that a variable's object type does not have, and that Terraform discards in silence.
type Drop struct {
	Site     *Site
	Variable *source.Block
	// Meant is the attribute of the type that is spelt most like it, if one is close.
	Meant string
}

// Drops returns the dropped attributes in source order. A value that has other readers may hold attributes for them,
// so there only a near miss counts.
func Drops(root *source.Root) []Drop {
	t := newTracer(root, nil)
	t.literalOnly = true
	t.top.walk(func(f *frame) {
		for _, variable := range f.scope.Module.Blocks("variable") {
			if kind, _ := source.VariableType(variable); holdsObject(kind) {
				f.checkGiven(variable)
			}
		}
	})
	slices.SortStableFunc(t.drops, func(a, b Drop) int { return compareSites(a.Site, b.Site) })
	return slices.CompactFunc(t.drops, func(a, b Drop) bool { return a.Site.Range == b.Site.Range })
}

func holdsObject(kind cty.Type) bool {
	return kind.IsObjectType() || kind.IsCollectionType() && holdsObject(kind.ElementType()) ||
		kind.IsTupleType() && slices.ContainsFunc(kind.TupleElementTypes(), holdsObject)
}

func compareSites(a, b *Site) int {
	return cmp.Or(strings.Compare(a.Range.Filename, b.Range.Filename), cmp.Compare(a.Range.Start.Line, b.Range.Start.Line),
		cmp.Compare(a.Range.Start.Byte, b.Range.Start.Byte))
}
