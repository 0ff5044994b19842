package source

import (
	"fmt"
	"maps"
	"path"
	"strings"

	"steadyplan/checks/addrs"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// maxChain is how many values may wait on one another at once.
const maxChain = 2048

// Eval returns an expression's value in one instance of a block. Whatever cannot be worked out is unknown.
// The value may carry marks; Plain takes them off and says whether it is sensitive.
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
	context.Variables = s.resolve(expr.Variables(), names)
	budget := exprBudget{root: s.Root.budget}
	value, problems := budget.evaluate(expr, context)
	if budget.tooLarge() {
		s.Root.budget.abandon()
		where := expr.Range()
		s.Root.Repo.refuse(fmt.Errorf("%s:%d: the expression evaluates to something larger than the limit of %s",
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

func (s *Scope) resolve(references []hcl.Traversal, given map[string]cty.Value) map[string]cty.Value {
	var tree nameTree
	for _, reference := range references {
		names := Names(reference)
		if _, shadowed := given[names[0]]; !shadowed {
			length, value := s.lookUp(names, reference)
			tree.put(names[:length], value)
		}
	}
	values := tree.values()
	maps.Copy(values, given)
	return values
}

// lookUp returns the value of the thing that a reference starts with, and how many of its names that takes.
func (s *Scope) lookUp(names []string, reference hcl.Traversal) (int, cty.Value) {
	if len(names) < 2 {
		return 1, cty.DynamicVal
	}
	switch names[0] {
	case "var":
		return 2, s.Variable(names[1])
	case "local":
		return 2, s.Local(names[1])
	case "path":
		return 2, s.pathValue(names[1])
	case "module":
		// Reading one output must not evaluate the others: modules may feed each other through different outputs.
		call := s.Module.Calls[names[1]]
		if output := outputName(reference); call != nil && output != "" && len(names) > 2 && call.Repetition() == nil {
			return 3, s.Child(names[1], addrs.Key{}).Output(output)
		}
		return 2, s.callValue(names[1])
	case "data":
		if len(names) < 3 {
			return 1, cty.DynamicVal
		}
		return 3, s.Resource(strings.Join(names[:3], "."))
	default:
		return 2, s.Resource(names[0] + "." + names[1])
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

// outputName returns the attribute that module.NAME.OUTPUT or module.NAME[KEY].OUTPUT reads, or "".
func outputName(reference hcl.Traversal) string {
	for _, step := range reference[2:] {
		if attribute, ok := step.(hcl.TraverseAttr); ok {
			return attribute.Name
		}
	}
	return ""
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
			values[instance.Key] = s.Child(name, instance.Key).outputs()
		}
		return gather(call, values)
	})
}

func (s *Scope) outputs() cty.Value {
	if s == nil {
		return cty.DynamicVal
	}
	values := map[string]cty.Value{}
	for _, output := range s.Module.Blocks("output") {
		values[output.Name()] = s.Output(output.Name())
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
