package main

import (
	"context"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/tools/internal/plugin"
)

// planner is a configured provider, which is started again when it crashes.
type planner struct {
	program  string
	schemas  *plugin.Schemas
	provider *plugin.Provider
}

// start stops the provider if it is running, and starts it afresh.
func (p *planner) start() (err error) {
	p.stop()
	if p.provider, err = plugin.Start(p.program, nil); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	if p.schemas == nil {
		if p.schemas, err = p.provider.Schemas(ctx); err != nil {
			return err
		}
	}
	schema := p.schemas.Settings
	settings := sampleBlock(schema, absent, 0).AsValueMap()
	if features, ok := schema.Attributes["features"]; ok { // azurerm insists on this block.
		settings["features"] = collect(features.Type, sampleBlock(features.Nested, absent, 0))
	}
	response, err := p.provider.Call(ctx, "Configure", plugin.Message{}.With(1, []byte("1.15.0")).With(2, encode(schema, cty.ObjectVal(settings))))
	if err != nil {
		return err
	}
	return response.Refusal(1)
}

func (p *planner) stop() {
	if p.provider != nil {
		p.provider.Stop()
	}
}

// replacing plans a change, and returns the dotted paths, without indexes, that force a replacement.
func (p *planner) replacing(name string, schema *plugin.Block, prior, config cty.Value) ([]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	request := plugin.Message{}.With(1, []byte(name)).
		With(2, encode(schema, withID(prior))).With(3, encode(schema, withID(config))).With(4, encode(schema, config))
	response, err := p.provider.Call(ctx, "PlanResourceChange", request)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, path := range response.Fields(2) {
		var steps []string
		for _, step := range path.Fields(1) {
			if name := step.Field(1); name != nil {
				steps = append(steps, string(name))
			}
		}
		paths = append(paths, strings.Join(steps, "."))
	}
	return paths, response.Refusal(4)
}

func withID(value cty.Value) cty.Value {
	values := value.AsValueMap()
	if id, ok := values["id"]; ok && id.Type() == cty.String {
		values["id"] = cty.StringVal("2020-01-01T00:00:00Z") // Any text will do, but the time provider parses it.
	}
	return cty.ObjectVal(values)
}

func encode(schema *plugin.Block, value cty.Value) plugin.Message {
	encoded, err := schema.Encode(value)
	if err != nil {
		panic(err) // Samples are built from the schema.
	}
	return encoded
}
