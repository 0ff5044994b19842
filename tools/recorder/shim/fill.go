package shim

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/tools/internal/plugin"
)

// filler invents the unknown values of one resource that is created, updated or looked up.
type filler struct {
	templates          map[string]string
	words              map[string]string
	zeroNulls, respell bool
}

func (a Answers) filler(typeName string, seed uint64) *filler {
	random := rand.New(rand.NewPCG(seed, 0))
	hex := fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
	_, kind, _ := strings.Cut(typeName, "_")
	f := &filler{templates: map[string]string{}, words: map[string]string{
		"digits": fmt.Sprint(random.Uint64()>>2 | 1<<61),
		"hex":    hex[:17],
		"HEX":    strings.ToUpper(hex[:17]),
		"uuid":   hex[:8] + "-" + hex[8:12] + "-4" + hex[13:16] + "-8" + hex[17:20] + "-" + hex[20:],
		"kind":   kind[strings.LastIndex(kind, "_")+1:],
		"api":    strings.Split(kind, "_")[0],
	}}
	// A pattern with more literal characters is more specific, and overrides.
	patterns := slices.SortedFunc(maps.Keys(a), func(x, y string) int {
		return cmp.Or(len(strings.ReplaceAll(x, "*", ""))-len(strings.ReplaceAll(y, "*", "")), strings.Compare(x, y))
	})
	for _, pattern := range patterns {
		if matches, _ := path.Match(pattern, typeName); matches {
			maps.Copy(f.templates, a[pattern])
		}
	}
	return f
}

func (f *filler) fill(schema *plugin.Block, value cty.Value, prefix string) cty.Value {
	if len(value.Type().AttributeTypes()) == 0 {
		return value
	}
	planned, filled := value.AsValueMap(), value.AsValueMap()
	for name, v := range planned {
		a := schema.Attributes[name]
		template, hasTemplate := f.templates[prefix+name]
		respelt, hasRespelling := f.templates["="+prefix+name]
		switch {
		case a.IsBlock && v.IsKnown() && !v.IsNull():
			filled[name] = f.fillNested(a.Nested, v, prefix+name+".")
		case hasRespelling && f.respell && v.Type() == cty.String:
			filled[name] = cty.StringVal(f.expand(respelt, planned))
		case hasTemplate && !v.IsKnown() && v.Type() == cty.String:
			filled[name] = cty.StringVal(f.expand(template, planned))
		case hasTemplate && !v.IsKnown() && v.Type() == cty.Number:
			filled[name] = cty.MustParseNumberVal(f.expand(template, planned))
		case !v.IsKnown(), v.IsNull() && f.zeroNulls && a.Optional && !a.WriteOnly:
			filled[name] = zero(v.Type())
		default:
			filled[name] = cty.UnknownAsNull(v)
		}
	}
	return cty.ObjectVal(filled)
}

func (f *filler) fillNested(schema *plugin.Block, value cty.Value, prefix string) cty.Value {
	switch typ := value.Type(); {
	case typ.IsObjectType():
		return f.fill(schema, value, prefix)
	case typ.IsMapType() || value.LengthInt() == 0:
		return cty.UnknownAsNull(value)
	}
	var elements []cty.Value
	for _, element := range value.AsValueSlice() {
		elements = append(elements, f.fill(schema, element, prefix))
	}
	if value.Type().IsSetType() {
		return cty.SetVal(elements)
	}
	return cty.ListVal(elements)
}

var placeholder = regexp.MustCompile(`\{[^{}]*\}`)

// expand replaces each {a|b|'c'} by the first alternative that has a value:
// the last path segment of an attribute, a whole attribute (a!), a generated word or a literal.
func (f *filler) expand(template string, values map[string]cty.Value) string {
	return placeholder.ReplaceAllStringFunc(template, func(match string) string {
		for name := range strings.SplitSeq(strings.Trim(match, "{}"), "|") {
			name, whole := strings.CutSuffix(name, "!")
			text := textAt(values, name)
			switch {
			case strings.HasPrefix(name, "'"):
				return strings.Trim(name, "'")
			case text != "" && whole:
				return text
			case text != "":
				return path.Base(text)
			case f.words[name] != "":
				return f.words[name]
			}
		}
		return ""
	})
}

// textAt returns the text of an attribute, or with "block.attribute" of one in the first block of that name.
func textAt(values map[string]cty.Value, name string) string {
	outer, inner, nested := strings.Cut(name, ".")
	v, found := values[outer]
	switch {
	case !found || !v.IsKnown() || v.IsNull():
		return ""
	case !nested:
		return textOf(v)
	case v.Type().IsObjectType():
		return textAt(v.AsValueMap(), inner)
	case v.Type().IsCollectionType() && v.LengthInt() > 0:
		return textAt(map[string]cty.Value{outer: v.AsValueSlice()[0]}, name)
	}
	return ""
}

func textOf(v cty.Value) string {
	if v.Type() != cty.String || !v.IsKnown() || v.IsNull() {
		return ""
	}
	return v.AsString()
}

func zero(typ cty.Type) cty.Value {
	switch {
	case typ == cty.String:
		return cty.StringVal("")
	case typ == cty.Number:
		return cty.Zero
	case typ == cty.Bool:
		return cty.False
	case typ.IsListType():
		return cty.ListValEmpty(typ.ElementType())
	case typ.IsSetType():
		return cty.SetValEmpty(typ.ElementType())
	case typ.IsMapType():
		return cty.MapValEmpty(typ.ElementType())
	}
	return cty.NullVal(typ)
}
