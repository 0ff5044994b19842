package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"slices"
	"testing"

	"steadyplan/tools/internal/plugin"
	"steadyplan/tools/internal/plugin/plugintest"
)

func unzipped(t *testing.T, data []byte) []byte {
	t.Helper()
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestTheCommittedTableIsCurrent(t *testing.T) {
	plugintest.NeedRecorder(t)
	var got bytes.Buffer
	if err := run(nil, &got); err != nil {
		t.Fatal(err)
	}
	want, err := os.ReadFile("../../checks/provider/blocks.txt.gz")
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(unzipped(t, got.Bytes()), unzipped(t, want)) {
		t.Error("blocks.txt.gz is not what blocksgen writes; see tools/README.md")
	}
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
