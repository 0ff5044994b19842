package main

import (
	"bytes"
	"slices"
	"testing"

	"steadyplan/tools/internal/plugin"
	"steadyplan/tools/internal/plugin/plugintest"
)

func TestTheCommittedTableIsCurrent(t *testing.T) {
	plugintest.NeedRecorder(t)
	var got bytes.Buffer
	if err := run(nil, &got); err != nil {
		t.Fatal(err)
	}
	plugintest.SameTable(t, got.Bytes(), "../../checks/provider/blocks.txt.gz")
}

func TestARepeatingBlockIsListedOnlyForWhatItHolds(t *testing.T) {
	type attributes = map[string]plugin.Attribute
	single := plugin.Attribute{IsBlock: true, AtMostOne: true, Nested: &plugin.Block{}}
	schema := &plugin.Block{Attributes: attributes{
		"name":       {Required: true},
		"cors":       {IsBlock: true, Nested: &plugin.Block{}},
		"rule":       {IsBlock: true, Nested: &plugin.Block{Attributes: attributes{"action": single}}},
		"versioning": single,
	}}
	if got := outline(schema, 0); !slices.Equal(got, []string{"rule*", ".action", "versioning"}) {
		t.Errorf("got %v", got)
	}
}
