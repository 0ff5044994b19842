package main

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

type block struct {
	kind       cty.Type
	attributes map[string]attribute
}

// attribute is an attribute or a nested block.
type attribute struct {
	kind                          cty.Type
	required, optional, writeOnly bool
	nested                        *block
}

func (a attribute) settable() bool { return a.required || a.optional }

func (b *block) names(keep func(attribute) bool) []string {
	var names []string
	for name, a := range b.attributes {
		if keep(a) && name != "id" && name != "timeouts" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// parseBlock reads a Schema.Block.
func parseBlock(encoded message) (*block, error) { return parse(encoded.fields(2), encoded.fields(3)) }

func parse(attributes, blocks []message) (*block, error) {
	parsed := &block{attributes: map[string]attribute{}}
	for _, encoded := range attributes {
		a, err := parseAttribute(encoded)
		if err != nil {
			return nil, err
		}
		parsed.attributes[string(encoded.field(1))] = a
	}
	for _, encoded := range blocks {
		nested, err := parseBlock(encoded.field(2))
		if err != nil {
			return nil, err
		}
		parsed.attributes[string(encoded.field(1))] = attribute{kind: nest(nested.kind, encoded.number(3)), optional: true, nested: nested}
	}
	kinds := map[string]cty.Type{}
	for name, a := range parsed.attributes {
		kinds[name] = a.kind
	}
	parsed.kind = cty.Object(kinds)
	return parsed, nil
}

func parseAttribute(encoded message) (a attribute, err error) {
	a.required, a.optional = encoded.number(4) != 0, encoded.number(5) != 0
	if kind := encoded.field(2); len(kind) > 0 {
		a.writeOnly = encoded.number(10) != 0 || encoded.number(11) != 0
		a.kind, err = ctyjson.UnmarshalType(kind)
		return a, err
	}
	object := encoded.field(10) // Protocol 6 has attributes with a schema of their own.
	if a.nested, err = parse(object.fields(1), nil); err == nil {
		a.kind = nest(a.nested.kind, object.number(3))
	}
	return a, err
}

func nest(element cty.Type, mode uint64) cty.Type {
	switch mode {
	case 2:
		return cty.List(element)
	case 3:
		return cty.Set(element)
	case 4:
		return cty.Map(element)
	default:
		return element
	}
}
