package shim

import (
	"context"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"steadyplan/tools/internal/plugin"
)

// importObject answers an import with the cloud's object of that id, or with nothing.
// The real provider reads the id first, so a form that it refuses is refused here too.
func (s *shim) importObject(ctx context.Context, request plugin.Message) (plugin.Message, error) {
	brief, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	response, err := s.provider.Call(brief, "ImportResourceState", request)
	imported := response.Fields(1)
	if err != nil || response.Refusal(2) != nil || len(imported) == 0 {
		return response, err
	}
	typeName := request.Field(1)
	schema, stub, err := s.decodeResource(string(typeName), imported[0].Field(2))
	if err != nil {
		return nil, err
	}
	object := s.cloud.find(string(request.Field(2)), stub)
	if object == nil {
		return nil, nil
	}
	state, err := schema.Encode(object.as(schema.Type))
	return plugin.Message{}.With(1, plugin.Message{}.With(1, typeName).With(2, state)), err
}

// find returns the object that an import id names. The stub holds what the provider made of that id.
func (c Cloud) find(importID string, stub cty.Value) Object {
	texts := map[string]string{}
	for name, value := range stub.AsValueMap() {
		if text := textOf(value); text != "" {
			texts[name] = text
		}
	}
	found := slices.IndexFunc(c.Objects, func(o Object) bool {
		id := o.text("id")
		return id != "" && (id == importID || id == texts["id"])
	})
	// Failing that, by the id's parts, such as a bucket and a key. The region comes from the provider's settings.
	delete(texts, "id")
	delete(texts, "region")
	if found < 0 && len(texts) > 0 {
		found = slices.IndexFunc(c.Objects, func(o Object) bool { return o.has(texts) })
	}
	if found < 0 {
		return nil
	}
	return c.Objects[found]
}

func (o Object) has(texts map[string]string) bool {
	for name, text := range texts {
		if o.text(name) != text {
			return false
		}
	}
	return true
}

// as reads the object as another type would: attribute by attribute, with null for those that do not fit.
func (o Object) as(typ cty.Type) cty.Value {
	values := map[string]cty.Value{}
	for name, attributeType := range typ.AttributeTypes() {
		values[name] = o.attribute(name, attributeType)
	}
	return cty.ObjectVal(values)
}

func (o Object) text(name string) string { return textOf(o.attribute(name, cty.String)) }

func (o Object) attribute(name string, typ cty.Type) cty.Value {
	if value, err := ctyjson.Unmarshal(o[name], typ); err == nil {
		return value
	}
	return cty.NullVal(typ)
}
