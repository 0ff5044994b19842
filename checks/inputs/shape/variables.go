package shape

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"steadyplan/checks/source"
)

var typeErrors = []string{"Invalid value for input variable", "Invalid value for module argument", "Invalid default value for variable"}

func (f *frame) variable(name string) *datum {
	return f.cached("var."+name, func() *datum {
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
func (f *frame) checkGiven(variable *source.Block) *datum {
	return f.cached("given."+variable.Name(), func() *datum {
		given, argument := f.given(variable), f.scope.Given(variable.Name())
		if source.IsTrue(variable.Argument("sensitive")) {
			given.hide()
		}
		kind, _ := source.VariableType(variable)
		if argument == nil || kind == cty.DynamicPseudoType {
			return given
		}
		f.steps += given.weight
		check := typeCheck{
			unify: !f.literalOnly,
			misfit: func(value *datum, need Need) {
				site := value.site
				if value.isInput() && value.declared != cty.DynamicPseudoType {
					// It has the type that its own variable asks for, so the mistake is in passing it on.
					site = given.held
				}
				f.record(&Fault{
					value: value, Site: site, Need: need, Exact: !kind.HasDynamicTypes(),
					Demand: variable.Argument("type").Range(), Reported: argument.SrcRange, Summaries: typeErrors,
				})
			},
			extra: func(site *Site, unset []string) { f.drop(site, unset, variable, argument.SrcRange) },
		}
		check.value(given, kind)
		return given
	})
}

func (f *frame) drop(site *Site, unset []string, variable *source.Block, argument hcl.Range) {
	drop := Drop{Site: site, Variable: variable, Meant: Closest(site.Name, unset)}
	if (drop.Meant != "" || site.Range.Overlaps(argument)) && !source.IsDownloaded(site.Range.Filename) {
		f.drops = append(f.drops, drop)
	}
}

func (f *frame) given(variable *source.Block) *datum {
	name, own := variable.Name(), env{frame: f}
	argument, fallback := f.scope.Given(name), variable.Arguments["default"]
	if argument != fallback {
		f.receivers[argument.SrcRange] = f.scope
	}
	var value *datum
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
		actual, sensitive := source.Plain(source.FromPlan(planned))
		if !sensitive && !source.Conform(actual, variable).RawEquals(source.Conform(value.value, variable)) {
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
func retype(old, converted *datum, declared cty.Type) *datum {
	converted.declared = declared
	if old == nil {
		old = &datum{}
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

// typeCheck finds the parts of a value that do not convert to a type.
type typeCheck struct {
	// unify is set when the elements of a list(any) or map(any) must be alike.
	unify  bool
	misfit func(*datum, Need)
	// extra, if set, is told of each attribute that the type lacks, and of those of the type that are not given.
	extra func(site *Site, unset []string)
}

func (c typeCheck) value(d *datum, wanted cty.Type) {
	switch found, need := d.kind(), kindOfType(wanted); {
	case found == unknownKind || found == Null || need == unknownKind:
	case found.clashes(need):
		c.misfit(d, Need{Kind: need})
	case need.primitive():
		if _, err := convert.Convert(d.value, wanted); err != nil {
			c.misfit(d, Need{Kind: need})
		}
	case wanted.IsObjectType():
		c.object(d, wanted)
	case wanted.IsTupleType():
		for i, item := range d.items[:min(len(d.items), wanted.Length())] {
			c.value(item, wanted.TupleElementType(i))
		}
	default:
		for _, part := range d.parts() {
			c.value(part, wanted.ElementType())
		}
		if c.unify && wanted.ElementType().HasDynamicTypes() {
			c.alike(d.parts(), wanted.ElementType())
		}
	}
}

func (c typeCheck) object(d *datum, wanted cty.Type) {
	var unset []string
	for name := range wanted.AttributeTypes() {
		if d.fields[name] == nil {
			unset = append(unset, name)
		}
	}
	slices.Sort(unset)
	for _, name := range unset {
		if !wanted.AttributeOptional(name) {
			c.misfit(d, Need{Kind: Map, Attribute: name})
		}
	}
	for _, name := range d.names() {
		if field := d.fields[name]; wanted.HasAttribute(name) {
			c.value(field, wanted.AttributeType(name))
		} else if c.extra != nil && field.held != nil && field.held.Parent != nil && field.held.Name == name {
			c.extra(field.held, unset)
		}
	}
}

// alike blames the values that differ from most of their fellows, wherever the type says any.
func (c typeCheck) alike(fellows []*datum, wanted cty.Type) {
	fellows = slices.DeleteFunc(slices.Clone(fellows), func(d *datum) bool {
		return d.site == nil || d.kind() == unknownKind || d.kind() == Null
	})
	if len(fellows) < 2 || !wanted.HasDynamicTypes() {
		return
	}
	slices.SortStableFunc(fellows, func(a, b *datum) int { return compareSites(a.site, b.site) })
	votes, usual := map[Kind]int{}, fellows[0].kind()
	for _, fellow := range fellows {
		if votes[fellow.kind()]++; votes[fellow.kind()] > votes[usual] {
			usual = fellow.kind()
		}
	}
	columns := map[string][]*datum{}
	for _, fellow := range fellows {
		if fellow.kind().clashes(usual) {
			c.misfit(fellow, Need{Kind: usual})
			continue
		}
		columns[""] = append(columns[""], fellow.items...)
		for name, field := range fellow.fields {
			columns[name] = append(columns[name], field)
		}
	}
	for name, column := range columns {
		c.alike(column, partType(wanted, name))
	}
}
