package pack

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"steadyplan/checks/plan"
)

func recordedPlans(t *testing.T) []string {
	t.Helper()
	names := must(filepath.Glob("../../../testdata/cases/*/*/plan.json"))
	if len(names) == 0 {
		t.Fatal("no recorded plans")
	}
	return names
}

// textsIn lists the strings of decoded JSON that the mask covers.
func textsIn(value, mask any) (texts []string) {
	switch value := value.(type) {
	case string:
		if mask == true && value != "" {
			texts = append(texts, value)
		}
	case []any:
		masks, _ := mask.([]any)
		for i, inner := range value {
			if i < len(masks) {
				texts = append(texts, textsIn(inner, masks[i])...)
			} else {
				texts = append(texts, textsIn(inner, mask == true)...)
			}
		}
	case object:
		masks, _ := mask.(object)
		for name, inner := range value {
			texts = append(texts, textsIn(inner, masks[name])...)
			if mask == true {
				texts = append(texts, textsIn(inner, true)...)
			}
		}
	}
	return texts
}

// markedIn finds marked values anywhere in a plan's JSON, without the help of the code under test.
func markedIn(value any) (texts []string) {
	switch value := value.(type) {
	case []any:
		for _, inner := range value {
			texts = append(texts, markedIn(inner)...)
		}
	case object:
		for field, mask := range map[string]string{
			"before": "before_sensitive", "after": "after_sensitive", "values": "sensitive_values", "value": "sensitive", "default": "sensitive",
		} {
			texts = append(texts, textsIn(value[field], value[mask])...)
		}
		for _, inner := range value {
			texts = append(texts, markedIn(inner)...)
		}
	}
	return texts
}

func decoded(data []byte) (document object) {
	must(0, json.Unmarshal(data, &document))
	return document
}

func TestNoMarkedValueOfAnyCaseIsPacked(t *testing.T) {
	checked := 0
	for _, name := range recordedPlans(t) {
		data := must(os.ReadFile(name))
		left := strings.Join(textsIn(decoded(packed(read(data))), true), "\x00")
		for _, secret := range append(markedIn(decoded(data)), "canary-") {
			if checked++; strings.Contains(left, secret) {
				t.Errorf("%s: %q got through", name, secret)
			}
		}
	}
	if checked == len(recordedPlans(t)) {
		t.Error("no case has a marked value")
	}
}

// objectsIn lists the objects in a value, in a fixed order.
func objectsIn(value plan.Value) (objects []object) {
	if fields, ok := value.Raw().(object); ok {
		objects = append(objects, fields)
	}
	for _, name := range value.Names() {
		objects = append(objects, objectsIn(value.Attr(name))...)
	}
	for _, element := range value.Elements() {
		objects = append(objects, objectsIn(element)...)
	}
	return objects
}

var disguises = []func(before, secret string) string{
	func(_, secret string) string { return secret },
	func(before, secret string) string { return before + secret + "/x" },
	func(before, secret string) string { return before + url.QueryEscape(secret) },
	func(before, secret string) string { return base64.StdEncoding.EncodeToString([]byte(before + secret)) },
	func(before, secret string) string {
		return base64.RawURLEncoding.EncodeToString([]byte(before + secret))
	},
	func(before, secret string) string { return before + hex.EncodeToString([]byte(secret)) },
	func(before, secret string) string { return before + string(must(json.Marshal(secret))) },
	func(_, secret string) string {
		return string(must(json.Marshal(object{"Statement": object{"Sid": secret}})))
	},
}

func TestPlantedSecretsAreNotPacked(t *testing.T) {
	names := slices.DeleteFunc(recordedPlans(t), func(name string) bool { return must(os.Stat(name)).Size() > 40<<10 })
	rapid.Check(t, func(t *rapid.T) {
		document := decoded(must(os.ReadFile(rapid.SampledFrom(names).Draw(t, "plan"))))
		secret := rapid.StringMatching(`[ -~é]{0,6}kestrel[0-9][ -~é]{0,6}`).Draw(t, "secret")
		list, _ := document["resource_changes"].([]any)
		origin := object{"actions": []any{"create"}, "after": object{"a": []any{secret}}, "after_sensitive": object{"a": []any{true}}}
		switch rapid.IntRange(0, 2).Draw(t, "marked in") {
		case 0:
			list = append(list, object{"address": "planted.secret", "change": origin})
		case 1:
			document["resource_drift"] = []any{object{"change": origin}}
		default:
			document["output_changes"] = object{"o": object{"after": secret, "after_sensitive": true}}
		}

		variable, constant, top := object{}, object{}, object{}
		document["resource_changes"] = append(list, object{"address": "planted.copy", "change": object{"actions": []any{"create"}, "after": object{"a": top}}})
		document["variables"] = object{"v": object{"value": variable}}
		document["configuration"] = object{"root_module": object{"variables": object{"v": object{"default": constant}}}}
		places, outermost := []object{variable, constant, top}, map[uintptr]bool{}
		for _, change := range list {
			for _, side := range []string{"before", "after"} {
				if inside := objectsIn(plan.NewValue(change, nil, nil).At("change." + side)); len(inside) > 0 {
					places, outermost[reflect.ValueOf(inside[0]).Pointer()] = append(places, inside...), true
				}
			}
		}
		planted := []string{"kestrel"}
		for i := range rapid.IntRange(1, 6).Draw(t, "copies") {
			text := rapid.SampledFrom(disguises).Draw(t, "disguise")(rapid.StringMatching(`[a-z/ ]{0,4}`).Draw(t, "before"), secret)
			name := rapid.SampledFrom([]string{"name", "id", "member", "policy", "note", fmt.Sprint("a", i)}).Draw(t, "attribute")
			place := places[rapid.IntRange(0, len(places)-1).Draw(t, "place")]
			// The names at an object's top are the provider's.
			if planted = append(planted, text); !outermost[reflect.ValueOf(place).Pointer()] && rapid.Bool().Draw(t, "as a key") {
				place[text] = "x"
			} else {
				place[name] = text
			}
		}

		text := packed(read(must(json.Marshal(document))))
		if slices.ContainsFunc(planted, func(form string) bool { return bytes.Contains(text, []byte(form)) }) {
			t.Fatalf("one of %q got through", planted)
		}
	})
}
