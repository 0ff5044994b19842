package match_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
)

// change is one entry of a written-out plan. Its objects are JSON, in which "?" stands for an unknown value.
type change struct{ address, actions, before, after string }

func destroy(address, object string) change { return change{address, "delete", object, "null"} }

func create(address, object string) change { return change{address, "create", "null", object} }

func update(address, before, after string) change { return change{address, "update", before, after} }

func replace(address, before, after string) change {
	return change{address, `delete","create`, before, after}
}

// split takes the unknown values out of an object, and returns the rest and after_unknown.
func split(value any) (known, unknown any) {
	switch value := value.(type) {
	case map[string]any:
		mask := map[string]any{}
		for name, field := range value {
			if value[name], mask[name] = split(field); mask[name] == true {
				delete(value, name)
			}
		}
		return value, mask
	case []any:
		mask := make([]any, len(value))
		for i := range value {
			value[i], mask[i] = split(value[i])
		}
		return value, mask
	}
	if value == "?" {
		return nil, true
	}
	return value, false
}

// written reads changes as a plan. The configuration is JSON, or "" for none.
func written(t testing.TB, configuration string, changes ...change) *plan.Plan {
	t.Helper()
	entries := make([]string, len(changes))
	for i, c := range changes {
		var after any
		if err := json.Unmarshal([]byte(c.after), &after); err != nil {
			t.Fatalf("%s: %v", c.address, err)
		}
		known, unknown := split(after)
		values, _ := json.Marshal(map[string]any{"after": known, "after_unknown": unknown})
		address, deposed, _ := strings.Cut(c.address, " ")
		parsed, err := addrs.ParseAddress(address)
		if err != nil {
			t.Fatal(err)
		}
		provider, _, _ := strings.Cut(parsed.Type, "_")
		entries[i] = fmt.Sprintf(`{"address":%q,"deposed":%q,"provider_name":%q,"change":{"actions":["%s"],"before":%s,%s}`,
			address, deposed, provider, c.actions, c.before, values[1:])
	}
	if configuration != "" {
		configuration = `,"configuration":` + configuration
	}
	text := `{"format_version":"1.2","planned_values":{},"resource_changes":[` + strings.Join(entries, ",") + "]" + configuration + "}"
	plans, err := plan.Read(strings.NewReader(text), "written")
	if err != nil {
		t.Fatal(err)
	}
	return plans[0]
}
