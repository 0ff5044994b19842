package shim

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/tools/internal/plugin"
)

type values = map[string]cty.Value

var unknownText = cty.UnknownVal(cty.String)

func TestTemplates(t *testing.T) {
	planned := values{
		"network":  cty.StringVal("global/networks/main"),
		"pending":  unknownText,
		"metadata": cty.ListVal([]cty.Value{cty.ObjectVal(values{"name": cty.StringVal("web")})}),
		"empty":    cty.ListValEmpty(cty.EmptyObject),
	}
	f := Answers{}.filler("google_compute_network", 1)
	for template, want := range map[string]string{
		"n/{network}":             "n/main",
		"{network!}":              "global/networks/main",
		"{pending|absent|'text'}": "text",
		"{metadata.name}":         "web",
		"{empty.name|network}":    "main",
		"{api}/{kind}s/{absent}":  "compute/networks/",
	} {
		if got := f.expand(template, planned); got != want {
			t.Errorf("%s gives %q, want %q", template, got, want)
		}
	}
	other := Answers{}.filler("google_compute_network", 2)
	if own := f.expand("{uuid}", nil); own != f.expand("{absent|uuid}", nil) || own == other.expand("{uuid}", nil) {
		t.Errorf("the uuid %s must be the same within an object, and differ in another", own)
	}
}

func TestFill(t *testing.T) {
	schema := &plugin.Block{Attributes: map[string]plugin.Attribute{
		"note": {Optional: true},
		"key":  {Optional: true, WriteOnly: true},
		"disk": {IsBlock: true, Nested: &plugin.Block{}},
	}}
	answers := Answers{
		"*":           {"id": "general", "name": "never"},
		"demo_bucket": {"id": "id-{name}", "=name": "b/{name}", "disk.size": "10"},
	}
	null := cty.NullVal(cty.String)
	object := func(id, name, note, etag, size cty.Value) cty.Value {
		disks := cty.ListVal([]cty.Value{cty.ObjectVal(values{"size": size})})
		return cty.ObjectVal(values{"id": id, "name": name, "note": note, "etag": etag, "key": null, "disk": disks})
	}
	text, ten := cty.StringVal, cty.NumberIntVal(10)
	planned := object(unknownText, text("logs"), null, unknownText, cty.UnknownVal(cty.Number))

	for olderSDK, want := range map[bool]cty.Value{
		false: object(text("id-logs"), text("logs"), null, text(""), ten),
		true:  object(text("id-logs"), text("b/logs"), text(""), text(""), ten),
	} {
		f := answers.filler("demo_bucket", 1)
		f.zeroNulls, f.respell = olderSDK, olderSDK
		if got := f.fill(schema, planned, ""); !got.RawEquals(want) {
			t.Errorf("older SDK %t: got %#v, want %#v", olderSDK, got, want)
		}
	}
}
