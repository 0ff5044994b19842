package match

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/source"
)

// block is a resource block as it is written, with its instances in all instances of its module.
type block struct {
	namedByPosition *bool
	nodes           []*node
	olds, news      int

	// config is nil for a block that is gone, and for a plan without its configuration.
	config *tfjson.ConfigResource
	// arguments come from the source if it is there, since the plan leaves out dynamic blocks.
	arguments []*argument
	// written are the paths that the block sets, and volatile those that call a function such as timestamp.
	written, volatile map[string]bool
	read              bool

	// slots caches isSlot, and entries holds the old instances by entryKey.
	slots   map[string]bool
	entries map[string]*node
}

// argument is an expression in a block that is not a constant.
type argument struct {
	// path leads through nested blocks without their indexes. For a dynamic block it ends at the block.
	path       string
	references []hcl.Traversal
	// expr is nil without source, and for a dynamic block.
	expr hclsyntax.Expression
}

// resized reports whether the block gains or loses instances.
func (b *block) resized() bool { return b.olds != b.news }

// blockOf returns the node's block with its arguments read.
func (g *instanceGraph) blockOf(n *node) *block {
	b := n.block
	if b.read {
		return b
	}
	b.read, b.written, b.volatile = true, map[string]bool{}, map[string]bool{}
	if b.config = g.blocks.Node(n.Address).Config(); b.config == nil {
		return b
	}
	if written := g.head.Block(n.Address); written != nil && !written.Overridden && !written.File.JSON {
		b.readSource(written.Syntax.Body, "")
		for name := range b.config.Expressions {
			b.written[name] = true
		}
	} else {
		b.readConfig(b.config.Expressions, "")
	}
	return b
}

func (b *block) readConfig(expressions map[string]*tfjson.Expression, prefix string) {
	for _, name := range slices.Sorted(maps.Keys(expressions)) {
		b.written[prefix+name] = true
		switch expression := expressions[name]; {
		case expression == nil || expression.ExpressionData == nil:
		case len(expression.NestedBlocks) > 0:
			for _, nested := range expression.NestedBlocks {
				b.readConfig(nested, prefix+name+".")
			}
		case len(expression.References) > 0:
			b.arguments = append(b.arguments, &argument{path: prefix + name, references: referencesOf(expression)})
		}
	}
}

var metaArguments = []string{"count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"}

func (b *block) readSource(body *hclsyntax.Body, prefix string) {
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		expr := body.Attributes[name].Expr
		b.written[prefix+name], b.volatile[prefix+name] = true, isVolatile(expr)
		if references := expr.Variables(); len(references) > 0 && !slices.Contains(metaArguments, prefix+name) {
			b.arguments = append(b.arguments, &argument{path: prefix + name, references: references, expr: expr})
		}
	}
	for _, nested := range body.Blocks {
		switch {
		case nested.Type == "dynamic" && len(nested.Labels) == 1:
			dynamic := &argument{path: prefix + nested.Labels[0]}
			source.Expressions(nested.Body, func(attribute *hclsyntax.Attribute) {
				dynamic.references = append(dynamic.references, attribute.Expr.Variables()...)
			})
			b.written[dynamic.path], b.arguments = true, append(b.arguments, dynamic)
		case !slices.Contains(metaArguments, prefix+nested.Type):
			b.readSource(nested.Body, prefix+nested.Type+".")
		}
	}
}

func isVolatile(expr hclsyntax.Expression) (volatile bool) {
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		call, ok := node.(*hclsyntax.FunctionCallExpr)
		volatile = volatile || ok && slices.Contains([]string{"timestamp", "uuid", "bcrypt"}, call.Name)
		return nil
	})
	return volatile
}

// referencesOf parses an expression's references. The plan follows a.b[0].id with a.b[0] and a.b, which are dropped.
func referencesOf(expressions ...*tfjson.Expression) []hcl.Traversal {
	var references []hcl.Traversal
	for _, expression := range expressions {
		if expression == nil || expression.ExpressionData == nil {
			continue
		}
		last := ""
		for _, text := range expression.References {
			implied := len(text) < len(last) && last[:len(text)] == text && (last[len(text)] == '.' || last[len(text)] == '[')
			if last = text; implied {
				continue
			}
			if reference, problems := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos); !problems.HasErrors() {
				references = append(references, reference)
			}
		}
	}
	return references
}

// repetition returns the references of the block's count or for_each.
func (b *block) repetition() []hcl.Traversal {
	if b.config == nil {
		return nil
	}
	return referencesOf(b.config.CountExpression, b.config.ForEachExpression)
}
