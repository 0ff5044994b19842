package shape

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// typeCheck finds the parts of a value that do not convert to a type.
type typeCheck struct {
	// unify is set when the elements of a list(any) or map(any) must be alike.
	unify  bool
	misfit func(*locatedValue, Constraint)
	// extra, if set, is told of each attribute that the type lacks, and of those of the type that are not given.
	extra func(site *Site, unset []string)
}

func (c typeCheck) value(d *locatedValue, wanted cty.Type) {
	switch found, need := d.kind(), kindOfType(wanted); {
	case found == unknownKind || found == Null || need == unknownKind:
	case found.clashes(need):
		c.misfit(d, Constraint{Kind: need})
	case need.Primitive():
		if _, err := convert.Convert(d.value, wanted); err != nil {
			c.misfit(d, Constraint{Kind: need})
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

func (c typeCheck) object(d *locatedValue, wanted cty.Type) {
	var unset []string
	for name := range wanted.AttributeTypes() {
		if d.fields[name] == nil {
			unset = append(unset, name)
		}
	}
	slices.Sort(unset)
	for _, name := range unset {
		if !wanted.AttributeOptional(name) {
			c.misfit(d, Constraint{Kind: Map, Attribute: name})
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
func (c typeCheck) alike(fellows []*locatedValue, wanted cty.Type) {
	fellows = slices.DeleteFunc(slices.Clone(fellows), func(d *locatedValue) bool {
		return d.site == nil || d.kind() == unknownKind || d.kind() == Null
	})
	if len(fellows) < 2 || !wanted.HasDynamicTypes() {
		return
	}
	slices.SortStableFunc(fellows, func(a, b *locatedValue) int { return compareSites(a.site, b.site) })
	votes, usual := map[Kind]int{}, fellows[0].kind()
	for _, fellow := range fellows {
		if votes[fellow.kind()]++; votes[fellow.kind()] > votes[usual] {
			usual = fellow.kind()
		}
	}
	columns := map[string][]*locatedValue{}
	for _, fellow := range fellows {
		if fellow.kind().clashes(usual) {
			c.misfit(fellow, Constraint{Kind: usual})
			continue
		}
		columns[""] = append(columns[""], fellow.items...)
		for name, field := range fellow.fields {
			columns[name] = append(columns[name], field)
		}
	}
	if usual == Map && wanted == cty.DynamicPseudoType {
		c.sameAttributes(slices.DeleteFunc(fellows, func(d *locatedValue) bool { return d.kind() != Map }))
	}
	for name, column := range columns {
		c.alike(column, partType(wanted, name))
	}
}

// sameAttributes blames the objects whose attributes are not those of most. They may differ only if all their values
// are alike, since they then become maps.
func (c typeCheck) sameAttributes(objects []*locatedValue) {
	outline := func(d *locatedValue) string { return strings.Join(d.names(), "\x00") }
	votes, usual := map[string]int{}, objects[0]
	common, mixed := unknownKind, false
	for _, object := range objects {
		if votes[outline(object)]++; votes[outline(object)] > votes[outline(usual)] {
			usual = object
		}
		for _, field := range object.fields {
			if mixed = mixed || common.clashes(field.kind()); field.kind() != unknownKind && field.kind() != Null {
				common = field.kind()
			}
		}
	}
	for _, object := range objects {
		if !mixed || outline(object) == outline(usual) {
			continue
		}
		need := Constraint{Kind: Map, Alike: true}
		// The keys of a sensitive value may not be shown.
		if missing := slices.DeleteFunc(usual.names(), func(name string) bool { return object.fields[name] != nil }); len(missing) > 0 && !usual.site.Secret() {
			need.Attribute = missing[0]
		}
		c.misfit(object, need)
	}
}
