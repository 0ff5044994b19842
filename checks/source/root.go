package source

import (
	"github.com/hashicorp/hcl/v2"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
)

// Root is a root module and the modules below it, evaluated with the values of one plan.
// It caches as it goes and is not safe for concurrent use. The methods of a nil Root find nothing.
type Root struct {
	Repo *Repo
	Dir  string
	Plan *plan.Plan
	// Top is the root module's own scope.
	Top *Scope

	// head is set on a base, whose resources have the values of the state.
	head    *Root
	tracing bool
	traced  *Root

	functions *hcl.EvalContext
	objects   map[string][]object
	varFiles  []*File
	// depth counts the evaluations in progress, which nest as one value names another.
	depth  int
	budget *budget
}

// Root opens the root module in a folder, and returns nil if there is none.
func (r *Repo) Root(dir string, p *plan.Plan) *Root { return r.open(dir, p, nil, false) }

func (r *Repo) open(dir string, p *plan.Plan, head *Root, tracing bool) *Root {
	module := r.module(dir, p.OpenTofu)
	if module == nil {
		return nil
	}
	root := &Root{Repo: r, Dir: dir, Plan: p, head: head, tracing: tracing, budget: r.newEffort(dir, p)}
	root.functions = &hcl.EvalContext{Functions: root.allFunctions()}
	root.Top = newScope(root, module, nil)
	return root
}

// In returns the same root as it is in the base, where resources have their values from before the plan.
func (r *Root) In(base *Repo) *Root {
	if r == nil {
		return nil
	}
	return base.open(r.Dir, r.Plan, r, false)
}

// Traced returns the same root with every resource attribute marked by its Origin, which Origins reads back.
func (r *Root) Traced() *Root {
	if r == nil || r.tracing {
		return r
	}
	if r.traced == nil {
		r.traced = r.Repo.open(r.Dir, r.Plan, r.head, true)
	}
	return r.traced
}

// Scope returns a module instance, or nil if its source is not in the repository.
func (r *Root) Scope(path addrs.ModulePath) *Scope {
	if scope := r.nearest(path); scope != nil && len(scope.Path) == len(path) {
		return scope
	}
	return nil
}

func (r *Root) nearest(path addrs.ModulePath) *Scope {
	if r == nil {
		return nil
	}
	scope := r.Top
	for _, call := range path {
		child := scope.Child(call.Name, call.Key)
		if child == nil {
			break
		}
		scope = child
	}
	return scope
}

// Block returns the block that declares a resource, or nil.
func (r *Root) Block(address addrs.Address) *Block {
	if scope := r.Scope(address.Module); scope != nil {
		return scope.Module.Resources[address.LocalName()]
	}
	return nil
}

// Nearest returns the block that declares a resource or, failing that, the innermost module call that leads to it.
// That is the place to point at for a resource in a downloaded module, or for one whose block is gone.
func (r *Root) Nearest(address addrs.Address) *Block {
	scope := r.nearest(address.Module)
	if scope == nil {
		return nil
	}
	block := scope.Module.Resources[address.LocalName()]
	if depth := len(scope.Path); depth < len(address.Module) {
		block = scope.Module.Calls[address.Module[depth].Name]
	}
	if block == nil {
		return scope.Call
	}
	return block
}

// Agrees reports whether the source declares the change's instance exactly when the plan keeps it.
// A plan is made from a test merge, or earlier than the files were last edited, so the two can differ.
func (r *Root) Agrees(change *plan.Change) bool {
	if r == nil {
		return false
	}
	wanted := !change.Actions.Delete() && !change.Actions.Forget()
	declared, certain := r.declares(change.Address)
	return !certain || declared == wanted || change.Deposed != ""
}

func (r *Root) declares(address addrs.Address) (declared, certain bool) {
	scope := r.Top
	for _, call := range address.Module {
		if declared, certain := scope.declares(scope.Module.Calls[call.Name], call.Key); !declared || !certain {
			return declared, certain
		}
		if scope = scope.Child(call.Name, call.Key); scope == nil {
			return false, false
		}
	}
	return scope.declares(scope.Module.Resources[address.LocalName()], address.Key)
}

func (s *Scope) declares(block *Block, key addrs.Key) (declared, certain bool) {
	if block == nil || !block.takes(key) {
		return false, !s.Module.Broken
	}
	expansion := s.expand(block)
	_, declared = expansion.byKey[key]
	return declared, expansion.known && (!expansion.fromSecret || !s.Root.Plan.Packed)
}

// takes reports whether the key is of the kind that the block's repetition gives.
func (b *Block) takes(key addrs.Key) bool {
	_, isIndex := key.Index()
	_, isName := key.Name()
	return isIndex == (b.Arguments["count"] != nil) && isName == (b.Arguments["for_each"] != nil)
}
