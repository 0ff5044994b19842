package inputs

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

func findNullableFlags(in *rule.Run) []finding.Finding {
	var findings []finding.Finding
	var ofNewModules []nullableFlag
	for _, variable := range rule.Shared(in, variablesInQuestion) {
		kind, _ := source.VariableType(variable)
		fallback := source.Literal(variable.Argument("default"))
		isFlag := (kind == cty.Bool || kind == cty.DynamicPseudoType) && fallback.Type() == cty.Bool && !fallback.IsNull()
		// An explicit nullable, either way, is a decision.
		if !isFlag || variable.Arguments["nullable"] != nil || !in.Plan.AtLeast(1, 1) || hasNoCaller(variable, in) {
			continue
		}
		flag := flagUses{fallback: fallback, seen: map[string]bool{}}
		flag.follow(usesOf(variable), untouched)
		if len(flag.gates) == 0 || flag.handled {
			continue
		}
		result := aboutVariable(variable)
		consequence := "gets the opposite of the default"
		if flag.fails {
			consequence = "fails the plan instead of getting the default"
			// Where null is accepted today, the fix would change what a caller's null does.
			result.Mend = propose(in, "Make null mean the default", notNullable(variable), nil)
		}
		result.Summary = finding.Textf("A caller that passes %s for %s %s.", code("null"), code(variable.Name()), consequence)
		result.Detail = finding.Textf("The flag decides whether %s %s, and a default applies only when the argument is left out.",
			finding.Names(flag.gates, mostNames), finding.Plural(len(flag.gates), "exists", "exist"))
		result.Advice = finding.Textf("Add %s, which turns %s into the default.", code("nullable = false"), code("null"))
		if in.BaseRepo != nil && in.BaseRepo.Module(variable.Module.Dir) == nil {
			ofNewModules = append(ofNewModules, nullableFlag{result, variable, flag.fails})
		} else {
			findings = append(findings, result)
		}
	}
	for _, flags := range rule.Connected(ofNewModules, func(f nullableFlag) []string { return []string{f.variable.Module.Dir} }) {
		findings = append(findings, aboutAllFlags(in, flags))
	}
	return findings
}

// hasNoCaller reports whether the variable is a root's, and not null in this plan.
func hasNoCaller(variable *source.Block, in *rule.Run) bool {
	top := in.Head.Top
	return variable.Module == top.Module && !in.NoPlan && in.Head.Home == in.Head.Dir && !top.Variable(variable.Name()).IsNull()
}

type nullableFlag struct {
	finding.Finding
	variable *source.Block
	fails    bool
}

// aboutAllFlags makes one finding of those about a new module, all of whose variables the change touches.
func aboutAllFlags(in *rule.Run, flags []nullableFlag) finding.Finding {
	result := flags[0].Finding
	if len(flags) == 1 {
		return result
	}
	var names []string
	var edits []finding.Edit
	for _, flag := range flags {
		names, result.Causes = append(names, flag.variable.Name()), append(result.Causes, flag.Location)
		if flag.fails {
			edits = append(edits, notNullable(flag.variable)...)
		}
	}
	result.Summary = finding.Textf("A caller that passes %s for %s does not get the default.", code("null"), finding.Names(names, mostBreaks))
	result.Detail = finding.Textf("These flags decide whether blocks exist, and a default applies only when the argument is left out.")
	result.Advice = finding.Textf("Add %s to each, which turns %s into the default.", code("nullable = false"), code("null"))
	result.Mend = propose(in, "Make null mean the default", edits, nil)
	return result
}

// nullEffect is what has become of a null flag on its way through an expression.
type nullEffect int

const (
	untouched nullEffect = iota
	harmless
	flipped
	fatal
)

// flagUses sums up what null would do to the blocks that a flag gates.
type flagUses struct {
	fallback cty.Value
	seen     map[string]bool

	gates []string
	fails bool
	// handled is set when the module tests for null itself.
	handled bool
}

func (f *flagUses) follow(uses []use, before nullEffect) {
	for _, u := range uses {
		effect := f.effect(u.trail, before)
		local, inLocal := u.localName()
		gates := u.dynamic() != nil || len(u.nesting) == 0 && u.block.Repetition() == u.attribute
		switch {
		case effect == harmless:
		case inLocal && !f.seen[local]:
			f.seen[local] = true
			f.follow(references(u.block.Module, "local", local), effect)
		case gates && effect != untouched:
			f.fails = f.fails || effect == fatal
			if name := gatedName(u); !slices.Contains(f.gates, name) {
				f.gates = append(f.gates, name)
			}
		}
	}
}

func (f *flagUses) effect(trail []hclsyntax.Expression, effect nullEffect) nullEffect {
	for i, outer := range trail[1:] {
		switch {
		case effect == untouched:
			effect = f.operand(trail[i], outer)
		case effect == fatal && calls(outer, "try", "can"):
			return harmless
		}
	}
	return effect
}

// operand says what an expression makes of a null operand.
func (f *flagUses) operand(inner, outer hclsyntax.Expression) nullEffect {
	switch outer := outer.(type) {
	case *hclsyntax.ConditionalExpr:
		if unwrap(outer.Condition) != inner {
			return untouched
		}
		return fatal
	case *hclsyntax.ForExpr:
		if unwrap(outer.CondExpr) == inner {
			return fatal
		}
	case *hclsyntax.UnaryOpExpr:
		return fatal
	case *hclsyntax.BinaryOpExpr:
		if outer.Op != hclsyntax.OpEqual && outer.Op != hclsyntax.OpNotEqual {
			return fatal
		}
		left, right := source.Literal(outer.LHS), source.Literal(outer.RHS)
		if f.handled = f.handled || left.IsNull() || right.IsNull(); left.RawEquals(f.fallback) || right.RawEquals(f.fallback) {
			return flipped
		}
	case *hclsyntax.FunctionCallExpr:
		if calls(outer, "try", "tobool") {
			return untouched
		}
	}
	return harmless
}

func gatedName(u use) string {
	name := u.block.Name()
	if u.block.Syntax.Type == "module" {
		name = "module." + name
	}
	if dynamic := u.dynamic(); dynamic != nil {
		name += "." + dynamic.Labels[0]
	}
	return name
}

func notNullable(variable *source.Block) []finding.Edit {
	if !variable.Editable() {
		return nil
	}
	file, fallback := variable.File, variable.Arguments["default"].SrcRange
	indent := string(file.Bytes[file.LineStart(fallback.Start.Byte):fallback.Start.Byte])
	if strings.TrimSpace(indent) != "" {
		return edit.Into(file, variable.Syntax, "  nullable = false\n")
	}
	return []finding.Edit{edit.Insert(file, file.NextLine(fallback.End.Byte), indent+"nullable = false\n")}
}
