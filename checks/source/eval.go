package source

import (
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"steadyplan/checks/addrs"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// maxChain is how many values may wait on one another at once.
const maxChain = 2048

// Eval returns an expression's value in one instance of a block. Whatever cannot be worked out is unknown.
// The value may carry marks; Unmark takes them off and says whether it is sensitive.
func (s *Scope) Eval(expr hclsyntax.Expression, instance Instance) cty.Value {
	value, problems := s.Evaluate(expr, instance.Names())
	if problems.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

// Evaluate is Eval with the errors, and with names of the caller's own, such as each or a for expression's variables.
// A value that the expression refers to, and that itself fails, is unknown and adds no error.
func (s *Scope) Evaluate(expr hclsyntax.Expression, names map[string]cty.Value) (cty.Value, hcl.Diagnostics) {
	if expr == nil || s.Root.depth >= maxChain || !s.Root.budget.spend(evaluationEffort) {
		return cty.DynamicVal, nil
	}
	s.Root.depth++
	defer func() { s.Root.depth-- }()

	context := s.Root.functions.NewChild()
	context.Variables = s.resolve(s.Root.Traversals(expr), names)
	budget := exprBudget{root: s.Root.budget, load: s.Root.loadFunction}
	value, problems := budget.evaluate(expr, context)
	if budget.tooLarge() {
		where := expr.Range()
		s.Root.budget.abandon(fmt.Errorf("the expression at %s:%d evaluates to something larger than the limit of %s",
			where.Filename, where.Start.Line, weightLimit))
	}
	return value, problems
}

// nameTree holds just the values that one expression refers to, so that nothing else is evaluated.
type nameTree struct {
	value    cty.Value
	branches map[string]*nameTree
}

func (t *nameTree) put(names []string, value cty.Value) {
	for _, name := range names {
		if t.branches == nil {
			t.branches = map[string]*nameTree{}
		}
		if t.branches[name] == nil {
			t.branches[name] = &nameTree{}
		}
		t = t.branches[name]
	}
	t.value = value
}

func (t *nameTree) values() map[string]cty.Value {
	values := make(map[string]cty.Value, len(t.branches))
	for name, branch := range t.branches {
		if values[name] = branch.value; branch.value == cty.NilVal {
			values[name] = cty.ObjectVal(branch.values())
		}
	}
	return values
}

func (s *Scope) resolve(traversals []hcl.Traversal, given map[string]cty.Value) map[string]cty.Value {
	var tree nameTree
	for _, traversal := range traversals {
		if _, shadowed := given[traversal.RootName()]; shadowed {
			continue
		}
		if ref, ok := addrs.ParseRef(traversal); ok {
			tree.put(s.lookUp(ref))
		} else {
			tree.put([]string{traversal.RootName()}, cty.DynamicVal)
		}
	}
	values := tree.values()
	maps.Copy(values, given)
	return values
}

// lookUp returns the value of the thing that a reference starts with, and the names that lead to it.
func (s *Scope) lookUp(ref addrs.Ref) ([]string, cty.Value) {
	switch names := ref.Names(); ref.Kind {
	case addrs.Variable:
		return names, s.Variable(ref.Name)
	case addrs.Local:
		return names, s.Local(ref.Name)
	case addrs.ToolValue:
		if ref.Name == "workspace" {
			return names, s.Root.workspace()
		}
		return names, cty.DynamicVal
	case addrs.PathValue:
		return names, s.pathValue(ref.Name)
	case addrs.Module:
		// Reading one output must not evaluate the others: modules may feed each other through different outputs.
		call := s.Module.Calls[ref.Name]
		if key, output := ref.Selection(); call != nil && output != "" && key == (addrs.Key{}) && call.Repetition() == nil {
			return append(names, output), s.outputOf(ref.Name, key, output)
		}
		return names, s.callValue(ref.Name)
	case addrs.Resource, addrs.Data:
		return names, s.Resource(ref.Name)
	default:
		return names, cty.DynamicVal
	}
}

// Names returns the leading names of a reference, up to its first index.
func Names(reference hcl.Traversal) []string {
	names := []string{reference.RootName()}
	for _, step := range reference[1:] {
		attribute, ok := step.(hcl.TraverseAttr)
		if !ok {
			break
		}
		names = append(names, attribute.Name)
	}
	return names
}

// cached computes a named value once. A value that depends on itself finds itself unknown.
func (s *Scope) cached(name string, compute func() cty.Value) cty.Value {
	if value, ok := s.values[name]; ok {
		return value
	}
	s.values[name] = cty.DynamicVal
	value := compute()
	s.values[name] = value
	return value
}

// Local returns the value of a local.
func (s *Scope) Local(name string) cty.Value {
	return s.cached("local."+name, func() cty.Value {
		if local := s.Module.Locals[name]; local != nil {
			return s.Eval(local.Expr, Instance{})
		}
		return cty.DynamicVal
	})
}

// Output returns the value of an output, which is unknown for a nil Scope.
func (s *Scope) Output(name string) cty.Value {
	if s == nil || s.Module.Outputs[name] == nil {
		return cty.DynamicVal
	}
	return s.cached("output."+name, func() cty.Value {
		output := s.Module.Outputs[name]
		return markIf(IsTrue(output.Argument("sensitive")), s.Eval(output.Argument("value"), Instance{}))
	})
}

func (s *Scope) callValue(name string) cty.Value {
	call := s.Module.Calls[name]
	if call == nil {
		return cty.DynamicVal
	}
	return s.cached("module."+name, func() cty.Value {
		instances, known := s.Instances(call)
		if !known {
			return cty.DynamicVal
		}
		values := make(map[addrs.Key]cty.Value, len(instances))
		for _, instance := range instances {
			values[instance.Key] = s.outputsOf(name, instance.Key)
		}
		return gather(call, values)
	})
}

func (s *Scope) outputOf(call string, key addrs.Key, name string) cty.Value {
	child := s.Child(call, key)
	if output := s.Root.options.Output; child == nil && output != nil {
		return output(s.Path.Child(call, key), name)
	}
	return child.Output(name)
}

func (s *Scope) outputsOf(call string, key addrs.Key) cty.Value {
	var names iter.Seq[string]
	if child, planned := s.Child(call, key), s.plannedCall(call); child != nil {
		names = maps.Keys(child.Module.Outputs)
	} else if planned != nil && s.Root.options.Output != nil {
		names = maps.Keys(planned.Module.Outputs)
	} else {
		return cty.DynamicVal
	}
	values := map[string]cty.Value{}
	for _, name := range slices.Sorted(names) {
		values[name] = s.outputOf(call, key, name)
	}
	return cty.ObjectVal(values)
}

// pathValue gives paths from the root module, which is Terraform's working directory.
func (s *Scope) pathValue(name string) cty.Value {
	switch name {
	case "root":
		return cty.StringVal(".")
	case "module":
		return cty.StringVal(relative(s.Root.Dir, s.Module.Dir))
	default:
		return cty.DynamicVal
	}
}

func relative(from, to string) string {
	up := "."
	for from != "." && from != to && !strings.HasPrefix(to, from+"/") {
		from, up = path.Dir(from), path.Join(up, "..")
	}
	if from != "." {
		to = strings.TrimPrefix(to, from)
	}
	return path.Join(up, to)
}
