package rule

import (
	"github.com/hashicorp/hcl/v2"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/graph"
	"steadyplan/checks/match"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// Run is one plan and all that is known around it.
type Run struct {
	*Review
	// Plan.Root is set whenever the root is certain.
	Plan    *plan.Plan
	Matches *match.Result
	// NoPlan is set for a module that is compared with its base. Its Plan is empty, and has the module's folder as Root.
	NoPlan bool
	// Head is nil when there is no source or the root is unclear. Base is also nil for a new root, or with no base.
	Head, Base *source.Root
	// Folders are the root and the local modules that it uses, in order.
	Folders []string
	// Findings are those of the rules that have run so far.
	Findings []finding.Finding

	shared map[any]any
}

// Shared computes a T once for each Run, so that several rules can draw on one analysis.
func Shared[T any](run *Run, compute func(*Run) T) T { return once(&run.shared, run, compute) }

func once[Of, T any](values *map[any]any, of Of, compute func(Of) T) T {
	key := (*T)(nil)
	if value, ok := (*values)[key].(T); ok {
		return value
	}
	value := compute(of)
	if *values == nil {
		*values = map[any]any{}
	}
	(*values)[key] = value
	return value
}

// Graph returns what depends on what.
func (r *Run) Graph() *graph.Graph {
	return Shared(r, func(r *Run) *graph.Graph { return graph.New(r.Plan, r.Head) })
}

// IsWhole reports whether the plan shows every object of its root.
func (r *Run) IsWhole() bool { return !r.Plan.Failed && r.Plan.Incomplete == "" }

type changeIndex map[string][]*plan.Change

// ChangesAt returns the changes of one instance of a resource or of a module call, but for deposed objects.
func (r *Run) ChangesAt(at addrs.Path) []*plan.Change {
	return Shared(r, func(r *Run) changeIndex {
		index := make(changeIndex, len(r.Plan.Changes))
		for _, change := range r.Plan.Changes {
			path := addrs.PathOf(change.Address)
			for depth := range path {
				if id := path[:depth+1].String(); change.Deposed == "" {
					index[id] = append(index[id], change)
				}
			}
		}
		return index
	})[at.String()]
}

// ChangeAt returns the change of one resource instance, or nil.
func (r *Run) ChangeAt(at addrs.Path) *plan.Change {
	if changes := r.ChangesAt(at); len(changes) == 1 && len(changes[0].Address.Module) == len(at)-1 {
		return changes[0]
	}
	return nil
}

// Locate points at the first line of a resource's block, or of the nearest module call that leads to it.
func (r *Run) Locate(address addrs.Address) finding.Location {
	if block := r.Head.Nearest(address); block != nil {
		return At(block.Syntax.DefRange())
	}
	return finding.Location{}
}

// At turns a range of the head into a location.
func At(where hcl.Range) finding.Location {
	return finding.Location{File: where.Filename, Line: where.Start.Line, EndLine: where.End.Line}
}

// maxScopes bounds the walk over module instances, whose number multiplies with each level.
const maxScopes = 1 << 16

type scopeIndex map[string][]*source.Scope

// Scopes returns the instances of the module in a folder: those that the source declares, and those that only the plan knows.
func (r *Run) Scopes(dir string) []*source.Scope { return Shared(r, indexScopes)[dir] }

func indexScopes(r *Run) scopeIndex {
	index, seen := scopeIndex{}, map[*source.Scope]bool{}
	add := func(scope *source.Scope) {
		if scope != nil && !seen[scope] {
			seen[scope], index[scope.Module.Dir] = true, append(index[scope.Module.Dir], scope)
		}
	}
	var declared func(*source.Scope)
	declared = func(scope *source.Scope) {
		add(scope)
		for _, call := range scope.Module.Blocks("module") {
			instances, _ := scope.Instances(call)
			for _, instance := range instances {
				if child := scope.Child(call.Name(), instance.Key); child != nil && !child.Module.ReadOnly && len(seen) < maxScopes {
					declared(child)
				}
			}
		}
	}
	declared(r.Head.Top)
	for _, change := range r.Plan.Changes {
		for depth := range change.Address.Module {
			if change.Stays() {
				add(r.Head.Scope(change.Address.Module[:depth+1]))
			}
		}
	}
	return index
}
