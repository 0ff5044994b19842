package shape

import (
	"iter"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Kind is the outline of a type, worded for a sentence.
type Kind string

// The kinds of value. A Map may be an object, and a List a set or tuple.
const (
	unknownKind Kind = ""
	Null        Kind = "null"
	String      Kind = "a string"
	Number      Kind = "a number"
	Bool        Kind = "a bool"
	List        Kind = "a list"
	Map         Kind = "a map"
	Collection  Kind = "a list or map"
)

func kindOfType(kind cty.Type) Kind {
	switch {
	case kind == cty.String:
		return String
	case kind == cty.Number:
		return Number
	case kind == cty.Bool:
		return Bool
	case kind.IsListType() || kind.IsSetType() || kind.IsTupleType():
		return List
	case kind.IsMapType() || kind.IsObjectType():
		return Map
	default:
		return unknownKind
	}
}

// Primitive reports whether the kind has no parts.
func (k Kind) Primitive() bool { return k == String || k == Number || k == Bool }

// clashes reports whether no conversion leads from one kind to the other.
func (k Kind) clashes(other Kind) bool {
	open := func(k Kind) bool { return k == unknownKind || k == Null }
	return k != other && !open(k) && !open(other) && (!k.Primitive() || !other.Primitive())
}

// locatedValue is an unmarked value that knows where each of its parts is written.
type locatedValue struct {
	value  cty.Value
	items  []*locatedValue
	fields map[string]*locatedValue
	weight int

	site *Site
	// held is where the value was last put into a larger one, or into an argument.
	held *Site
	// declared is the type that the last variable gave the value. It is cty.NilType for what is no input.
	declared cty.Type
	// isKey is set when the value is the site's key.
	isKey bool
	// file is set on the text of a file in the repository.
	file string
}

func unknown() *locatedValue { return &locatedValue{value: cty.DynamicVal, weight: 1} }

func (d *locatedValue) kind() Kind {
	switch {
	case !d.value.IsKnown():
		return unknownKind
	case d.value.IsNull():
		return Null
	default:
		return kindOfType(d.value.Type())
	}
}

func (d *locatedValue) isInput() bool { return d.declared != cty.NilType }

// fromValue makes a datum whose parts are written nowhere.
func fromValue(value cty.Value) *locatedValue {
	d := &locatedValue{value: value, weight: 1}
	switch d.kind() {
	case String:
		d.weight += len(value.AsString()) / bytesPerWeight
	case List:
		for _, element := range value.Elements() {
			d.items = append(d.items, fromValue(element))
		}
	case Map:
		d.fields = map[string]*locatedValue{}
		for key, element := range value.Elements() {
			d.fields[key.AsString()] = fromValue(element)
		}
	}
	return d.weighed()
}

func tuple(items []*locatedValue) *locatedValue {
	values := make([]cty.Value, len(items))
	for i, item := range items {
		values[i] = item.value
	}
	return (&locatedValue{value: cty.TupleVal(values), items: items, weight: 1}).weighed()
}

func object(fields map[string]*locatedValue) *locatedValue {
	values := make(map[string]cty.Value, len(fields))
	for name, field := range fields {
		values[name] = field.value
	}
	return (&locatedValue{value: cty.ObjectVal(values), fields: fields, weight: 1}).weighed()
}

// weighed adds up the parts. Shared parts can make a small expression endless to walk, and it is then unknown.
func (d *locatedValue) weighed() *locatedValue {
	for _, item := range d.items {
		d.weight += item.weight
	}
	for _, field := range d.fields {
		d.weight += field.weight
	}
	if d.weight > maxWeight {
		return unknown()
	}
	return d
}

func (d *locatedValue) names() []string { return slices.Sorted(maps.Keys(d.fields)) }

// parts returns the elements of a list, or the values of a map in key order.
func (d *locatedValue) parts() []*locatedValue {
	if d.fields == nil {
		return d.items
	}
	parts := make([]*locatedValue, 0, len(d.fields))
	for _, name := range d.names() {
		parts = append(parts, d.fields[name])
	}
	return parts
}

// entries yields what a for expression sees.
func (d *locatedValue) entries() iter.Seq2[*locatedValue, *locatedValue] {
	return func(yield func(key, value *locatedValue) bool) {
		for i, item := range d.items {
			key := item
			if !d.value.Type().IsSetType() {
				key = fromValue(cty.NumberIntVal(int64(i)))
			}
			if !yield(key, item) {
				return
			}
		}
		for _, name := range d.names() {
			field, key := d.fields[name], fromValue(cty.StringVal(name))
			if field.site != nil && field.site.Name == name {
				key.site, key.declared, key.isKey = field.site, field.declared, true
			}
			if !yield(key, field) {
				return
			}
		}
	}
}

// heldAt returns the value as it is once it has been written into a site.
func (d *locatedValue) heldAt(site *Site) *locatedValue {
	held := *d
	if held.held = site; held.site == nil {
		held.site = site
	}
	return &held
}

// hide makes the keys inside a sensitive value secret.
func (d *locatedValue) hide() {
	if d.site != nil {
		d.site.secret = true
	}
	for _, part := range d.parts() {
		part.hide()
	}
}

// pool finds where a value came from among those that a function was given.
type pool map[int][]*locatedValue

func (p pool) add(d *locatedValue) {
	if p.find(d.value) == nil {
		p[d.value.Hash()] = append(p[d.value.Hash()], d)
	}
}

func (p pool) find(value cty.Value) *locatedValue {
	for _, candidate := range p[value.Hash()] {
		if candidate.value.RawEquals(value) {
			return candidate
		}
	}
	return nil
}

// adopt swaps a fresh datum, or else its parts, for their equals in the pool.
func (p pool) adopt(fresh *locatedValue) *locatedValue {
	if found := p.find(fresh.value); found != nil {
		return found
	}
	for i, item := range fresh.items {
		fresh.items[i] = p.adopt(item)
	}
	for name, field := range fresh.fields {
		fresh.fields[name] = p.adopt(field)
	}
	return fresh
}
