package churn

import (
	"slices"
	"strings"

	"steadyplan/checks/finding"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// answers tells whether a data source that is asked the same will answer the same once the plan's other changes are applied.
type answers struct {
	in          *rule.Run
	anyDeferred bool
	// pending are the changes that do something, by block.
	pending map[graph.Node][]*plan.Change
	blocks  []graph.Node
	awaited map[graph.Node][]*plan.Change
	known   map[read]answer
}

type answer struct {
	// changes is set when the plan changes what is looked up, and doubt when something may.
	changes bool
	doubt   finding.Text
}

func newAnswers(in *rule.Run) *answers {
	a := &answers{in: in, pending: map[graph.Node][]*plan.Change{}, awaited: map[graph.Node][]*plan.Change{}, known: map[read]answer{}}
	a.anyDeferred = slices.ContainsFunc(in.Plan.Changes, func(change *plan.Change) bool { return change.Actions.Read() })
	for _, change := range in.Plan.Changes {
		if !a.anyDeferred || change.Address.Data || change.Actions.NoOp() || change.Actions.Forget() || change.Deposed != "" {
			continue
		}
		node := in.Graph().Node(change.Address)
		if a.pending[node] == nil {
			a.blocks = append(a.blocks, node)
		}
		a.pending[node] = append(a.pending[node], change)
	}
	return a
}

func (a *answers) to(r read) answer {
	if _, seen := a.known[r]; !seen {
		a.known[r] = a.find(r)
	}
	return a.known[r]
}

func (a *answers) find(r read) answer {
	if provider.AnswersAlike(r.Address.Type) {
		return answer{}
	}
	var doubt finding.Text
	if provider.AnswersLatest(r.Address.Type) || r.After.Attr("most_recent").Raw() == true {
		doubt = finding.Textf("What %s returns can change between two reads, so the value may really be new.", finding.Code(r.Address.Type))
	}
	asked := textsIn(r.After)
	for _, change := range a.awaitedBy(r.Change) {
		related := provider.MayLookUp(r.Address.Type, change.Address.Type) && !namesAnother(r.Change, change)
		switch {
		case related && !keepsAnswer(r, change):
			return answer{changes: true}
		case related || doubt != nil:
		case a.hasSideEffects(change), change.Deletes() && isNamedIn(change, asked):
			doubt = finding.Textf("It waits for %s, which may change what it finds.", code(change.Address))
		}
	}
	return answer{doubt: doubt}
}

// awaitedBy returns the changes that are applied before a read, or may be.
func (a *answers) awaitedBy(lookup *plan.Change) []*plan.Change {
	g := a.in.Graph()
	node := g.Node(lookup.Address)
	changes, seen := a.awaited[node]
	for i := 0; !seen && i < len(a.blocks); i++ {
		block := a.blocks[i]
		depends, sure := g.DependsOn(node, block)
		// A block that is gone has no place in the graph.
		if gone := block.Block() == nil && block.Config() == nil; gone {
			depends = provider.MayLookUp(lookup.Address.Type, a.pending[block][0].Address.Type)
		} else if !sure {
			follows, _ := g.DependsOn(block, node)
			depends = !follows
		}
		if depends {
			changes = append(changes, a.pending[block]...)
		}
	}
	a.awaited[node] = changes
	return changes
}

// namesAnother reports whether a data source asks by name for another object than the change's.
func namesAnother(lookup, change *plan.Change) bool {
	return lookup.Address.Type == change.Address.Type && slices.ContainsFunc(provider.For(change.Address.Type).Names, func(path string) bool {
		asked, known := lookup.After.At(path).Scalar()
		return known && !slices.ContainsFunc([]plan.Value{change.Before, change.After}, func(object plan.Value) bool {
			name, _ := object.At(path).Scalar()
			return object.At(path).IsUnknown() || provider.Same(path, asked, name)
		})
	})
}

// keepsAnswer reports whether a change to what may be looked up leaves alone both what is read and what it is found by.
func keepsAnswer(r read, change *plan.Change) bool {
	if !change.Before.IsObject() || !change.After.IsObject() {
		return false
	}
	var changed []string
	for _, name := range change.After.Names() {
		if source.Compare(source.FromPlan(change.Before.Attr(name)), source.FromPlan(change.After.Attr(name))) != source.Equal {
			changed = append(changed, name)
		}
	}
	isTags := func(name string) bool { return strings.Contains(name, "tags") || strings.Contains(name, "labels") }
	if slices.ContainsFunc(changed, isTags) && (isTags(r.attribute) || asksByChangedTag(r.Change, change)) ||
		slices.ContainsFunc(changed, func(name string) bool {
			return !isTags(name) && r.After.Attr(name).Shown() != "" && !r.After.Attr(name).IsUnknown()
		}) {
		return false
	}
	if r.Address.Type == change.Address.Type && !change.Before.Attr(r.attribute).IsNull() {
		return !slices.Contains(changed, r.attribute)
	}
	// The data source has its own name for what it returns, so any change of substance may be that.
	return change.Actions.Update() && !slices.ContainsFunc(changed, func(name string) bool { return !isTags(name) && !provider.IsCosmetic(name) })
}

// asksByChangedTag reports whether a data source's arguments hold the key of a tag or label that changes.
func asksByChangedTag(lookup, change *plan.Change) bool {
	asked := textsIn(lookup.After)
	for _, name := range []string{"tags", "tags_all", "labels"} {
		was, is := change.Before.Attr(name), change.After.Attr(name)
		for _, key := range slices.Concat(was.Names(), is.Names()) {
			old, _ := was.Attr(key).Scalar()
			now, _ := is.Attr(key).Scalar()
			if old != now && slices.ContainsFunc(asked, func(text string) bool { return strings.Contains(text, key) }) {
				return true
			}
		}
	}
	return false
}

// hasSideEffects reports whether applying a change can make or alter objects that the plan does not show.
func (a *answers) hasSideEffects(change *plan.Change) bool {
	if block := a.in.Head.Block(change.Address); block != nil && len(block.Nested("provisioner")) > 0 && !change.Actions.Update() {
		return true
	}
	return provider.DeploysOthers(change.Address.Type)
}

// isNamedIn reports whether one of the texts holds the name of a change's old object.
func isNamedIn(change *plan.Change, texts []string) bool {
	return slices.ContainsFunc(append([]string{"id"}, provider.For(change.Address.Type).Names...), func(path string) bool {
		name, _ := change.Before.At(path).Scalar()
		return name != "" && slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, name) })
	})
}

// textsIn returns the known texts in an object, and the keys of its maps.
func textsIn(object plan.Value) []string {
	var texts []string
	var collect func(value plan.Value, isMap bool)
	collect = func(value plan.Value, isMap bool) {
		if text, ok := value.Raw().(string); ok {
			texts = append(texts, text)
		}
		for _, element := range value.Elements() {
			collect(element, false)
		}
		for _, name := range value.Names() {
			if collect(value.Attr(name), true); isMap {
				texts = append(texts, name)
			}
		}
	}
	collect(object, false)
	return texts
}
