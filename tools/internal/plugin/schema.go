package plugin

import (
	"context"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// Schemas describe a provider's own settings and its types.
type Schemas struct {
	Settings               *Block
	Resources, DataSources Types
}

// Types are schemas by type name. They stay encoded until asked for, since a provider may have thousands.
type Types map[string]Message

// Block is the schema of a resource, or of an object nested in one.
type Block struct {
	Type       cty.Type
	Attributes map[string]Attribute
}

// Attribute is an attribute or a nested block.
type Attribute struct {
	Type                                    cty.Type
	Required, Optional, Computed, WriteOnly bool
	// Nested is set for a block, and for an attribute of protocol 6 that has a schema of its own.
	Nested *Block
	// IsBlock tells those two apart, and AtMostOne marks a block that may not repeat.
	IsBlock, AtMostOne bool
}

// Settable reports whether a configuration may give it.
func (a Attribute) Settable() bool { return a.Required || a.Optional || a.IsBlock }

// Names returns the sorted names of the attributes that pass a test.
func (b *Block) Names(keep func(Attribute) bool) []string {
	var names []string
	for name, a := range b.Attributes {
		if keep(a) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// ReadSchemas starts a provider only to ask for its schemas.
func ReadSchemas(ctx context.Context, program string) (*Schemas, error) {
	provider, err := Start(program, nil)
	if err != nil {
		return nil, err
	}
	defer provider.Stop()
	return provider.Schemas(ctx)
}

// Schemas asks the provider for its schemas.
func (p *Provider) Schemas(ctx context.Context) (*Schemas, error) {
	response, err := p.Call(ctx, "GetSchema", nil)
	if err == nil {
		err = response.Refusal(4)
	}
	if err != nil {
		return nil, fmt.Errorf("read the provider's schemas: %w", err)
	}
	settings, err := parseBlock(response.Field(1).Field(2))
	return &Schemas{Settings: settings, Resources: byName(response.Fields(2)), DataSources: byName(response.Fields(3))}, err
}

func byName(entries []Message) Types {
	types := Types{}
	for _, entry := range entries {
		types[string(entry.Field(1))] = entry.Field(2)
	}
	return types
}

// Block returns the schema of one type.
func (t Types) Block(name string) (*Block, error) {
	schema, ok := t[name]
	if !ok {
		return nil, fmt.Errorf("the provider has no type %s", name)
	}
	block, err := parseBlock(schema.Field(2))
	if err != nil {
		return nil, fmt.Errorf("the schema of %s: %w", name, err)
	}
	return block, nil
}

// The values of NestingMode.
const nestingSingle, nestingList, nestingSet, nestingMap, nestingGroup = 1, 2, 3, 4, 5

func parseBlock(encoded Message) (*Block, error) { return parse(encoded.Fields(2), encoded.Fields(3)) }

func parse(attributes, blocks []Message) (*Block, error) {
	parsed := &Block{Attributes: map[string]Attribute{}}
	for _, encoded := range attributes {
		a, err := parseAttribute(encoded)
		if err != nil {
			return nil, err
		}
		parsed.Attributes[string(encoded.Field(1))] = a
	}
	for _, encoded := range blocks {
		nested, err := parseBlock(encoded.Field(2))
		if err != nil {
			return nil, err
		}
		mode, maxItems := encoded.Number(3), encoded.Number(5)
		parsed.Attributes[string(encoded.Field(1))] = Attribute{
			Type: nest(nested.Type, mode), Nested: nested, IsBlock: true,
			AtMostOne: maxItems == 1 || mode == nestingSingle || mode == nestingGroup,
		}
	}
	types := map[string]cty.Type{}
	for name, a := range parsed.Attributes {
		types[name] = a.Type
	}
	parsed.Type = cty.Object(types)
	return parsed, nil
}

func parseAttribute(encoded Message) (a Attribute, err error) {
	a.Required, a.Optional, a.Computed = encoded.Flag(4), encoded.Flag(5), encoded.Flag(6)
	a.WriteOnly = encoded.Flag(10) || encoded.Flag(11) // In protocol 5, and in 6.
	if typ := encoded.Field(2); len(typ) > 0 {
		a.Type, err = ctyjson.UnmarshalType(typ)
		return a, err
	}
	object := encoded.Field(10)
	if a.Nested, err = parse(object.Fields(1), nil); err == nil {
		a.Type = nest(a.Nested.Type, object.Number(3))
	}
	return a, err
}

func nest(element cty.Type, mode uint64) cty.Type {
	switch mode {
	case nestingList:
		return cty.List(element)
	case nestingSet:
		return cty.Set(element)
	case nestingMap:
		return cty.Map(element)
	default:
		return element
	}
}
