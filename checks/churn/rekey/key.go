package rekey

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
)

const (
	maxKeyParts      = 4
	maxIdentityParts = 8
	maxFields        = 10
	maxFieldPath     = 3
	maxPartBytes     = 200
	// sampled is how many elements are looked at where a few tell as much as all.
	sampled = 32
)

// field is a scalar within each element, such as .name or [1].role. With no steps it is the element itself.
type field struct {
	steps   []cty.Value
	suffix  string
	quality keyQuality
	number  bool
	length  int
	// optional is set if an element may lack the field, nullable if it may be null, and list if it is a list of scalars.
	optional, nullable, list bool
}

// keyQuality says how surely a field is part of what an object is. A change to a key destroys the object, so a setting makes a poor one.
type keyQuality int

const (
	naming keyQuality = iota
	identifying
	incidental
)

var (
	namingField = regexp.MustCompile(`(?i)^(name|key|id|slug|.*_name|.*_id)$`)
	labelField  = regexp.MustCompile(`^\.(name|key|id|slug)$`)
	unfitField  = regexp.MustCompile(`(?i)passw|passphrase|token|credential|(private|api|access|secret|auth|shared)_?key|` +
		`^secret$|_secret$|^value$|^content$|descr|comment`)
	errNoKey = errors.New("no part of the list's elements is unique, known before the apply and not sensitive")
)

// valueIn takes an element that cannot be looked into as having an unknown field.
func (f field) valueIn(element cty.Value) (value cty.Value, found bool) {
	for _, step := range f.steps {
		if element.IsMarked() || !element.IsKnown() || element.Type().IsSetType() {
			return cty.DynamicVal, true
		}
		var problems hcl.Diagnostics
		if element, problems = hcl.Index(element, step, nil); problems.HasErrors() {
			return cty.NilVal, false
		}
	}
	return element, true
}

func (f field) of(element cty.Value) (string, bool) {
	value, found := f.valueIn(element)
	if !found || !value.IsMarked() && value.IsNull() {
		return "", f.optional
	}
	values := []cty.Value{value}
	if f.list && !value.IsMarked() && value.IsKnown() && value.CanIterateElements() {
		values = value.AsValueSlice()
	}
	texts := make([]string, len(values))
	for i, each := range values {
		var ok bool
		if texts[i], ok = scalarText(each); !ok {
			return "", false
		}
	}
	text := strings.Join(texts, ",")
	return text, (text != "" || f.optional || f.list) && len(text) <= maxPartBytes && !strings.ContainsFunc(text, unicode.IsControl)
}

// spell writes the field of the element that the expression gives.
func (f field) spell(element string) string {
	text := element + f.suffix
	if f.list {
		text = `join(",", ` + text + ")"
	} else if f.nullable {
		text = "coalesce(" + text + ")"
	}
	if f.optional {
		text = "try(" + text + `, "")`
	}
	return text
}

// inner returns the field one step further in, unless its name says that it is no key.
func (f field) inner(key cty.Value) (field, bool) {
	name, ok := scalarText(key)
	next := field{steps: append(slices.Clip(f.steps), key), quality: incidental, optional: f.optional}
	switch {
	case key.Type() == cty.Number:
		next.suffix = f.suffix + "[" + name + "]"
	case hclsyntax.ValidIdentifier(name):
		next.suffix = f.suffix + "." + name
	default:
		next.suffix = f.suffix + "[" + addrs.Quote(name) + "]"
	}
	if namingField.MatchString(name) {
		next.quality = naming
	}
	return next, ok && !unfitField.MatchString(name)
}

// parts yields the attributes of an object and the elements of a tuple. A set has no order to rely on.
func parts(value cty.Value) func(func(key, inner cty.Value) bool) {
	if value.IsMarked() || !value.IsKnown() || value.IsNull() || !value.CanIterateElements() || value.Type().IsSetType() {
		return func(func(_, _ cty.Value) bool) {}
	}
	return value.Elements()
}

func scalarText(value cty.Value) (string, bool) {
	switch {
	case value.IsMarked() || !value.IsKnown() || value.IsNull():
		return "", false
	case value.Type() == cty.String:
		return value.AsString(), true
	case value.Type() == cty.Number:
		return value.AsBigFloat().Text('f', -1), value.AsBigFloat().IsInt()
	default:
		return "", false
	}
}

// keyShape is the fields that make up a key.
type keyShape []field

func (k keyShape) of(element cty.Value) (string, bool) {
	texts := make([]string, len(k))
	for i, f := range k {
		var ok bool
		if texts[i], ok = f.of(element); !ok {
			return "", false
		}
	}
	return strings.Join(texts, "/"), true
}

// spell writes the key of the element that the expression gives.
func (k keyShape) spell(element string) string {
	if len(k) == 1 && k[0].number {
		return "tostring(" + k[0].spell(element) + ")"
	}
	if len(k) == 1 {
		return k[0].spell(element)
	}
	texts := make([]string, len(k))
	for i, f := range k {
		texts[i] = "${" + f.spell(element) + "}"
	}
	return `"` + strings.Join(texts, "/") + `"`
}

func (k keyShape) isElement() bool { return len(k) == 1 && k[0].suffix == "" && !k[0].number }

// isLabel reports whether the field is a name that the author gave to each entry, and not to its object.
func (k keyShape) isLabel(identity keyShape) bool {
	return len(k) == 1 && labelField.MatchString(k[0].suffix) && !slices.ContainsFunc(identity, func(f field) bool { return f.suffix == k[0].suffix })
}

// chooseKey returns a key that outlasts the next edit of the list: each entry's own label, or else all that identifies its object.
// Where that does not tell the entries apart, it is the shortest that does.
func chooseKey(group *RepeatGroup, sites []*site) (keyShape, error) {
	shortest, err := shortestKey(group, sites)
	identity := identityKey(group, sites)
	if !slices.ContainsFunc(shortest, func(f field) bool { return f.quality == naming }) && identityUnknown(group, sites) {
		return nil, errNoKey
	}
	if len(identity) == 0 || shortest.isLabel(identity) ||
		slices.ContainsFunc(sites, func(s *site) bool {
			return !identity.unique(s.elements) || err == nil && s.keeps(shortest) && !s.keeps(identity)
		}) {
		return shortest, err
	}
	return identity, nil
}

// shortestKey returns one that is unique at every site, and by preference made of what names the objects.
func shortestKey(f *RepeatGroup, sites []*site) (keyShape, error) {
	var fields []field
	for _, candidate := range fieldsOf(sites[0].elements[0], field{}) {
		if candidate.assess(f, sites) {
			fields = append(fields, candidate)
		}
	}
	slices.SortStableFunc(fields, func(a, b field) int {
		return cmp.Or(cmp.Compare(a.quality, b.quality), cmp.Compare(a.length, b.length))
	})
	fields = fields[:min(len(fields), maxFields)]

	shapes := combinations(fields)
	slices.SortStableFunc(shapes, func(a, b keyShape) int { return slices.Compare(a.cost(fields[0]), b.cost(fields[0])) })
	var fallback keyShape
	for _, shape := range shapes {
		if !slices.ContainsFunc(sites, func(s *site) bool { return !shape.unique(s.elements) }) {
			if !slices.ContainsFunc(sites, func(s *site) bool { return !s.keeps(shape) }) {
				return shape, nil
			}
			if fallback == nil {
				fallback = shape
			}
		}
	}
	// A key that holds a setting, and did not even stay with the objects in this change, would only mislead.
	if fallback == nil || fallback[len(fallback)-1].quality == incidental {
		return nil, errNoKey
	}
	return fallback, nil
}

// cost orders keys: no mere settings, then with a name if there is one, then few parts, then short.
func (k keyShape) cost(best field) []int {
	settings, nameless, merits, length := 0, 0, 0, 0
	for _, f := range k {
		if f.quality == incidental {
			settings++
		}
		merits, length = merits+int(f.quality), length+f.length
	}
	if best.quality == naming && k[0].quality != naming {
		nameless = 1
	}
	return []int{settings, nameless, len(k), merits, length}
}

func (k keyShape) unique(elements []cty.Value) bool {
	seen := make(map[string]bool, len(elements))
	for _, element := range elements {
		key, ok := k.of(element)
		if !ok || key == "" || seen[key] {
			return false
		}
		seen[key] = true
	}
	return true
}

func combinations(fields []field) []keyShape {
	shapes := []keyShape{nil}
	for _, f := range fields {
		for _, shape := range shapes {
			if len(shape) < maxKeyParts {
				shapes = append(shapes, append(slices.Clip(shape), f))
			}
		}
	}
	return shapes[1:]
}

func fieldsOf(value cty.Value, at field) []field {
	if _, ok := scalarText(value); ok {
		at.number = value.Type() == cty.Number
		return []field{at}
	}
	// The items of a list inside an element come and go; those of a pair, as setproduct makes, do not.
	if kind := value.Type(); len(at.steps) == maxFieldPath || len(at.steps) > 0 && !kind.IsObjectType() && !kind.IsMapType() {
		return nil
	}
	var fields []field
	for key, inner := range parts(value) {
		if next, fit := at.inner(key); fit {
			fields = append(fields, fieldsOf(inner, next)...)
		}
	}
	return fields
}
