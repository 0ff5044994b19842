package rekey

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/source"
)

// spelling writes the expressions of a conversion. Each has the value of the one that it replaces, whatever the list holds.
type spelling struct {
	repetition
	module *source.Module
	list   hclsyntax.Expression
	key    keyShape
	// optional is set when the list may be null while the guards do not hold.
	optional bool
}

func (s spelling) text(expr hclsyntax.Expression) string { return textOf(s.module, expr) }

// operand is an expression's text in a form that can be indexed or negated.
func (s spelling) operand(expr hclsyntax.Expression) string {
	switch expr.(type) {
	case *hclsyntax.ConditionalExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr, *hclsyntax.SplatExpr:
		return "(" + s.text(expr) + ")"
	default:
		return s.text(expr)
	}
}

// plural matches a variable or local whose last word is a plural that ends in a plain s.
var plural = regexp.MustCompile(`^(?:var|local)\.(?:\w*_)?([a-z]+(?:[bcdfgklmnprtwy]|[bcdgklmnprtuv]e))s$`)

// reserved are the singulars that already mean something in an expression.
var reserved = []string{"count", "for", "if", "in", "local", "module", "null", "path", "position", "resource", "self", "template", "terraform", "true", "var"}

// item names the loop variable after the list, as in "for rule in var.ingress_rules".
func (s spelling) item() string {
	if found := plural.FindStringSubmatch(s.text(s.list)); found != nil && !slices.Contains(reserved, found[1]) {
		return found[1]
	}
	return "item"
}

// unused returns a name for a loop variable that none of the texts could mean something else by.
func unused(name string, texts ...string) string {
	for regexp.MustCompile(`(^|[^\w.-])` + name + `\b`).MatchString(strings.Join(texts, " ")) {
		name += "_"
	}
	return name
}

// condition joins the guards of a block and of those that it counts along. It is empty if there are none.
func (s spelling) condition(block *source.Block) string {
	var guards []guard
	for _, ancestor := range slices.Backward(ancestry(block)) {
		guards = append(guards, repetitionOf(ancestor).guards...)
	}
	var terms []string
	for _, g := range guards {
		_, choice := g.condition.(*hclsyntax.ConditionalExpr)
		term := s.text(g.condition)
		comparison, _ := g.condition.(*hclsyntax.BinaryOpExpr)
		switch {
		case g.negated && comparison != nil && comparison.Op == hclsyntax.OpEqual:
			term = s.text(comparison.LHS) + " != " + s.text(comparison.RHS)
		case g.negated:
			term = "!" + s.operand(g.condition)
		case choice || len(guards) > 1 && strings.Contains(term, "||"):
			term = "(" + term + ")"
		}
		if !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	return strings.Join(terms, " && ")
}

// loop writes a for expression over the list, which is empty while the block's guards do not hold.
// Only a conditional guards against a null list, but it needs elements of one type.
func (s spelling) loop(block *source.Block, opening, variables, body, closing string) string {
	condition, inner := s.condition(block), opening+"for "+variables+" in "+s.text(s.list)+" : "+body
	switch {
	case condition == "":
		return inner + closing
	case !s.optional:
		return inner + " if " + condition + closing
	default:
		return "(" + condition + " ? " + inner + closing + " : " + strings.TrimSpace(opening) + strings.TrimSpace(closing) + ")"
	}
}

// forEach is the block's new for_each.
func (s spelling) forEach(block *source.Block) string {
	condition := s.condition(block)
	if s.key.isElement() && (s.counted || s.unrolled) {
		list := s.list
		if arguments := slices.Concat(callOf(list, "tolist", 1), callOf(list, "sort", 1)); len(arguments) == 1 {
			list = arguments[0]
		}
		if condition != "" {
			return "toset(" + condition + " ? " + s.operand(list) + " : [])"
		}
		return "toset(" + s.text(list) + ")"
	}
	item := unused(s.item(), condition)
	text := s.loop(block, "{ ", item, s.key.spell(item)+" => "+item, " }")
	if inner, wrapped := strings.CutPrefix(text, "("); wrapped {
		return strings.TrimSuffix(inner, ")")
	}
	return text
}

// all is the block's instances as they were keyed and ordered before, each followed by the rest of a splat.
func (s spelling) all(block *source.Block, rest string) string {
	condition := s.condition(block)
	item := unused(s.item(), condition, rest, block.RefName())
	instance := block.RefName() + "[" + s.key.spell(item) + "]" + rest
	if s.counted {
		return s.loop(block, "[", item, instance, "]")
	}
	return s.loop(block, "{ ", "position, "+item, "position => "+instance, " }")
}

// one is the instance that had the key.
func (s spelling) one(block *source.Block, key string) string {
	return block.RefName() + "[" + s.key.spell(s.operand(s.list)+"["+key+"]") + "]"
}

// position is count.index, or what each.key was.
func (s spelling) position() string {
	item := s.item()
	if !s.counted && !s.unrolled {
		return fmt.Sprintf("{ for position, %s in %s : %s => position }[each.key]", item, s.text(s.list), s.key.spell(item))
	}
	keys := fmt.Sprintf("[for %s in %s : %s]", item, s.text(s.list), s.key.spell(item))
	switch {
	case s.key.isElement():
		keys = s.text(s.list)
	case len(s.key) == 1 && !s.key[0].number:
		keys = s.operand(s.list) + "[*]" + s.key[0].suffix
	}
	if s.unrolled {
		return "tostring(index(" + keys + ", each.key))"
	}
	return "index(" + keys + ", each.key)"
}
