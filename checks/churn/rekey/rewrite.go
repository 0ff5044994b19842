// Package rekey rewrites blocks that are keyed by position: to for_each with lasting keys or, failing that, under a new name.
//
// It is part of the steadyplan program and is no public API.
package rekey

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

type firstPlan struct{ *source.Root }

// unapplied returns the scope as a first plan sees it, in which no resource has a value yet.
func unapplied(run *rule.Run, scope *source.Scope) *source.Scope {
	return rule.Shared(run, func(run *rule.Run) firstPlan {
		// Data sources are read while planning.
		return firstPlan{run.Head.With(run.HeadRepo, source.Options{Address: func(change *plan.Change) (addrs.Address, bool) {
			return change.Address, change.Actions == nil
		}})}
	}).Scope(scope.Path)
}

// Rewrite is an edit of the source that gives a group's instances new addresses. It holds no moved blocks.
type Rewrite struct {
	Group *RepeatGroup
	Edits []finding.Edit
	// Renamed is the block that gets the label NewName. It is nil for a conversion to for_each.
	Renamed *source.Block
	NewName string
	// OldIndexes names the local that keeps each instance's former position, if the rewrite needs one.
	OldIndexes string

	sites map[siteID]*site
	// usesOldIndex holds the arguments whose values the pins change on purpose.
	usesOldIndex map[position]bool
}

// position is where an attribute starts in the head.
type position struct {
	file string
	at   int
}

// Dir is the folder of the module that the rewrite edits.
func (r *Rewrite) Dir() string {
	if r.Renamed != nil {
		return r.Renamed.Module.Dir
	}
	return r.Group.Blocks[0].Module.Dir
}

// Keys returns the for_each keys in one instance of the module, in list order.
func (r *Rewrite) Keys(run *rule.Run, module addrs.Path) []string {
	if s := r.sites[siteID{run, module.String()}]; s != nil {
		return s.keys
	}
	return nil
}

// Readdress returns what an address of the head becomes.
func Readdress(run *rule.Run, rewrites []*Rewrite, at addrs.Path) addrs.Path {
	if len(rewrites) == 0 {
		return at
	}
	next := slices.Clone(at)
	for depth, block := range run.Head.Blocks(at) {
		for _, r := range rewrites {
			switch {
			case r.Renamed != nil && r.renames(block):
				next[depth].Name = renamedStep(block)
			case r.Renamed == nil && r.Group.Has(block):
				if s := r.sites[siteID{run, at[:depth].String()}]; s != nil {
					if i, ok := s.indexes[at[depth].Key]; ok {
						next[depth].Key = addrs.NameKey(s.keys[i])
					}
				}
			}
		}
	}
	return next
}

// Blocks returns those that get another name or other keys.
func (r *Rewrite) Blocks() []*source.Block {
	if r.Renamed != nil && !r.Group.Has(r.Renamed) {
		return []*source.Block{r.Renamed}
	}
	return r.Group.Blocks
}

// UsesOldIndex reports whether the rewrite gives an argument the value that it had before the shift.
func (r *Rewrite) UsesOldIndex(attribute *hclsyntax.Attribute) bool {
	return r.usesOldIndex[position{attribute.SrcRange.Filename, attribute.SrcRange.Start.Byte}]
}
