package upgrade

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"steadyplan/checks/addrs"
	"steadyplan/checks/provider"
	"steadyplan/checks/source"
)

// Difference is an argument or block that the head sets otherwise than the base.
type Difference struct {
	// Path is dotted, and has no indexes.
	Path string
	// Range is in the head.
	Range hcl.Range
	// Unsure is set when one side leaves the argument to the provider, which may choose the same value.
	Unsure bool
	// Default is the variable whose new default is the cause, or nil.
	Default *source.Block
}

// likeness is how an old object compares with a new one.
type likeness struct {
	// same and different count the arguments that both set, and oneSided those that only one does.
	same, different, oneSided int
	// named is set when the two have the same name in the cloud, and renamed when a name or a place differs.
	named, renamed bool
	forcing        []Difference
}

func (u *user) compare(old, now *object) likeness {
	var result likeness
	was, is, facts := old.read(), now.read(), provider.For(now.kind())
	counts := func(path string) bool {
		top, _, _ := strings.Cut(path, ".")
		return !was.isVague(path) && !is.isVague(path) && !now.block.Ignores(top)
	}
	force := func(d Difference) {
		if !slices.ContainsFunc(result.forcing, func(outer Difference) bool { return strings.HasPrefix(d.Path, outer.Path+".") }) {
			result.forcing = append(result.forcing, d)
		}
	}
	for _, path := range keysOf(was.blocks, is.blocks) {
		if counts(path) && len(was.blocks[path]) != len(is.blocks[path]) && facts.Forces(path) {
			force(Difference{Path: path, Range: append(slices.Clip(is.blocks[path]), now.block.Syntax.DefRange())[0]})
		}
	}
	for _, path := range keysOf(was.arguments, is.arguments) {
		if !counts(path) {
			continue
		}
		before, after := was.arguments[path], is.arguments[path]
		verdict, unsure := u.compareArgument(old, now, path)
		switch verdict {
		case source.Equal:
			result.same++
			result.named = result.named || slices.Contains(facts.Names, path) && len(after) > 0 && after[0].value.IsKnown()
		case source.Different:
			if len(before) == 0 || len(after) == 0 {
				result.oneSided++
			} else {
				result.different++
				result.renamed = result.renamed || provider.IsIdentity(now.kind(), path)
			}
			if replaces(facts, path, before, after) {
				d := Difference{Path: path, Range: now.block.Syntax.DefRange(), Unsure: unsure}
				if len(after) > 0 {
					d.Range, d.Default = after[0].SrcRange, u.changedDefault(now, after[0])
				}
				force(d)
			}
		case source.Unsure, source.LessKnown:
		}
	}
	return result
}

func (u *user) compareArgument(old, now *object, path string) (verdict source.Likeness, unsure bool) {
	before, after := old.read().arguments[path], now.read().arguments[path]
	if len(before) == 0 {
		return u.compareWithUnset(now, path, after, true)
	} else if len(after) == 0 {
		return u.compareWithUnset(old, path, before, false)
	}
	if len(before) == 1 && len(after) == 1 {
		switch verdict := compareValues(path, before[0].value, after[0].value); {
		case verdict == source.Equal || verdict == source.Different:
			return verdict, false
		case u.readsAnother(old, now, before[0], after[0]):
			return source.Different, false
		case textOf(u.base, before[0].Expr) == textOf(u.head, after[0].Expr):
			return source.Equal, false
		default:
			return source.Unsure, false
		}
	}
	// Repeated blocks are often sets, so their order does not count.
	lacks := func(some, others []argument) bool {
		return slices.ContainsFunc(some, func(a argument) bool {
			return !isZero(a.value) && !slices.ContainsFunc(others, func(b argument) bool { return compareValues(path, a.value, b.value) != source.Different })
		})
	}
	if lacks(before, after) || lacks(after, before) {
		return source.Different, false
	}
	return source.Unsure, false
}

// compareWithUnset compares what one side sets with what the provider does when the other leaves it out.
func (u *user) compareWithUnset(o *object, path string, set []argument, inHead bool) (verdict source.Likeness, unsure bool) {
	value := set[0].value
	if fallback, known := provider.Default(o.kind(), path); known {
		return compareValues(path, cty.StringVal(fallback), value), false
	}
	block := path[:max(0, strings.LastIndexByte(path, '.'))]
	switch {
	case !value.IsKnown() && inHead && u.readsNewResource(o, set[0]):
		return source.Different, false
	// A project or region that is spelled out is mostly the provider's own.
	case !value.IsKnown() || isZero(value) || provider.For(o.kind()).Role(path) == provider.Place:
		return source.Unsure, false
	default:
		return source.Different, block != "" || value.Type().IsPrimitiveType()
	}
}

func isZero(value cty.Value) bool {
	return isEmpty(value) || value.RawEquals(cty.False) || value.RawEquals(cty.Zero)
}

func compareValues(path string, was, is cty.Value) source.Likeness {
	verdict := source.Compare(was, is)
	if verdict != source.Different {
		return verdict
	}
	if was.CanIterateElements() && is.CanIterateElements() {
		// Without the schema, a list in another order may be a set.
		a, errA := convert.Convert(was, cty.Set(cty.String))
		b, errB := convert.Convert(is, cty.Set(cty.String))
		if errA == nil && errB == nil && a.RawEquals(b) {
			return source.Unsure
		}
		return verdict
	}
	a, errA := convert.Convert(was, cty.String)
	b, errB := convert.Convert(is, cty.String)
	if errA == nil && errB == nil && provider.Same(path, a.AsString(), b.AsString()) {
		return source.Equal
	}
	return verdict
}

// replaces reports whether the provider replaces an object to give an argument another value.
func replaces(facts *provider.Type, path string, before, after []argument) bool {
	if len(before) != 1 || len(after) != 1 || !before[0].value.IsKnown() || !after[0].value.IsKnown() {
		return facts.Forces(path)
	}
	was, is := before[0].value, after[0].value
	if test := facts.ByValue(path); test != nil && was.Type() == cty.String && is.Type() == cty.String {
		return test(was.AsString(), is.AsString())
	}
	grows := provider.OnlyGrows(path) && was.Type() == cty.Number && is.Type() == cty.Number && is.GreaterThan(was).True()
	return facts.Forces(path) && !grows
}

// resourcesRead returns the resources and data sources behind an argument.
func resourcesRead(o *object, a argument) []source.Step {
	return slices.DeleteFunc(o.scope.Follow(a.Expr), func(step source.Step) bool { return step.Kind != source.ResourceStep })
}

func blockPath(step source.Step) addrs.Path {
	return append(step.Scope.Path.Path(), addrs.Step{Name: step.Name})
}

// readsAnother reports whether an argument that only the apply knows now comes from somewhere else.
func (u *user) readsAnother(old, now *object, before, after argument) bool {
	if before.value.IsWhollyKnown() {
		return u.readsNewResource(now, after)
	}
	was, is := resourcesRead(old, before), resourcesRead(now, after)
	if len(was) != 1 || len(is) != 1 || after.value.IsKnown() {
		return false
	}
	from, to := blockPath(was[0]), blockPath(is[0])
	oldType, _, _ := strings.Cut(was[0].Name, ".")
	return oldType != "data" && strings.HasPrefix(is[0].Name, oldType+".") && from.Config() != to.Config() && u.keeps[from.Config()]
}

// readsNewResource reports whether an argument comes from an object that the upgrade creates, and from no other.
func (u *user) readsNewResource(o *object, a argument) bool {
	read := resourcesRead(o, a)
	return len(read) > 0 && !slices.ContainsFunc(read, func(step source.Step) bool { return !u.creates[blockPath(step).Config()] })
}

func (u *user) changedDefault(o *object, a argument) *source.Block {
	for _, step := range o.scope.Follow(a.Expr) {
		if step.Kind != source.VariableStep || step.Scope != u.head.Top || u.base.Top.Module.Variables[step.Name] == nil {
			continue
		}
		if source.Compare(u.base.Top.Variable(step.Name), u.head.Top.Variable(step.Name)) == source.Different {
			return u.head.Top.Module.Variables[step.Name]
		}
	}
	return nil
}
