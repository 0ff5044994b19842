package source

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// VariableType returns a variable's type constraint, which is cty.DynamicPseudoType for any or none,
// and the defaults of its optional attributes, which may be nil.
func VariableType(variable *Block) (cty.Type, *typeexpr.Defaults) {
	expr := variable.Argument("type")
	if expr == nil {
		return cty.DynamicPseudoType, nil
	}
	constraint, defaults, problems := typeexpr.TypeConstraintWithDefaults(expr)
	if problems.HasErrors() {
		return cty.DynamicPseudoType, nil
	}
	return constraint, defaults
}

// Variable returns an input's value, converted to its type as Terraform would.
func (s *Scope) Variable(name string) cty.Value {
	variable := s.Module.Variables[name]
	if variable == nil {
		return cty.DynamicVal
	}
	return s.cached("var."+name, func() cty.Value {
		value := s.givenValue(variable)
		if value.IsNull() && Literal(variable.Argument("nullable")).RawEquals(cty.False) {
			value = Literal(variable.Argument("default"))
		}
		return markIf(IsTrue(variable.Argument("sensitive")), Conform(value, variable))
	})
}

// Conform converts a value as a variable would. It is unknown if the variable does not take it.
func Conform(value cty.Value, variable *Block) (converted cty.Value) {
	defer func() {
		// Defaults.Apply panics on some marked values.
		if recover() != nil {
			converted = cty.DynamicVal
		}
	}()
	constraint, defaults := VariableType(variable)
	if defaults != nil && !value.IsNull() {
		value = defaults.Apply(value)
	}
	if list, ok := uniformList(value, constraint); ok {
		return list
	}
	if constraint.IsSetType() {
		value = asList(value)
	}
	converted, err := convert.Convert(value, constraint)
	if err != nil || isHuge(converted) {
		return cty.DynamicVal
	}
	return converted
}

// uniformList converts a tuple element by element, where cty would compare every element's type with every other's.
func uniformList(value cty.Value, constraint cty.Type) (cty.Value, bool) {
	if !constraint.IsListType() || constraint.HasDynamicTypes() || !value.Type().IsTupleType() ||
		value.IsMarked() || !value.IsKnown() || value.IsNull() || value.LengthInt() == 0 {
		return cty.NilVal, false
	}
	elements := value.AsValueSlice()
	for i, element := range elements {
		converted, err := convert.Convert(element, constraint.ElementType())
		if err != nil {
			return cty.NilVal, false
		}
		elements[i] = converted
	}
	if !cty.CanListVal(elements) {
		return cty.NilVal, false
	}
	return cty.ListVal(elements), true
}

func (s *Scope) givenValue(variable *Block) cty.Value {
	name := variable.Name()
	if s.Parent != nil {
		if argument := s.Call.Argument(name); argument != nil {
			return s.Parent.Eval(argument, s.Parent.Instance(s.Call, s.Path[len(s.Path)-1].Key))
		}
		return Literal(variable.Argument("default"))
	}
	if inputs := s.Root.options.Inputs; inputs != nil {
		if value, given := inputs[name]; given {
			return value
		}
		return Literal(variable.Argument("default"))
	}
	planned, inPlan := s.Root.Plan.Variables[name]
	if fromFiles := s.Root.options.FromFiles; inPlan && (fromFiles == nil || !fromFiles(name)) && (s.Root.head == nil || s.Root.head.SetFromOutside(name)) {
		return FromPlan(planned)
	}
	if given := s.Given(name); given != nil {
		return Literal(given.Expr)
	}
	return cty.DynamicVal
}

// SetFromOutside reports whether the plan's value is not the one in the files, as after -var or TF_VAR_.
// The base is then taken to have had the same value.
func (r *Root) SetFromOutside(name string) bool {
	variable, given := r.Top.Module.Variables[name], r.Top.Given(name)
	if variable == nil || given == nil {
		return variable != nil
	}
	planned, _ := Unmark(r.Top.Variable(name))
	sensitive := IsTrue(variable.Argument("sensitive")) || r.Plan.Variables[name].IsSensitive()
	return sensitive || !equalButForDigests(planned, Conform(Literal(given.Expr), variable))
}

// Given returns where an input's value is written: the module call's argument, the last tfvars file that sets it,
// a Terragrunt input, or else its default. It returns nil if that is nowhere.
func (s *Scope) Given(name string) *hclsyntax.Attribute {
	if s.Parent != nil {
		if argument := s.Call.Arguments[name]; argument != nil {
			return argument
		}
	} else {
		for _, file := range slices.Backward(s.Root.VarFiles()) {
			if assignment := file.Body.Attributes[name]; assignment != nil {
				return assignment
			}
		}
		if unit := s.Root.Unit; unit != nil && unit.inputs[name] != nil {
			return unit.inputs[name]
		}
	}
	if variable := s.Module.Variables[name]; variable != nil {
		return variable.Arguments["default"]
	}
	return nil
}

// VarFiles returns the tfvars files in the order that Terraform loads them, so that the last one wins.
func (r *Root) VarFiles() []*File {
	if r.varFiles != nil {
		return r.varFiles
	}
	var automatic []string
	for _, name := range slices.Concat(r.Repo.list(r.Dir), r.Repo.list(r.Home)) {
		if strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".auto.tfvars") {
			automatic = append(automatic, path.Base(name))
		}
	}
	slices.Sort(automatic)
	named := r.Plan.VarFiles
	if r.options.VarFiles != nil {
		named = r.options.VarFiles
	}
	r.varFiles = []*File{}
	for _, name := range slices.Concat([]string{"terraform.tfvars", "terraform.tfvars.json"}, slices.Compact(automatic), named) {
		if file := cmp.Or(r.Repo.File(path.Join(r.Home, name)), r.Repo.File(path.Join(r.Dir, name))); file != nil {
			r.varFiles = append(r.varFiles, file)
		}
	}
	return r.varFiles
}

// VarFilesBelow returns the tfvars files that a plan of the root could be given, by their paths from its folder:
// those in it and below it, but for hidden folders and those of other modules.
func (r *Root) VarFilesBelow() []string {
	var names []string
	// What cannot be listed holds nothing to give.
	_ = fs.WalkDir(r.Repo.listed, r.Home, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == r.Home:
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || r.Repo.Module(name) != nil || r.Repo.Unit(name) != nil):
			return fs.SkipDir
		case !entry.IsDir() && IsVarFile(name):
			names = append(names, relative(r.Home, name))
		}
		return nil
	})
	return names
}

// VarFilesBeside returns the tfvars files that could stand in for those which the plan took from outside the root's folder:
// ../envs/dev.tfvars for ../envs/prod.tfvars, and ../dev/app.tfvars for ../prod/app.tfvars.
func (r *Root) VarFilesBeside() []string {
	var names []string
	for _, given := range r.Plan.VarFiles {
		used := path.Join(r.Home, given)
		if !fs.ValidPath(used) || !strings.HasPrefix(path.Clean(given), "../") {
			continue
		}
		dir := path.Dir(used)
		others := r.Repo.list(dir)
		folders, _ := r.Repo.listed.ReadDir(path.Dir(dir)) // What cannot be listed holds nothing to give.
		for _, folder := range folders {
			if other := path.Join(path.Dir(dir), folder.Name()); dir != "." && folder.IsDir() && r.Repo.Module(other) == nil {
				others = append(others, path.Join(other, path.Base(used)))
			}
		}
		for _, name := range others {
			if IsVarFile(name) && r.Repo.File(name) != nil {
				names = append(names, relative(r.Home, name))
			}
		}
	}
	return names
}
