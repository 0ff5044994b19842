package rekey

import (
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

var errChangesMeaning = errors.New("the rewritten source would not evaluate to the same instances and values")

// Verify evaluates the modules that the rewrites edit, before and after, and fails unless they mean the same:
// the same instances under their new addresses, with the same arguments, locals and outputs.
func Verify(w *World, edited *source.Repo, rewrites []*Rewrite) error {
	before, after := *w.Head.Plan, *w.Head.Plan
	before.Changes, after.Changes, after.DataSources = nil, nil, nil
	for _, change := range w.Head.Plan.Changes {
		if Stays(change) {
			filled := *change
			filled.After = withStandIns(change)
			readdressed := filled
			readdressed.Address = Readdress(w, rewrites, addrs.PathOf(change.Address)).Address()
			before.Changes, after.Changes = append(before.Changes, &filled), append(after.Changes, &readdressed)
		}
	}
	for _, read := range w.Head.Plan.DataSources {
		read.Address = Readdress(w, rewrites, addrs.PathOf(read.Address)).Address()
		after.DataSources = append(after.DataSources, read)
	}
	was, is := w.Head.Repo.Root(w.Head.Dir, &before), edited.Root(w.Head.Dir, &after)
	for _, r := range rewrites {
		for _, scope := range sample(w.Scopes(r.Dir())) {
			inside := Readdress(w, rewrites, addrs.PathOf(addrs.Address{Module: scope.Path})).Modules()
			c := comparison{world: w, rewrites: rewrites, was: was.Scope(scope.Path), is: is.Scope(inside)}
			if c.is == nil || c.is.Module.Broken || !c.modulesAgree(r) {
				return errChangesMeaning
			}
		}
	}
	return nil
}

// withStandIns gives each unknown attribute a value of its own, so that a mix-up of instances shows.
func withStandIns(change *plan.Change) plan.Value {
	fields, _ := change.After.Raw().(map[string]any)
	if fields == nil || !change.After.HasUnknown() {
		return change.After
	}
	fields = maps.Clone(fields)
	unknown, sensitive, address := map[string]any{}, map[string]any{}, change.Address.String()
	for _, name := range change.After.Names() {
		value := change.After.Attr(name)
		if sensitive[name] = value.IsSensitive(); value.IsUnknown() {
			fields[name] = address + "." + name
		} else {
			unknown[name] = value.HasUnknown()
		}
	}
	return plan.NewValue(fields, unknown, sensitive)
}

// sample keeps the two ends of a long list.
func sample[T any](all []T) []T {
	if len(all) <= 2*sampled {
		return all
	}
	return slices.Concat(all[:sampled], all[len(all)-sampled:])
}

// comparison is one module instance before and after.
type comparison struct {
	world    *World
	rewrites []*Rewrite
	was, is  *source.Scope
}

func (c comparison) modulesAgree(r *Rewrite) bool {
	changed := r.Group.Blocks
	if r.Renamed != nil && !r.Group.Has(r.Renamed) {
		changed = []*source.Block{r.Renamed}
	}
	for _, block := range c.was.Module.Blocks("resource", "data", "module", "output", "locals") {
		if block.File.JSON || !r.Group.Has(block) && !mentions(block.Range.SliceBytes(block.File.Bytes), changed) {
			continue
		}
		if !c.blocksAgree(block) {
			return false
		}
	}
	return true
}

func (c comparison) blocksAgree(block *source.Block) bool {
	switch block.Syntax.Type {
	case "locals":
		return c.bodiesAgree(block.Syntax.Body, &hclsyntax.Body{Attributes: c.is.Module.Locals}, nil, nil)
	case "output":
		other := c.is.Module.Outputs[block.Name()]
		return other != nil && c.bodiesAgree(block.Syntax.Body, other.Syntax.Body, nil, nil)
	}
	becomes := func(key addrs.Key) addrs.Step {
		return Readdress(c.world, c.rewrites, pathIn(c.was, block, key)).Last()
	}
	other := c.is.Module.Block(becomes(addrs.Key{}).Name)
	if other == nil {
		return false
	}
	instances, known := c.was.Instances(block)
	others, stillKnown := c.is.Instances(other)
	if known && (!stillKnown || len(instances) != len(others)) {
		return false
	}
	if forEach := other.Argument("for_each"); forEach != nil && block.Arguments["for_each"] == nil && c.is.Eval(forEach, source.Instance{}).IsMarked() {
		return false
	}
	for _, instance := range sample(instances) {
		key := becomes(instance.Key).Key
		at := slices.IndexFunc(others, func(each source.Instance) bool { return each.Key == key })
		if at < 0 || !c.bodiesAgree(withoutRepetition(block), other.Syntax.Body, instance.Names(), others[at].Names()) {
			return false
		}
	}
	return true
}

func withoutRepetition(block *source.Block) *hclsyntax.Body {
	attributes := maps.Clone(block.Syntax.Body.Attributes)
	delete(attributes, "count")
	delete(attributes, "for_each")
	return &hclsyntax.Body{Attributes: attributes, Blocks: block.Syntax.Body.Blocks}
}

func (c comparison) bodiesAgree(was, is *hclsyntax.Body, wasNames, isNames map[string]cty.Value) bool {
	for name, attribute := range was.Attributes {
		if name == "depends_on" || name == "replace_triggered_by" {
			continue
		}
		if is.Attributes[name] == nil {
			return false
		}
		old, oldProblems := c.was.Evaluate(attribute.Expr, wasNames)
		now, problems := c.is.Evaluate(is.Attributes[name].Expr, isNames)
		pinned := slices.ContainsFunc(c.rewrites, func(r *Rewrite) bool {
			return r.usesOldIndex[position{attribute.SrcRange.Filename, attribute.SrcRange.Start.Byte}]
		})
		if !oldProblems.HasErrors() && (problems.HasErrors() || !pinned && !alike(old, now)) {
			return false
		}
	}
	if len(was.Blocks) != len(is.Blocks) {
		return false
	}
	for i, nested := range was.Blocks {
		if !c.bodiesAgree(nested.Body, is.Blocks[i].Body, iterating(c.was, nested, wasNames), iterating(c.is, is.Blocks[i], isNames)) {
			return false
		}
	}
	return true
}

// iterating adds a dynamic block's iterator to the names, at its first element.
func iterating(scope *source.Scope, block *hclsyntax.Block, names map[string]cty.Value) map[string]cty.Value {
	forEach := block.Body.Attributes["for_each"]
	if block.Type != "dynamic" || len(block.Labels) != 1 || forEach == nil {
		return names
	}
	iterator := block.Labels[0]
	if named := block.Body.Attributes["iterator"]; named != nil {
		iterator = hcl.ExprAsKeyword(named.Expr)
	}
	collection, _ := scope.Evaluate(forEach.Expr, names)
	extended := map[string]cty.Value{}
	maps.Copy(extended, names)
	extended[iterator] = cty.DynamicVal
	for key, value := range parts(collection) {
		extended[iterator] = cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})
		break
	}
	return extended
}

// alike compares values as arguments take them: a list is as good as a tuple, and a map as an object.
func alike(old, now cty.Value) bool {
	old, _ = old.Unmark()
	now, _ = now.Unmark()
	switch {
	case !old.IsKnown():
		return true
	case !now.IsKnown():
		return false
	case old.IsNull() || now.IsNull():
		return old.IsNull() == now.IsNull()
	case !old.CanIterateElements() || !now.CanIterateElements():
		return old.RawEquals(now)
	case old.LengthInt() != now.LengthInt():
		return false
	}
	for a, b := old.ElementIterator(), now.ElementIterator(); a.Next() && b.Next(); {
		oldKey, oldElement := a.Element()
		key, element := b.Element()
		if !alike(oldKey, key) || !alike(oldElement, element) {
			return false
		}
	}
	return true
}
