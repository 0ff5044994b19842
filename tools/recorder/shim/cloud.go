package main

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/grpc"
)

// cloud invents what a cloud would answer: the values that a plan leaves unknown.
type cloud struct {
	provider *grpc.ClientConn
	answers  map[string]map[string]string // type pattern -> attribute -> template; see answers.json
	legacy   sync.Map                     // type -> built on the older SDK, which stores zero values for nulls

	once    sync.Once
	schemas message
	err     error
}

func newCloud(provider *grpc.ClientConn) (*cloud, error) {
	c := &cloud{provider: provider}
	return c, json.Unmarshal([]byte(os.Getenv("RECORDER_ANSWERS")), &c.answers)
}

const resourceSchemas, dataSourceSchemas = 2, 3

func (c *cloud) decode(ctx context.Context, service string, kind int, typeName string, value message) (*block, cty.Value, error) {
	c.once.Do(func() {
		method := "/GetSchema"
		if strings.Contains(service, "tfplugin6") {
			method = "/GetProviderSchema"
		}
		c.schemas, c.err = c.forward(ctx, service+method, nil)
	})
	if c.err != nil {
		return nil, cty.NilVal, c.err
	}
	for _, entry := range c.schemas.fields(kind) {
		if string(entry.field(1)) != typeName {
			continue
		}
		schema, err := parseBlock(entry.field(2).field(2))
		if err != nil {
			return nil, cty.NilVal, err
		}
		decoded, err := msgpack.Unmarshal(value.field(1), schema.typ)
		return schema, decoded, err
	}
	return nil, cty.NilVal, fmt.Errorf("no schema for %s", typeName)
}

func (c *cloud) apply(ctx context.Context, service, typeName string, prior, planned message) (message, bool, error) {
	stored, _ := c.legacy.Load(typeName)
	legacy := stored == true
	schema, value, err := c.decode(ctx, service, resourceSchemas, typeName, planned)
	if err != nil || value.IsNull() {
		return planned, legacy, err
	}
	const msgpackNil = "\xc0"
	o := c.object(typeName, rand.Uint64())
	o.zeroNulls, o.respell = legacy, legacy && string(prior.field(1)) == msgpackNil
	state, err := msgpack.Marshal(o.fill(schema, value, ""), schema.typ)
	return message{}.with(1, state), legacy, err
}

// lookUp answers a data source; the same question always gets the same answer.
func (c *cloud) lookUp(ctx context.Context, service, typeName string, config message) (message, error) {
	schema, value, err := c.decode(ctx, service, dataSourceSchemas, typeName, config)
	if err != nil {
		return nil, err
	}
	values := value.AsValueMap()
	for name, a := range schema.attributes {
		if a.computed && values[name].IsNull() {
			values[name] = cty.UnknownVal(values[name].Type())
		}
	}
	seed := fnv.New64a()
	seed.Write(config)
	state, err := msgpack.Marshal(c.object(typeName, seed.Sum64()).fill(schema, cty.ObjectVal(values), ""), schema.typ)
	return message{}.with(1, state), err
}

// object is one resource being created, updated or looked up.
type object struct {
	templates          map[string]string
	words              map[string]string
	zeroNulls, respell bool
}

func (c *cloud) object(typeName string, seed uint64) *object {
	random := rand.New(rand.NewPCG(seed, 0))
	hex := fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
	_, kind, _ := strings.Cut(typeName, "_")
	o := &object{templates: map[string]string{}, words: map[string]string{
		"digits": fmt.Sprint(random.Uint64()>>2 | 1<<61),
		"hex":    hex[:17],
		"HEX":    strings.ToUpper(hex[:17]),
		"uuid":   hex[:8] + "-" + hex[8:12] + "-4" + hex[13:16] + "-8" + hex[17:20] + "-" + hex[20:],
		"kind":   kind[strings.LastIndex(kind, "_")+1:],
		"api":    strings.Split(kind, "_")[0],
	}}
	// A pattern with more literal characters is more specific, and overrides.
	patterns := slices.SortedFunc(maps.Keys(c.answers), func(a, b string) int {
		return len(strings.ReplaceAll(a, "*", "")) - len(strings.ReplaceAll(b, "*", ""))
	})
	for _, pattern := range patterns {
		if matches, _ := path.Match(pattern, typeName); matches {
			maps.Copy(o.templates, c.answers[pattern])
		}
	}
	return o
}

func (o *object) fill(schema *block, value cty.Value, prefix string) cty.Value {
	if len(value.Type().AttributeTypes()) == 0 {
		return value
	}
	planned, filled := value.AsValueMap(), value.AsValueMap()
	for name, v := range planned {
		a := schema.attributes[name]
		template, hasTemplate := o.templates[prefix+name]
		respelt, hasRespelling := o.templates["="+prefix+name]
		switch nested := schema.blocks[name]; {
		case nested != nil && v.IsKnown() && !v.IsNull():
			filled[name] = o.fillNested(nested, v, prefix+name+".")
		case hasRespelling && o.respell && v.Type() == cty.String:
			filled[name] = cty.StringVal(o.expand(respelt, planned))
		case hasTemplate && !v.IsKnown() && v.Type() == cty.String:
			filled[name] = cty.StringVal(o.expand(template, planned))
		case hasTemplate && !v.IsKnown() && v.Type() == cty.Number:
			filled[name] = cty.MustParseNumberVal(o.expand(template, planned))
		case !v.IsKnown(), v.IsNull() && o.zeroNulls && a.optional && !a.writeOnly:
			filled[name] = zero(v.Type())
		default:
			filled[name] = cty.UnknownAsNull(v)
		}
	}
	return cty.ObjectVal(filled)
}

func (o *object) fillNested(schema *block, value cty.Value, prefix string) cty.Value {
	switch typ := value.Type(); {
	case typ.IsObjectType():
		return o.fill(schema, value, prefix)
	case typ.IsMapType() || value.LengthInt() == 0:
		return cty.UnknownAsNull(value)
	}
	var elements []cty.Value
	for _, element := range value.AsValueSlice() {
		elements = append(elements, o.fill(schema, element, prefix))
	}
	if value.Type().IsSetType() {
		return cty.SetVal(elements)
	}
	return cty.ListVal(elements)
}

var placeholder = regexp.MustCompile(`\{[^{}]*\}`)

// expand replaces each {a|b|'c'} by the first alternative that has a value:
// the last path segment of an attribute, a whole attribute (a!), a generated word or a literal.
func (o *object) expand(template string, values map[string]cty.Value) string {
	return placeholder.ReplaceAllStringFunc(template, func(match string) string {
		for name := range strings.SplitSeq(strings.Trim(match, "{}"), "|") {
			name, whole := strings.CutSuffix(name, "!")
			v, isAttribute := values[name]
			switch {
			case strings.HasPrefix(name, "'"):
				return strings.Trim(name, "'")
			case isAttribute && v.IsKnown() && !v.IsNull() && v.Type() == cty.String && v.AsString() != "":
				if whole {
					return v.AsString()
				}
				return path.Base(v.AsString())
			case o.words[name] != "":
				return o.words[name]
			}
		}
		return ""
	})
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
