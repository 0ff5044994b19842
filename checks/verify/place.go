package verify

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// valuation is one way to give values to what the plan has as unknown.
type valuation uint8

const (
	// planned leaves it unknown, as the next plan will.
	planned valuation = iota
	// predicted gives it the value that the rule expects from the apply.
	predicted
	// placeholders gives each a text of its own, so that a mix-up of instances shows.
	placeholders
	valuations
)

// side is where an expression is evaluated, before or after the edits.
type side struct {
	scope *source.Scope
	names map[string]cty.Value
}

func (s side) eval(expr hclsyntax.Expression) (value cty.Value, ok bool) {
	if s.scope == nil {
		return cty.DynamicVal, true
	}
	value, problems := s.scope.Evaluate(expr, s.names)
	if problems.HasErrors() {
		return cty.DynamicVal, false
	}
	return value, true
}

func (s side) isSensitive(expr hclsyntax.Expression) bool {
	value, _ := s.eval(expr)
	return value.IsMarked()
}

func (s side) with(name string, value cty.Value) side {
	names := map[string]cty.Value{}
	maps.Copy(names, s.names)
	names[name] = value
	return side{s.scope, names}
}

// place is an instance of a module or of a block, or an element of a loop in one, before and after the edits.
type place struct {
	*modulePair
	// path is the instance's address in the head. block is nil for a module.
	path  addrs.Path
	block blockPair
	// module is the instance of the module that holds the place, and call that of the block which calls the module.
	module, call *place
	// bound holds the names of loops.
	bound map[string]effect

	open   func(valuation) (was, is side)
	opened [valuations]*[2]side
}

func (p *place) sides(v valuation) (was, is side) {
	if p.opened[v] == nil {
		was, is := p.open(v)
		p.opened[v] = &[2]side{was, is}
	}
	return p.opened[v][0], p.opened[v][1]
}

func (t *trial) rootPlace(top *modulePair) *place {
	root := &place{modulePair: top}
	root.module = root
	root.open = func(v valuation) (side, side) {
		was, is := t.openRoots(v)
		return side{scope: was.Top}, side{scope: is.Top}
	}
	return root
}

func (t *trial) openRoots(v valuation) (was, is *source.Root) {
	head := t.run.Head
	var options source.Options
	if len(t.expect.addresses) > 0 {
		options.Address = func(change *plan.Change) (addrs.Address, bool) { return change.Address, change.Stays() }
	}
	switch v {
	case predicted:
		options.Value = func(object source.Object) cty.Value { return t.expect.predicted(t.run, object) }
		return head.With(head.Repo, options), t.openEdited(options.Value, nil)
	case placeholders:
		becomes := func(at addrs.Path) addrs.Path { return t.expect.address(t.run, at) }
		options.Value, options.Output = placeholdersAt(becomes)
		return head.With(head.Repo, options), t.openEdited(placeholdersAt(slices.Clone))
	default:
		return head, t.edited
	}
}

// placeholdersAt names each unknown value after the final address of what it is a part of.
func placeholdersAt(final func(addrs.Path) addrs.Path) (func(source.Object) cty.Value, func(addrs.ModulePath, string) cty.Value) {
	value := func(object source.Object) cty.Value {
		address := final(addrs.PathOf(object.Address)).String()
		return object.Filled(func(name string, planned plan.Value) cty.Value {
			filled, _ := cty.Transform(source.FromPlan(planned), func(path cty.Path, part cty.Value) (cty.Value, error) {
				if part.IsKnown() {
					return part, nil
				}
				return cty.StringVal(fmt.Sprintf("%s.%s%#v", address, name, path)), nil
			})
			return filled
		})
	}
	return value, func(module addrs.ModulePath, name string) cty.Value {
		return cty.StringVal(final(module.Path()).String() + "." + name)
	}
}

// newKey returns what the key of a block in this module becomes.
func (p *place) newKey(block *source.Block, key addrs.Key) addrs.Key {
	if !p.expect.readdressed[block.Range] {
		return key
	}
	return p.expect.address(p.run, append(slices.Clip(p.path), addrs.Step{Name: block.RefName(), Key: key})).Last().Key
}

// instance goes from a module to an instance of one of its blocks.
func (p *place) instance(pair blockPair, key addrs.Key) *place {
	newKey := p.newKey(pair.was, key)
	at := &place{modulePair: p.modulePair, block: pair, module: p, path: append(slices.Clip(p.path), addrs.Step{Name: pair.was.RefName(), Key: key})}
	at.open = func(v valuation) (side, side) {
		was, is := p.sides(v)
		if was.scope != nil && is.scope != nil {
			was.names, is.names = was.scope.Instance(pair.was, key).Names(), is.scope.Instance(pair.is, newKey).Names()
		}
		return was, is
	}
	return at
}

// enter goes from an instance of a call to its module.
func (p *place) enter(child *modulePair) *place {
	key := p.path.Last().Key
	inside := &place{modulePair: child, path: p.path, call: p}
	inside.module = inside
	inside.open = func(v valuation) (side, side) {
		was, is := p.sides(v)
		if was.scope == nil || is.scope == nil {
			return side{}, side{}
		}
		return side{scope: was.scope.Child(p.block.was.Name(), key)}, side{scope: is.scope.Child(p.block.is.Name(), p.module.newKey(p.block.was, key))}
	}
	return inside
}

// binding goes inside a loop, in which a name has the value that bind gives it on each side.
func (p *place) binding(name string, reached effect, bind func(was, is side) (cty.Value, cty.Value)) *place {
	inside := *p
	inside.opened, inside.bound = [valuations]*[2]side{}, map[string]effect{}
	maps.Copy(inside.bound, p.bound)
	inside.bound[name] = reached
	inside.open = func(v valuation) (side, side) {
		was, is := p.sides(v)
		old, now := bind(was, is)
		return was.with(name, old), is.with(name, now)
	}
	return &inside
}

func bindUnknown(side, side) (cty.Value, cty.Value) { return cty.DynamicVal, cty.DynamicVal }
