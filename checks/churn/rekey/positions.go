package rekey

import (
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/provider"
	"steadyplan/checks/source"
)

var errPositionalValue = errors.New("an argument is computed from the position, so the objects would change even if they were moved")

var (
	// label matches the arguments in which a position is only shown, and ordering those in which it says what comes first.
	label    = regexp.MustCompile(`(^|[._])(tags|labels|annotations|description|comment|display_name|lifecycle|provisioner)($|[._])`)
	ordering = regexp.MustCompile(`(^|[._])(priority|precedence|order|rank|weight|rule_number|rule_no)($|[._])`)
)

// needsOldIndex reports whether an object has to keep its former position in the argument, since a new one might replace it.
// An order that the author changed is never undone.
func needsOldIndex(sites []*site, block *source.Block, path []string) bool {
	dotted := strings.Join(slices.DeleteFunc(slices.Clone(path), func(step string) bool { return step == "content" }), ".")
	if label.MatchString(dotted) || ordering.MatchString(dotted) && slices.ContainsFunc(sites, (*site).reordered) {
		return false
	}
	if block.Syntax.Type != "resource" {
		return true
	}
	facts := provider.For(block.Syntax.Labels[0])
	return !facts.Listed || facts.Forces(dotted) || facts.Role(path[0]) == provider.Name
}

// reordered reports whether the list changed in any way but by losing entries and gaining some at its end.
func (s *site) reordered() bool {
	olds := slices.SortedFunc(maps.Keys(s.next), addrs.Key.Compare)
	for i, old := range olds {
		if s.next[old].Compare(old) > 0 || i > 0 && s.next[old].Compare(s.next[olds[i-1]]) < 0 {
			return true
		}
	}
	return false
}

// ownElement rewrites what a member takes from count.index, or from an each.key that is a position.
func (a *argument) ownElement(expr hclsyntax.Expression) ([]finding.Edit, bool) {
	if !a.member {
		return nil, false
	}
	if isName(expr, "count", "index") || isName(expr, "each", "key") {
		if _, plain := expr.(*hclsyntax.ScopeTraversalExpr); plain {
			return as(expr.Range(), a.place(nil))
		}
	}
	collection := indexed(expr)
	if collection == nil {
		return nil, false
	}
	if block, rest := a.whole(bare(collection)); block != nil {
		// element() wraps around, which matters only where the guards let the two blocks differ in number.
		return as(expr.Range(), block.RefName()+"[each.key]"+rest)
	}
	chained := !a.counted && repetitionOf(a.block).chainedTo != nil
	if meaning(a.module, collection) == meaning(a.module, a.list) && !chained {
		return as(expr.Range(), "each.value")
	}
	keys, values := callOf(defined(a.module, a.list), "keys", 1), callOf(defined(a.module, collection), "values", 1)
	if a.counted && keys != nil && values != nil && meaning(a.module, keys[0]) == meaning(a.module, values[0]) {
		return as(expr.Range(), a.operand(keys[0])+"[each.key]")
	}
	var key hclsyntax.Expression
	switch expr := expr.(type) {
	case *hclsyntax.IndexExpr:
		key = expr.Key
	case *hclsyntax.FunctionCallExpr:
		key = expr.Args[1]
	}
	place := a.place(collection)
	if callOf(key, "tonumber", 1) != nil {
		place = "tonumber(" + place + ")"
	}
	return append(replacing(collection, a.value), edit.Replace(key.Range(), place)), true
}

// place is what count.index becomes: the element's present position or, where that would change the object, its former one.
// The collection is the one that it picks from, or nil.
func (a *argument) place(collection hclsyntax.Expression) string {
	shifted := slices.ContainsFunc(a.ordered, (*site).shifted)
	if !needsOldIndex(a.ordered, a.block, a.path) || !shifted && ordering.MatchString(a.attribute.Name) ||
		collection != nil && a.parallel(collection, shifted) ||
		shifted && keepsValue(a.ordered, a.block, a.path[0]) {
		return a.position()
	}
	if !a.declareOldIndexes() {
		if shifted {
			a.err = errPositionalValue
		}
		return a.position()
	}
	a.usesOldIndex[position{a.attribute.SrcRange.Filename, a.attribute.SrcRange.Start.Byte}] = true
	return "local." + a.OldIndexes + "[each.key]"
}

// parallel reports whether a second list has an entry for each element, and was edited along with the first.
func (c *converter) parallel(collection hclsyntax.Expression, shifted bool) bool {
	for _, s := range c.ordered {
		now, _ := source.Unmark(s.scope.Eval(collection, source.Instance{}))
		if !now.IsKnown() || now.IsNull() || !now.CanIterateElements() {
			continue
		}
		if now.LengthInt() != len(s.instanceKeys) {
			return false
		}
		if base := s.world.Base.Scope(s.scope.Path); base != nil && shifted && s.shifted() {
			if before, _ := source.Unmark(base.Eval(collection, source.Instance{})); before.IsWhollyKnown() && before.RawEquals(now) {
				return false
			}
		}
	}
	return true
}

// keepsValue reports whether the plan shows each of a resource's objects with the same attribute at its new position.
func keepsValue(sites []*site, block *source.Block, attribute string) bool {
	same, differs := compareAcrossShift(sites, block, attribute)
	return same && !differs
}

// compareAcrossShift reports whether the attribute is known to stay the same for some shifted object, and to differ for some.
func compareAcrossShift(sites []*site, block *source.Block, attribute string) (same, differs bool) {
	if block.Syntax.Type != "resource" {
		return false, false
	}
	for _, s := range sites {
		for old, slot := range s.next {
			from, to := s.world.changesAt(pathIn(s.scope, block, old)), s.world.changesAt(pathIn(s.scope, block, slot))
			if old == slot || len(from) == 0 || len(to) == 0 {
				continue
			}
			before, after := from[0].Before.Attr(attribute), to[0].After.Attr(attribute)
			if !before.IsNull() && !after.HasUnknown() {
				equal := reflect.DeepEqual(before.Raw(), after.Raw())
				same, differs = same || equal, differs || !equal
			}
		}
	}
	return same, differs
}

// declareOldIndexes declares the local that maps each key to its former position, and reports whether one map serves every site.
func (c *converter) declareOldIndexes() bool {
	if c.OldIndexes != "" {
		return true
	}
	table := c.ordered[0].oldIndexes(c.Group)
	if slices.ContainsFunc(c.ordered, func(s *site) bool { return s.oldIndexes(c.Group) != table }) {
		return false
	}
	leader := c.Group.Blocks[0]
	c.OldIndexes = freeName(leader.Syntax.Labels[len(leader.Syntax.Labels)-1]+"_positions", func(name string) bool { return c.module.Locals[name] != nil })
	text := "locals {\n  # Values are computed from these, so they must not change. Give each new entry a free one.\n"
	c.Edits = append(c.Edits, edit.Above(leader, text+"  "+c.OldIndexes+" = {\n"+table+"  }\n}\n"))
	return true
}

// oldIndexes lists the survivors with the positions that they had. A new element gets one that none had, or else a vacated one.
func (s *site) oldIndexes(f *RepeatGroup) string {
	former, used := map[addrs.Key]addrs.Key{}, map[addrs.Key]bool{}
	for old, slot := range s.next {
		former[slot], used[old] = old, true
	}
	var unheld, vacated []addrs.Key
	for _, slot := range s.instanceKeys {
		switch held := s.held(f, slot); {
		case used[slot]:
		case held && !s.taken[slot]:
			former[slot] = slot
		case held:
			vacated = append(vacated, slot)
		default:
			unheld = append(unheld, slot)
		}
	}
	free := slices.Concat(unheld, vacated)
	var table strings.Builder
	for i, slot := range s.instanceKeys {
		pinned, survives := former[slot]
		if !survives && len(free) > 0 {
			pinned, free = free[0], free[1:]
		}
		table.WriteString("    " + addrs.Quote(s.keys[i]) + " = " + writtenKey{pinned}.inner() + "\n")
	}
	return table.String()
}
