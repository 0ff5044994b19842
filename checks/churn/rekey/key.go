package rekey

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"steadyplan/checks/addrs"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

const (
	maxKeyParts  = 4
	maxFields    = 10
	maxFieldPath = 3
	maxPartBytes = 200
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
	unfitField  = regexp.MustCompile(`(?i)passw|passphrase|token|credential|(private|api|access|secret|auth|shared)_?key|` +
		`^secret$|_secret$|^value$|^content$|descr|comment`)
	errNoKey = errors.New("no part of the list's elements is unique, known before the apply and not sensitive")
)

func (f field) of(element cty.Value) (string, bool) {
	for _, step := range f.steps {
		found := false
		for key, inner := range parts(element) {
			if key.RawEquals(step) {
				element, found = inner, true
				break
			}
		}
		if !found {
			return "", false
		}
	}
	text, ok := scalarText(element)
	return text, ok && text != "" && len(text) <= maxPartBytes && !strings.ContainsFunc(text, unicode.IsControl)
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
		return "tostring(" + element + k[0].suffix + ")"
	}
	if len(k) == 1 {
		return element + k[0].suffix
	}
	texts := make([]string, len(k))
	for i, f := range k {
		texts[i] = "${" + element + f.suffix + "}"
	}
	return `"` + strings.Join(texts, "/") + `"`
}

func (k keyShape) isElement() bool { return len(k) == 1 && k[0].suffix == "" && !k[0].number }

// chooseKey returns the shortest key that is unique at every site, and by preference made of what names the objects.
func chooseKey(f *RepeatGroup, sites []*site) (keyShape, error) {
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
		if !ok || seen[key] {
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
		name, _ := scalarText(key)
		next := field{steps: append(slices.Clip(at.steps), key), quality: incidental}
		switch {
		case key.Type() == cty.Number:
			next.suffix = at.suffix + "[" + name + "]"
		case unfitField.MatchString(name):
			continue
		case hclsyntax.ValidIdentifier(name):
			next.suffix = at.suffix + "." + name
		default:
			next.suffix = at.suffix + "[" + addrs.Quote(name) + "]"
		}
		if namingField.MatchString(name) {
			next.quality = naming
		}
		fields = append(fields, fieldsOf(inner, next)...)
	}
	return fields
}
