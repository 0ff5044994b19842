package addrs

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

var addresses = map[string]Address{
	`a.b`:                  {Type: "a", Name: "b"},
	`a.module[3]`:          {Type: "a", Name: "module", Key: IndexKey(3)},
	`data.a.data["3"]`:     {Data: true, Type: "a", Name: "data", Key: NameKey("3")},
	`a.größe-1["x.y[\"]"]`: {Type: "a", Name: "größe-1", Key: NameKey(`x.y["]`)},
	`a.b["$${x}%%{y}\n"]`:  {Type: "a", Name: "b", Key: NameKey("${x}%{y}\n")},
	`module.data[""].module.module[0].data.a.b`: {
		Module: ModulePath{{"data", NameKey("")}, {"module", IndexKey(0)}}, Data: true, Type: "a", Name: "b",
	},
}

var malformedAddresses = []string{
	"", "a", "a.", ".b", "a.b.c", "a[0].b", "a.b[", "a.b[]", "a.b[-1]", "a.b[x]", `a.b["x]`, `a.b["\q"]`, "a.b[0][1]", "a.b[0]c",
	"a.b[99999999999999999999]", "module.m", "module.m.module.n", "data.a", "a.1b", "a. b",
}

func TestParseAddress(t *testing.T) {
	for text, want := range addresses {
		got, err := ParseAddress(text)
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(Key{})); diff != "" || err != nil || got.String() != text {
			t.Errorf("%s: written back as %s: %v %s", text, got, err, diff)
		}
	}
	for _, text := range malformedAddresses {
		if got, err := ParseAddress(text); err == nil {
			t.Errorf("%q was read as %s", text, got)
		}
	}
}

func TestParseModulePath(t *testing.T) {
	for text, valid := range map[string]bool{"": true, `module.a["k"].module.b`: true, "module": false, "module.a.b.c": false, "[": false} {
		if got, err := ParseModulePath(text); (err == nil) != valid || valid && got.String() != text {
			t.Errorf("%q: got %s and %v", text, got, err)
		}
	}
}

func TestAnyKeySurvivesOurParserAndHCLs(t *testing.T) {
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"$", "%", "{", "${", `"`, `\`, "]", "."}))
	rapid.Check(t, func(t *rapid.T) {
		key := ""
		for _, piece := range rapid.SliceOf(pieces).Draw(t, "key") {
			key += piece
		}
		key = norm.NFC.String(key) // As Terraform's are.
		want := Address{Type: "a", Name: "b", Key: NameKey(key)}
		if got, err := ParseAddress(want.String()); err != nil || got.Key != want.Key {
			t.Fatalf("%s: got %s and %v", want, got, err)
		}
		traversal, problems := hclsyntax.ParseTraversalAbs([]byte(want.String()), "", hcl.InitialPos)
		if problems.HasErrors() {
			t.Fatalf("%s: %v", want, problems)
		}
		if index, _ := traversal[2].(hcl.TraverseIndex); index.Key.AsString() != key {
			t.Fatalf("%s: HCL reads %q", want, index.Key.AsString())
		}
	})
}

func FuzzParseAddress(f *testing.F) {
	for text := range addresses {
		f.Add(text)
	}
	for _, text := range malformedAddresses {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if address, err := ParseAddress(text); err == nil {
			if again, err := ParseAddress(address.String()); err != nil || again.Compare(address) != 0 {
				t.Fatalf("%q became %s, and then %s: %v", text, address, again, err)
			}
		}
		if path, err := ParseModulePath(text); err == nil {
			if again, err := ParseModulePath(path.String()); err != nil || again.Compare(path) != 0 {
				t.Fatalf("%q became %s, and then %s: %v", text, path, again, err)
			}
		}
	})
}
