package upgrade

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/source"
)

// settings are an object's arguments and nested blocks, by dotted paths without indexes.
type settings struct {
	// arguments has an entry for each repetition of the block that holds the argument. A null is left out.
	arguments map[string][]argument
	blocks    map[string][]hcl.Range
	// vague are the dynamic blocks whose for_each is not known.
	vague []string
}

type argument struct {
	value cty.Value
	*hclsyntax.Attribute
}

var (
	metaArguments = []string{"count", "for_each", "depends_on", "provider", "providers", "source", "version"}
	metaBlocks    = []string{"lifecycle", "provisioner", "connection", "timeouts"}
)

// read evaluates the object's block, once.
func (o *object) read() *settings {
	if o.settings != nil {
		return o.settings
	}
	o.settings = &settings{arguments: map[string][]argument{}, blocks: map[string][]hcl.Range{}}
	body := &hclsyntax.Body{Attributes: maps.Clone(o.block.Arguments)}
	for _, name := range metaArguments {
		// To a resource, source and version are arguments like any other.
		if o.block.Syntax.Type == "module" || name != "source" && name != "version" {
			delete(body.Attributes, name)
		}
	}
	body.Blocks = slices.DeleteFunc(slices.Clone(o.block.Syntax.Body.Blocks), func(b *hclsyntax.Block) bool { return slices.Contains(metaBlocks, b.Type) })
	names := o.instance.Names()
	if o.instance.Key == anyKey {
		names["each"] = cty.DynamicVal
	}
	o.readBody(body, "", names)
	return o.settings
}

func (o *object) evaluate(expr hclsyntax.Expression, names map[string]cty.Value) cty.Value {
	value, problems := o.scope.Evaluate(expr, names)
	if problems.HasErrors() {
		return cty.DynamicVal
	}
	value, _ = source.Unmark(value)
	return value
}

func (o *object) readBody(body *hclsyntax.Body, prefix string, names map[string]cty.Value) {
	for name, attribute := range body.Attributes {
		if value := o.evaluate(attribute.Expr, names); !value.IsNull() {
			o.settings.arguments[prefix+name] = append(o.settings.arguments[prefix+name], argument{value, attribute})
		}
	}
	for _, block := range body.Blocks {
		if block.Type == "dynamic" && len(block.Labels) == 1 {
			o.readDynamic(block, prefix+block.Labels[0], names)
			continue
		}
		o.settings.blocks[prefix+block.Type] = append(o.settings.blocks[prefix+block.Type], block.DefRange())
		o.readBody(block.Body, prefix+block.Type+".", names)
	}
}

func (o *object) readDynamic(dynamic *hclsyntax.Block, path string, names map[string]cty.Value) {
	collection := cty.DynamicVal
	if forEach := dynamic.Body.Attributes["for_each"]; forEach != nil {
		collection = o.evaluate(forEach.Expr, names)
	}
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() || collection.LengthInt() > mostInstances || len(dynamic.Body.Blocks) != 1 {
		o.settings.vague = append(o.settings.vague, path)
		return
	}
	for elements := collection.ElementIterator(); elements.Next(); {
		key, value := elements.Element()
		inner := maps.Clone(names)
		inner[source.Iterator(dynamic)] = cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})
		o.settings.blocks[path] = append(o.settings.blocks[path], dynamic.DefRange())
		o.readBody(dynamic.Body.Blocks[0].Body, path+".", inner)
	}
}

func (s *settings) isVague(path string) bool {
	return slices.ContainsFunc(s.vague, func(block string) bool { return path == block || strings.HasPrefix(path, block+".") })
}

// textOf returns an expression as it is written, without its spacing.
func textOf(root *source.Root, expr hclsyntax.Expression) string {
	return strings.Join(strings.Fields(root.File(expr.Range().Filename).Text(expr.Range())), "")
}

func keysOf[T any](a, b map[string]T) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}
