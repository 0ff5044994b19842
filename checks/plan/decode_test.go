package plan

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
)

func TestReadAgreesWithTerraformJSON(t *testing.T) {
	names := must(filepath.Glob("../../testdata/cases/*/*/plan.json"))
	if len(names) == 0 {
		t.Fatal("no recorded plans")
	}
	for _, name := range names {
		data := must(os.ReadFile(name))
		var want tfjson.Plan
		want.UseJSONNumber(true)
		must(0, json.Unmarshal(data, &want))
		got := readOne(t, string(data))
		if len(got.Changes) != len(want.ResourceChanges) || got.Incomplete != "" {
			t.Fatalf("%s: %d changes, want %d; incomplete: %q", name, len(got.Changes), len(want.ResourceChanges), got.Incomplete)
		}
		for i, change := range got.Changes {
			theirs := want.ResourceChanges[i]
			previous := ""
			if change.Previous != nil {
				previous = change.Previous.String()
			}
			if diff := cmp.Diff(
				[]any{theirs.Address, theirs.PreviousAddress, theirs.ActionReason, theirs.Change.Actions, theirs.Change.Before, theirs.Change.After,
					NewValue(theirs.Change.After, theirs.Change.AfterUnknown, nil).Names()},
				[]any{change.Address.String(), previous, change.Reason, change.Actions, change.Before.Raw(), change.After.Raw(), change.After.Names()},
			); diff != "" {
				t.Errorf("%s: %s", name, diff)
			}
		}
	}
}

func TestIncompletePlansAreLabelled(t *testing.T) {
	for _, tool := range []string{"terraform", "tofu"} {
		for _, mode := range []string{"whole", "targeted", "refresh-only", "destroy"} {
			p := readOne(t, string(must(os.ReadFile(filepath.Join("testdata", "modes", tool+"-"+mode+".json")))))
			if want := strings.TrimPrefix(mode, "whole"); p.Incomplete != want || p.OpenTofu != (tool == "tofu") {
				t.Errorf("%s, %s: labelled %q, OpenTofu is %t", tool, mode, p.Incomplete, p.OpenTofu)
			}
		}
	}
	const old = `{"format_version":"1.1","terraform_version":"1.3.0","resource_changes":[{"address":"a.b","change":{"actions":["create"]}}],`
	for rest, want := range map[string]string{
		`"deferred_changes":[{}],"complete":false}`:                                           "deferred",
		`"errored":true,"complete":false}`:                                                    "",
		`"configuration":{"root_module":{"resources":[{"address":"a.c","mode":"managed"}]}}}`: "targeted",
		`"configuration":{"root_module":{"resources":[{"address":"a.c","mode":"managed","count_expression":{"constant_value":0}}]}}}`:         "",
		`"configuration":{"root_module":{"resources":[{"address":"a.c","mode":"managed","expressions":{"n":{"references":["each.key"]}}}]}}}`: "",
	} {
		if got := readOne(t, old+rest).Incomplete; got != want {
			t.Errorf("%s: labelled %q, want %q", rest, got, want)
		}
	}
}

func TestReadKnowsEveryKindOfChange(t *testing.T) {
	p := readOne(t, `{"format_version":"1.2","resource_drift":[{"address":"a.drifted","change":{"actions":["delete"]}}],"resource_changes":[
		{"address":"a.imported","change":{"actions":["no-op"],"importing":{"id":"x"}}},
		{"address":"a.forgotten","change":{"actions":["forget"],"importing":null}},
		{"address":"a.swapped","deposed":"00000001","change":{"actions":["delete"]}},
		{"address":"a.moved[\"k\"]","previous_address":"a.moved[0]","change":{"actions":["update"]}},
		{"address":"ephemeral.a.b","mode":"ephemeral","change":{"actions":["open"]}}]}`)
	c := p.Changes
	if len(c) != 4 || !c[0].Importing || c[1].Importing || !c[1].Actions.Forget() || c[2].Deposed != "00000001" ||
		c[3].StateAddress().String() != "a.moved[0]" || p.Counts() != (Counts{Update: 1, Delete: 1}) {
		t.Errorf("got %s", must(json.Marshal(c)))
	}
}

func TestReadCompletesOldAddresses(t *testing.T) {
	p := readOne(t, `{"format_version":"0.1","terraform_version":"0.12.11",
		"resource_changes":[{"address":"module.m.a.data[0]","index":0,"provider_name":"aws.east","change":{"actions":["no-op"]}}],
		"prior_state":{"values":{"root_module":{"child_modules":[{"resources":[
			{"address":"a.data","mode":"managed","name":"data","index":0},
			{"address":"data.z.one","mode":"data","index":"k","values":{"id":"7"}}],"address":"module.m"}]}}}}`)
	if len(p.DataSources) != 1 || p.Changes[0].Provider != "aws" || p.Incomplete != "" {
		t.Fatalf("got %+v", p)
	}
	if source := p.DataSources[0]; source.Address.String() != `module.m.data.z.one["k"]` || source.Value.Attr("id").Shown() != "7" {
		t.Errorf("got %+v", source)
	}
}

func TestReadKeepsSingleBlocksAndLargeConstants(t *testing.T) {
	p := readOne(t, `{"format_version":"1.2","planned_values":{},"configuration":{"root_module":{"resources":[{"address":"a.b","expressions":{
		"timeouts":{"create":{"references":["var.wait"]}},"size":{"constant_value":9007199254740993}}}]}}}`)
	arguments := p.Config.RootModule.Resources[0].Expressions
	if got := arguments["timeouts"].NestedBlocks[0]["create"]; got.References[0] != "var.wait" || got.ConstantValue != tfjson.UnknownConstantValue {
		t.Errorf("timeouts.create is %+v", got.ExpressionData)
	}
	if got := arguments["size"].ConstantValue; got != json.Number("9007199254740993") {
		t.Errorf("size is %v", got)
	}
}

func TestHoldsSecretsNeedsAMarkedValue(t *testing.T) {
	for rest, want := range map[string]bool{
		`"output_changes":{"o":{"actions":["create"],"after":"x","after_sensitive":true}}`:                                     true,
		`"resource_drift":[{"change":{"before":{"a":["x"]},"before_sensitive":{"a":[true]}}}]`:                                 true,
		`"resource_changes":[{"address":"a.b","change":{"actions":["create"],"after":{"a":""},"after_sensitive":{"a":true}}}]`: false,
	} {
		if got := readOne(t, `{"format_version":"1.2","planned_values":{},`+rest+`}`).HoldsSecrets; got != want {
			t.Errorf("%s: got %t", rest, got)
		}
	}
}
