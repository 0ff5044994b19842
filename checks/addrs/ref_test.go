package addrs_test

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
)

func TestParseRef(t *testing.T) {
	for text, want := range map[string]string{
		"a.b.id": "a.b id", "resource.a.b[0].id": "a.b[0] id", `data.a.b["k"]`: `data.a.b["k"] `, "action.a.b": "action.a.b ",
		"module.m[1].out.x": "module.m[1] out", "var.v.x": " x", "each.key": " ", "var": "none", "data.a": "none", "a[0].b": "none",
	} {
		traversal, _ := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
		got := "none"
		if ref, ok := addrs.ParseRef(traversal); ok {
			key, attribute := ref.Selection()
			got = ref.BlockName() + key.String() + " " + attribute
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
