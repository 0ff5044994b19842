package source

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
)

// Root is a root module and the modules below it, evaluated with the values of one plan.
// It caches as it goes, and neither it nor its views are safe for concurrent use. The methods of a nil Root find nothing.
type Root struct {
	Repo *Repo
	// Home is the folder that was planned, and Dir that of the root module. They differ for a Terragrunt unit.
	Home, Dir string
	// Unit is nil unless Terragrunt plans the root.
	Unit *Unit
	Plan *plan.Plan
	// Top is the root module's own scope.
	Top *Scope

	options Options
	shared  *sharedByViews
	// head is set on a base, whose resources have the values of the state.
	head *Root
	// origin is set on a view of other source than was planned.
	origin *Root
	// triedWorkspace is set on the views that test a name for the workspace.
	triedWorkspace cty.Value
	tracing        bool
	traced         *Root

	functions *hcl.EvalContext
	objects   map[string][]Object
	varFiles  []*File
	called    map[string]*Module
	releases  map[release]*Module
	// depth counts the evaluations in progress, which nest as one value names another.
	depth  int
	budget *budget
}

// sharedByViews is what does not depend on values, and so serves every view of one plan's root.
type sharedByViews struct {
	// first is the root as it was planned.
	first      *Root
	workspace  cty.Value
	downloads  *downloads
	traversals map[hclsyntax.Expression][]hcl.Traversal
	// planned are the objects at the plan's own addresses.
	planned map[string][]Object
	// trials is the one budget of all views with edited source.
	trials *budget
}

// Options make a view of a root, in which some values are not those of the plan.
type Options struct {
	// Address gives each of the plan's instances another address, or none. For a data source that was read, Actions is nil.
	Address func(*plan.Change) (addrs.Address, bool)
	// Value gives an instance another value.
	Value func(Object) cty.Value
	// Output gives the outputs of modules whose text is not here, which are otherwise unknown.
	Output func(module addrs.ModulePath, name string) cty.Value
	// FromFiles says which of the root's variables to take from the files that set them, and not from the plan.
	FromFiles func(name string) bool
	// VarFiles, if not nil, stand in place of the plan's.
	VarFiles []string
	// Inputs, if not nil, are all that the root's variables are given, as when a module is opened without its caller.
	Inputs map[string]cty.Value
}

// AllVariables is the FromFiles of a view that takes no variable from the plan.
func AllVariables(string) bool { return true }

// Root opens the configuration that was planned in a folder, and returns nil if none of it is here.
func (r *Repo) Root(home string, p *plan.Plan) *Root {
	shared := &sharedByViews{
		downloads: newDownloads(r.ModuleOf(home), p), traversals: map[hclsyntax.Expression][]hcl.Traversal{},
		trials: &budget{left: trialShares * effortFor(p), stop: new(error)},
	}
	shared.first = r.open(Root{Home: home, Plan: p, shared: shared, budget: &budget{left: effortFor(p), stop: new(error)}})
	return shared.first
}

func (r *Repo) open(root Root) *Root {
	var module *Module
	if root.Unit = r.Unit(root.Home); root.Unit != nil {
		if module = root.fetchedModule(r); module == nil {
			module = r.unitModule(root.Unit, root.Plan.OpenTofu)
		}
	} else {
		module = r.module(root.Home, root.Plan.OpenTofu)
	}
	if module == nil {
		return nil
	}
	root.Repo, root.Dir, root.called = r, module.Dir, map[string]*Module{}
	root.functions = pureContext.NewChild()
	root.functions.Functions = map[string]function.Function{}
	root.Top = newScope(&root, module, nil)
	if root.Plan.Config != nil {
		root.Top.planned = root.Plan.Config.RootModule
	}
	return &root
}

// view returns a root like this one that has evaluated nothing yet.
func (r *Root) view() Root {
	return Root{
		Home: r.Home, Plan: r.Plan, options: r.options, shared: r.shared, head: r.head, origin: r.origin,
		budget: &budget{left: effortFor(r.Plan), stop: r.budget.stop},
	}
}

// With returns a view of the root in a repository, which is its own or one with edits laid over that.
// Running out of budget with edited source stops no work on the source as it is.
func (r *Root) With(repo *Repo, options Options) *Root {
	if r == nil {
		return nil
	}
	view := r.view()
	if view.options = options; repo != r.Repo {
		view.origin = cmp.Or(r.origin, r)
	}
	if repo.original != nil && r.Err() == nil {
		view.budget = r.shared.trials
	}
	return repo.open(view)
}

// In returns the same root as it is in the base, where resources have their values from before the plan.
func (r *Root) In(base *Repo) *Root {
	if r == nil {
		return nil
	}
	view := r.view()
	view.head, view.origin, view.budget.stop = r, r, new(error)
	return base.open(view)
}

// Traced returns the same root with every resource attribute marked by its Origin, which Origins reads back.
func (r *Root) Traced() *Root {
	if r == nil || r.tracing {
		return r
	}
	if r.traced == nil {
		view := r.view()
		view.tracing = true
		r.traced = r.Repo.open(view)
	}
	return r.traced
}

// Traversals returns an expression's references. It remembers them, since HCL walks the whole expression each time.
func (r *Root) Traversals(expr hclsyntax.Expression) []hcl.Traversal {
	switch expr.(type) {
	case nil:
		return nil
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.LiteralValueExpr:
		return expr.Variables()
	}
	traversals, seen := r.shared.traversals[expr]
	if !seen {
		traversals = expr.Variables()
		r.shared.traversals[expr] = traversals
	}
	return traversals
}

// Refs returns what an expression refers to.
func (r *Root) Refs(expr hclsyntax.Expression) []addrs.Ref {
	return addrs.ParseRefs(r.Traversals(expr))
}

// Scope returns a module instance, or nil if its text is not here.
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
// It keeps to the repository, and so is the place to point at for a resource that was downloaded or whose block is gone.
func (r *Root) Nearest(address addrs.Address) *Block {
	var nearest *Block
	for _, block := range r.Blocks(addrs.PathOf(address)) {
		if block.File.ReadOnly {
			break
		}
		nearest = block
	}
	return nearest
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
