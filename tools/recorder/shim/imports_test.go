package shim

import (
	"encoding/json"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestAnImportFindsItsObject(t *testing.T) {
	var cloud Cloud
	err := json.Unmarshal([]byte(`[
		{"id": "topics/mail", "region": "east"},
		{"id": "first", "bucket": "logs", "key": "a", "region": "east"},
		{"id": "second", "bucket": "logs", "key": "b", "region": "east"}]`), &cloud.Objects)
	if err != nil {
		t.Fatal(err)
	}
	text := cty.StringVal
	for _, test := range []struct {
		name, importID string
		stub           values
		want           string
	}{
		{"by the id given", "topics/mail", nil, "topics/mail"},
		{"by the provider's id", "mail", values{"id": text("topics/mail")}, "topics/mail"},
		{"by the id's parts", "logs/b", values{"id": text("b"), "bucket": text("logs"), "key": text("b"), "region": text("west")}, "second"},
		{"not by some of the parts", "logs/c", values{"bucket": text("logs"), "key": text("c")}, ""},
		{"not by the region alone", "sms", values{"id": text("topics/sms"), "region": text("east")}, ""},
	} {
		if got := cloud.find(test.importID, cty.ObjectVal(test.stub)).text("id"); got != test.want {
			t.Errorf("%s: found %q, want %q", test.name, got, test.want)
		}
	}
}

func TestAnObjectIsImportedAsAnotherType(t *testing.T) {
	object := Object{"name": []byte(`"logs"`), "size": []byte(`["large"]`), "extra": []byte(`1`)}
	want := cty.ObjectVal(values{"name": cty.StringVal("logs"), "size": cty.NullVal(cty.Number), "new": cty.NullVal(cty.Bool)})
	if got := object.as(want.Type()); !got.RawEquals(want) {
		t.Errorf("got %#v", got)
	}
}
