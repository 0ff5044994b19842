package source

import (
	"iter"
	"maps"
	"slices"

	"steadyplan/checks/addrs"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
)

// Declared yields the managed instances that the source is certain to declare, of blocks that the plan's
// configuration has too.
func (r *Root) Declared() iter.Seq[addrs.Address] {
	return func(yield func(addrs.Address) bool) {
		if r != nil && r.Plan.Config != nil {
			r.Top.eachDeclared(r.Plan.Config.RootModule, yield)
		}
	}
}

func (s *Scope) eachDeclared(planned *tfjson.ConfigModule, yield func(addrs.Address) bool) bool {
	if s == nil || planned == nil {
		return true
	}
	for _, resource := range planned.Resources {
		if resource.Mode != tfjson.ManagedResourceMode {
			continue
		}
		for _, instance := range s.certainInstances(s.Module.Resources[resource.Type+"."+resource.Name]) {
			if !yield(addrs.Address{Module: s.Path, Type: resource.Type, Name: resource.Name, Key: instance.Key}) {
				return false
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(planned.ModuleCalls)) {
		for _, instance := range s.certainInstances(s.Module.Calls[name]) {
			if !s.Child(name, instance.Key).eachDeclared(planned.ModuleCalls[name].Module, yield) {
				return false
			}
		}
	}
	return true
}

func (s *Scope) certainInstances(block *Block) []Instance {
	if block == nil || s.Module.Broken {
		return nil
	}
	if enabled := block.enabled(); enabled != nil {
		if value, sensitive := Unmark(s.Eval(enabled, Instance{})); sensitive || !value.RawEquals(cty.True) {
			return nil
		}
	}
	if expansion := s.expand(block); !expansion.fromSecret {
		return expansion.instances
	}
	return nil
}

// enabled returns OpenTofu's switch for a block, or nil.
func (b *Block) enabled() hclsyntax.Expression {
	for _, lifecycle := range b.Nested("lifecycle") {
		if argument := lifecycle.Body.Attributes["enabled"]; argument != nil {
			return argument.Expr
		}
	}
	return nil
}

// Lacks reports whether the source is certain not to declare the instance. A nil Root lacks them all.
func (r *Root) Lacks(address addrs.Address) bool {
	if r == nil {
		return true
	}
	declared, certain := r.declares(address)
	return certain && !declared
}

// MayHaveNone reports whether a resource, or a module call that leads to it, is written so that it can have no instance.
func (r *Root) MayHaveNone(address addrs.Address) bool {
	optional := func(block *Block) bool { return block != nil && (block.Repetition() != nil || block.enabled() != nil) }
	scope := r.Top
	for _, call := range address.Module {
		if optional(scope.Module.Calls[call.Name]) {
			return true
		}
		if scope = scope.Child(call.Name, call.Key); scope == nil {
			return false
		}
	}
	return optional(scope.Module.Resources[address.LocalName()])
}
