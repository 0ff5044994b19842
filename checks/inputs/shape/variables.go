package shape

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/source"
)

var typeErrors = []string{"Invalid value for input variable", "Invalid value for module argument", "Invalid default value for variable"}

func (f *frame) variable(name string) *locatedValue {
	return f.cached("var."+name, func() *locatedValue {
		variable := f.scope.Module.Variables[name]
		if variable == nil {
			return unknown()
		}
		given := f.checkGiven(variable)
		kind, _ := source.VariableType(variable)
		f.steps += given.weight
		return retype(given, fromValue(source.Conform(given.value, variable)), kind)
	})
}

// checkGiven returns a variable's value as it is written, and holds it against the variable's type.
func (f *frame) checkGiven(variable *source.Block) *locatedValue {
	return f.cached("given."+variable.Name(), func() *locatedValue {
		given, argument := f.given(variable), f.scope.Given(variable.Name())
		if IsSecret(variable) {
			given.hide()
		}
		kind, _ := source.VariableType(variable)
		if argument == nil || kind == cty.DynamicPseudoType {
			return given
		}
		f.steps += given.weight
		check := typeCheck{
			unify: !f.literalOnly,
			misfit: func(value *locatedValue, need Constraint) {
				site := value.site
				if value.isInput() && value.declared != cty.DynamicPseudoType {
					// It has the type that its own variable asks for, so the mistake is in passing it on.
					site = given.held
				}
				f.record(&Mismatch{
					value: value, Site: site, Constraint: need, Exact: !kind.HasDynamicTypes(),
					Demand: variable.Argument("type").Range(), Reported: argument.SrcRange, Summaries: typeErrors,
				})
			},
			extra: func(site *Site, unset []string) { f.drop(site, unset, variable, argument.SrcRange) },
		}
		check.value(given, kind)
		return given
	})
}

// IsSecret reports whether a variable is sensitive or ephemeral.
func IsSecret(variable *source.Block) bool {
	return source.IsTrue(variable.Argument("sensitive")) || source.IsTrue(variable.Argument("ephemeral"))
}

func (f *frame) drop(site *Site, unset []string, variable *source.Block, argument hcl.Range) {
	drop := Drop{Site: site, Variable: variable, Meant: Closest(site.Name, unset)}
	if (drop.Meant != "" || site.Range.Overlaps(argument)) && !source.IsDownloaded(site.Range.Filename) {
		f.drops = append(f.drops, drop)
	}
}

func (f *frame) given(variable *source.Block) *locatedValue {
	name, own := variable.Name(), env{frame: f}
	argument, fallback := f.scope.Given(name), variable.Arguments["default"]
	if argument != fallback {
		f.receivers[argument.SrcRange] = f.scope
	}
	var value *locatedValue
	switch {
	case argument == fallback:
		value = own.attribute("var."+name, fallback)
	case f.scope.Parent == nil:
		value = own.attribute("", argument)
	default:
		value = f.caller.attribute("", argument)
	}
	if planned, inPlan := f.root.Plan.Variables[name]; inPlan && f.scope.Parent == nil && !f.literalOnly {
		// The plan knows better than the files when a value was set by -var or TF_VAR_.
		if actual, overrides := source.Overriding(planned, value.value, variable); overrides {
			return fromValue(actual)
		}
	}
	if value.kind() == Null && source.Literal(variable.Argument("nullable")).RawEquals(cty.False) {
		return own.attribute("var."+name, fallback)
	}
	return value
}

// retype gives a freshly converted value the sites of the one that it was converted from. With cty.NilType for the
// declared type, each part keeps the one it had.
func retype(old, converted *locatedValue, declared cty.Type) *locatedValue {
	converted.declared = declared
	if old == nil {
		old = &locatedValue{}
	}
	converted.site, converted.held = old.site, old.held
	if declared == cty.NilType {
		converted.declared = old.declared
	} else if old.isKey || old.isInput() && old.declared.IsPrimitiveType() {
		// It is right where it is written. If it is wrong now, it was put in the wrong place.
		converted.site = old.held
	}
	for name, field := range converted.fields {
		retype(old.fields[name], field, partType(declared, name))
	}
	members := pool{}
	if converted.value.Type().IsSetType() {
		for _, item := range old.items {
			members.add(item)
		}
	}
	for i, item := range converted.items {
		was := members.find(item.value)
		if len(members) == 0 && i < len(old.items) {
			was = old.items[i]
		}
		retype(was, item, partType(declared, ""))
	}
	return converted
}

func partType(whole cty.Type, name string) cty.Type {
	switch {
	case whole == cty.NilType:
		return whole
	case whole.IsCollectionType():
		return whole.ElementType()
	case whole.IsObjectType() && whole.HasAttribute(name):
		return whole.AttributeType(name)
	default:
		return cty.DynamicPseudoType
	}
}
