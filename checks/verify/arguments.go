package verify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/source"
)

// evaluates fails if an attribute that the edits reach has an error that it did not have. Its value may change.
func (p *place) evaluates(was, is hclsyntax.Attributes, block *source.Block) error {
	for _, name := range slices.Sorted(maps.Keys(is)) {
		if block != nil && (name == "depends_on" || name == "providers") || p.effectOn(block, was[name], is[name], p.bound) == untouched {
			continue
		}
		before, after := p.sides(planned)
		if _, ok := after.eval(is[name].Expr); ok {
			continue
		}
		if was[name] != nil {
			if _, worked := before.eval(was[name].Expr); !worked {
				continue
			}
		}
		return fmt.Errorf("%s would fail to evaluate", describe(is[name]))
	}
	return nil
}

func describe(attribute *hclsyntax.Attribute) string {
	return fmt.Sprintf("%s at %s:%d", attribute.Name, attribute.SrcRange.Filename, attribute.SrcRange.Start.Line)
}

func (p *place) compareBodies(kind string, was, is *hclsyntax.Body) error {
	names := slices.AppendSeq(slices.Collect(maps.Keys(was.Attributes)), maps.Keys(is.Attributes))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if err := p.compareArgument(kind, was.Attributes[name], is.Attributes[name]); err != nil {
			return err
		}
	}
	were, are := was.Blocks, is.Blocks
	if len(are) == len(were)+1 && are[len(were)].Type == "lifecycle" {
		were = append(slices.Clip(were), &hclsyntax.Block{Type: "lifecycle", Body: &hclsyntax.Body{}})
	}
	if !slices.EqualFunc(were, are, func(a, b *hclsyntax.Block) bool { return a.Type == b.Type && slices.Equal(a.Labels, b.Labels) }) {
		return fmt.Errorf("%s would have other nested blocks", p.path)
	}
	for i, nested := range were {
		var err error
		if nested.Type == "dynamic" {
			err = p.compareDynamic(nested, are[i])
		} else {
			err = p.compareBodies(nested.Type, nested.Body, are[i].Body)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// compareArgument takes nil for the side that lacks the argument.
func (p *place) compareArgument(kind string, was, is *hclsyntax.Attribute) error {
	either := cmp.Or(was, is)
	switch reached := p.effectOn(p.block.was, was, is, p.bound); {
	case kind == "import" && either.Name == "to" && was != nil && is != nil:
		return p.compareImport(was, is)
	case reached == untouched, either.Name == "depends_on", !source.HoldsReferences(kind, either.Name) && was != nil && is != nil:
		return nil
	case kind == "lifecycle" && either.Name == "replace_triggered_by", kind == "action_trigger" && either.Name == "actions":
		return p.compareTriggers(was, is)
	case reached == changedOnPurpose && is != nil:
		return p.evaluates(hclsyntax.Attributes{is.Name: was}, hclsyntax.Attributes{is.Name: is}, p.block.was)
	case was == nil || is == nil:
		return fmt.Errorf("%s would be added or taken away", describe(either))
	}
	likeness := p.same(was.Expr, is.Expr)
	if likeness == source.Equal || likeness != source.Unsure && p.restores(was, is) {
		return nil
	}
	switch likeness {
	case source.LessKnown:
		return p.becomesUnknown(was, is)
	case source.Unsure:
		return fmt.Errorf("%s cannot be shown to keep its value", describe(was))
	default:
		return fmt.Errorf("%s would get another value", describe(was))
	}
}

// becomesUnknown allows that only in an object which is to be re-created, and in an output of the root.
func (p *place) becomesUnknown(was, is *hclsyntax.Attribute) error {
	change := p.run.ChangeAt(p.path)
	switch {
	case p.expect.predicted == nil:
	case p.block.was.Syntax.Type == "output" && p.parent == nil:
		return nil
	case p.block.was.Syntax.Type != "resource" || change == nil || !p.expect.allowsRecreation(p.run, change):
	case change.Creates():
		return nil
	case p.compareIn(predicted, was.Expr, is.Expr) == source.Equal:
		p.recreated[change] = true
		return nil
	}
	return fmt.Errorf("%s would not be known until the apply", describe(was))
}

// compareDynamic compares the blocks that are made, however the collection is spelled.
func (p *place) compareDynamic(was, is *hclsyntax.Block) error {
	old, now := was.Body.Attributes["for_each"], is.Body.Attributes["for_each"]
	iterator := source.Iterator(was)
	if old == nil || now == nil || iterator != source.Iterator(is) {
		return fmt.Errorf("%s would have other nested blocks", p.path)
	}
	compare := func(inside *place) error {
		return inside.compareBodies(was.Type, &hclsyntax.Body{Blocks: was.Body.Blocks}, &hclsyntax.Body{Blocks: is.Body.Blocks})
	}
	reached := p.effectOn(p.block.was, old, now, p.bound)
	if reached == changedOnPurpose {
		return compare(p.binding(iterator, reached, bindUnknown))
	}
	before, after := p.sides(planned)
	were, known := elementsOf(before, old)
	are, stillKnown := elementsOf(after, now)
	switch {
	case !known && p.same(old.Expr, now.Expr) == source.Equal:
		return compare(p.binding(iterator, untouched, bindUnknown))
	case !known || !stillKnown || len(were) != len(are):
		return fmt.Errorf("%s would make other blocks", describe(old))
	}
	for i := range min(len(were), p.sampled) {
		pick := func(s side, collection *hclsyntax.Attribute) cty.Value {
			if elements, _ := elementsOf(s, collection); i < len(elements) {
				return elements[i]
			}
			return cty.DynamicVal
		}
		if err := compare(p.binding(iterator, reached, func(was, is side) (cty.Value, cty.Value) { return pick(was, old), pick(is, now) })); err != nil {
			return err
		}
	}
	return nil
}

// elementsOf returns the values that a dynamic block's iterator takes.
func elementsOf(s side, forEach *hclsyntax.Attribute) (elements []cty.Value, known bool) {
	collection, _ := s.eval(forEach.Expr)
	collection, _ = collection.Unmark()
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() {
		return nil, false
	}
	for key, value := range collection.Elements() {
		elements = append(elements, cty.ObjectVal(map[string]cty.Value{"key": key, "value": value}))
	}
	return elements, true
}
