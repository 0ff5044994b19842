package match

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/source"
)

// incomparable stands for a digest of another plan, which says nothing about a value in this one. It is equal to anything.
const incomparable = plan.DigestPrefix + "elsewhere"

// unpacking makes an object of a packed plan fit to compare with another plan's. Packing hides what has left the root's source,
// and the base still has that.
type unpacking struct {
	facts    *provider.Type
	block    *source.Block
	scope    *source.Scope
	instance source.Instance
	// blind is set once a value that could replace the object has stayed hidden.
	blind bool
	// hiddenName is set when only a digest is left of the object's name.
	hiddenName bool
}

// hasHiddenName reports whether packing has made a sensitive name into a digest, which no other plan shares.
func hasHiddenName(change *plan.Change, object plan.Value) bool {
	return slices.ContainsFunc(provider.For(change.Address.Type).Names, func(path string) bool {
		name, _ := object.At(path).Scalar()
		return isDigest(name) && object.At(path).IsSensitive()
	})
}

func (s *Side) unpacked(old *plan.Change) (object map[string]any, blind bool) {
	if !s.Plan.Packed {
		return fields(old.Before), false
	}
	at := old.StateAddress()
	u := &unpacking{facts: provider.For(at.Type), block: s.Base.Block(at), scope: s.Base.Scope(at.Module), hiddenName: hasHiddenName(old, old.Before)}
	if u.block != nil {
		u.instance = u.scope.Instance(u.block, at.Key)
	}
	object, _ = u.restore(old.Before.Raw(), nil).(map[string]any)
	return object, u.blind
}

func (u *unpacking) restore(raw any, path []string) any {
	switch raw := raw.(type) {
	case map[string]any:
		restored := make(map[string]any, len(raw))
		for name, field := range raw {
			restored[name] = u.restore(field, append(slices.Clip(path), name))
		}
		return restored
	case []any:
		restored := make([]any, len(raw))
		for i, element := range raw {
			restored[i] = u.restore(element, append(slices.Clip(path), strconv.Itoa(i)))
		}
		return restored
	case string:
		if isDigest(raw) {
			return u.restoreText(raw, path)
		}
	}
	return raw
}

func (u *unpacking) restoreText(digest string, path []string) string {
	text, written := u.writtenAt(path)
	dotted, role := strings.Join(path, "."), u.facts.Role(path[0])
	switch {
	case text != "":
		return text
	case u.hiddenName && slices.Contains(u.facts.Names, dotted):
		return incomparable
	case role == provider.Label && !provider.IsCosmetic(dotted), role == provider.Place, slices.Contains(u.facts.Names, dotted),
		len(path) == 2 && strings.EqualFold(path[1], "name") && provider.IsCosmetic(path[0]), written && role == provider.Label:
		return digest // What tells objects apart must not pass for equal.
	}
	u.blind = u.blind || written && u.facts.Forces(withoutIndexes(dotted))
	return incomparable
}

// writtenAt returns the text that the base gives a path, and whether it sets the path, or may.
func (u *unpacking) writtenAt(path []string) (text string, written bool) {
	if u.block == nil {
		return "", true
	}
	// The argument is the outermost step that is no nested block.
	depth, body := 0, u.block.Syntax.Body
	for depth+2 < len(path) && body.Attributes[path[depth]] == nil {
		nested := slices.DeleteFunc(slices.Clone(body.Blocks), func(block *hclsyntax.Block) bool {
			return block.Type != path[depth] && (block.Type != "dynamic" || !slices.Contains(block.Labels, path[depth]))
		})
		if len(nested) != 1 || nested[0].Type == "dynamic" {
			return "", len(nested) > 0
		}
		depth, body = depth+2, nested[0].Body
	}
	argument := body.Attributes[path[depth]]
	if argument == nil {
		return "", false
	}
	value, sensitive := source.Unmark(u.scope.Eval(argument.Expr, u.instance))
	for _, step := range path[depth+1:] {
		value = partOf(value, step)
	}
	if sensitive || !value.IsKnown() || value.IsNull() || value.Type() != cty.String || isDigest(value.AsString()) {
		return "", !value.IsNull()
	}
	return value.AsString(), true
}

func partOf(value cty.Value, step string) cty.Value {
	if value.IsKnown() && !value.IsNull() && value.CanIterateElements() {
		position := 0
		for key, element := range value.Elements() {
			if keyed := value.Type().IsMapType() || value.Type().IsObjectType(); keyed && key.AsString() == step || !keyed && strconv.Itoa(position) == step {
				return element
			}
			position++
		}
	}
	return cty.DynamicVal
}

// isPasted reports whether the new object's outermost block is written as the old one's was, so that hidden values will be too.
func isPasted(from, to *Side, pair Pair) bool {
	was, is := from.Base.Blocks(addrs.PathOf(pair.Old.StateAddress())), to.Head.Blocks(addrs.PathOf(pair.New.Address))
	if len(was) == 0 || len(is) == 0 {
		return false
	}
	words := func(block *source.Block) []string { return strings.Fields(block.File.Text(block.Syntax.Body.Range())) }
	return slices.Equal(words(was[0]), words(is[0]))
}
