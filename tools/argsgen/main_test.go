package main

import (
	"bytes"
	"maps"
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
	plugintest.SameTable(t, got.Bytes(), "../../checks/provider/arguments.txt.gz")
}

func TestOnlyWhatCanBeWrittenIsListed(t *testing.T) {
	type attributes = map[string]plugin.Attribute
	names := map[string]bool{}
	collect(&plugin.Block{Attributes: attributes{
		"name": {Required: true},
		"arn":  {Computed: true},
		"rule": {IsBlock: true, Nested: &plugin.Block{Attributes: attributes{"port": {Optional: true}}}},
	}}, names)
	if got := slices.Sorted(maps.Keys(names)); !slices.Equal(got, []string{"name", "port", "rule"}) {
		t.Errorf("got %v", got)
	}
}
