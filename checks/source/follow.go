package source

import (
	"strings"

	"steadyplan/checks/addrs"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// StepKind says what sort of thing an expression was followed to.
type StepKind int

// The things that an expression can refer to.
const (
	LocalStep StepKind = iota
	VariableStep
	OutputStep
	ResourceStep
	FileStep
)

// Step is one thing that an expression depends on.
type Step struct {
	Kind StepKind
	// Scope holds the local, variable, output or resource. Of a repeated module it is the first instance.
	Scope *Scope
	// Name is that of the local, variable or output, a resource's local name, or a data file's path.
	Name string
	// Definition is where the value is written. It is nil for a resource, a file, and a variable set from outside.
	Definition *hclsyntax.Attribute
	// Range is that of the definition, the resource's block, or the file's first line.
	Range hcl.Range
}

// Follow returns what an expression depends on through locals, variables and outputs, nearest first, each once.
// It stops at resources. It reads references, not values: Traced tells which instance a value really comes from.
func (s *Scope) Follow(expr hclsyntax.Expression) []Step {
	type pending struct {
		scope *Scope
		expr  hclsyntax.Expression
	}
	type identity struct {
		kind  StepKind
		scope *Scope
		name  string
	}
	var steps []Step
	seen := map[identity]bool{}
	for queue := []pending{{s, expr}}; len(queue) > 0; queue = queue[1:] {
		for _, step := range queue[0].scope.stepsOf(queue[0].expr) {
			id := identity{step.Kind, step.Scope, step.Name}
			if seen[id] {
				continue
			}
			seen[id] = true
			steps = append(steps, step)
			switch inner := step.Scope; {
			case step.Definition == nil:
			case step.Kind != VariableStep:
				queue = append(queue, pending{inner, step.Definition.Expr})
			case inner.Parent != nil:
				queue = append(queue, pending{inner.Parent, step.Definition.Expr})
				if repetition := inner.Call.Repetition(); repetition != nil && RefersTo(step.Definition.Expr, "each") {
					queue = append(queue, pending{inner.Parent, repetition.Expr})
				}
			}
		}
	}
	return steps
}

// RefersTo reports whether the expression has a reference that starts with the name, such as each or count.
func RefersTo(expr hclsyntax.Expression, name string) bool {
	for _, reference := range expr.Variables() {
		if reference.RootName() == name {
			return true
		}
	}
	return false
}

func (s *Scope) stepsOf(expr hclsyntax.Expression) []Step {
	if expr == nil {
		return nil
	}
	var steps []Step
	defined := func(kind StepKind, scope *Scope, name string, definition *hclsyntax.Attribute) {
		step := Step{Kind: kind, Scope: scope, Name: name, Definition: definition}
		if definition != nil {
			step.Range = definition.SrcRange
		}
		steps = append(steps, step)
	}
	for _, reference := range expr.Variables() {
		switch names := Names(reference); {
		case len(names) < 2:
		case names[0] == "local":
			defined(LocalStep, s, names[1], s.Module.Locals[names[1]])
		case names[0] == "var":
			defined(VariableStep, s, names[1], s.Given(names[1]))
		case names[0] == "module":
			child := s.firstChild(names[1])
			if child == nil {
				continue
			}
			for _, output := range child.Module.Blocks("output") {
				if wanted := outputName(reference); wanted == "" || wanted == output.Name() {
					defined(OutputStep, child, output.Name(), output.Arguments["value"])
				}
			}
		default:
			length := 2
			if names[0] == "data" {
				length = min(3, len(names))
			}
			if block := s.Module.Resources[strings.Join(names[:length], ".")]; block != nil {
				steps = append(steps, Step{Kind: ResourceStep, Scope: s, Name: block.Name(), Range: block.Range})
			}
		}
	}
	return append(steps, s.fileSteps(expr)...)
}

func (s *Scope) firstChild(name string) *Scope {
	call := s.Module.Calls[name]
	if call == nil {
		return nil
	}
	var key addrs.Key
	if instances, _ := s.Instances(call); len(instances) > 0 {
		key = instances[0].Key
	}
	return s.Child(name, key)
}

func (s *Scope) fileSteps(expr hclsyntax.Expression) []Step {
	var steps []Step
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		call, ok := node.(*hclsyntax.FunctionCallExpr)
		if !ok || call.Name != "file" && call.Name != "templatefile" || len(call.Args) == 0 {
			return nil
		}
		name, sensitive := Unmark(s.Eval(call.Args[0], Instance{}))
		if sensitive || name.Type() != cty.String || !name.IsKnown() || name.IsNull() {
			return nil
		}
		if file, inside := s.Root.locate(name.AsString()); inside {
			where := hcl.Range{Filename: file, Start: hcl.InitialPos, End: hcl.InitialPos}
			steps = append(steps, Step{Kind: FileStep, Scope: s, Name: file, Range: where})
		}
		return nil
	})
	return steps
}
