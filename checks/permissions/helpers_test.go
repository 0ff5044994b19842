package permissions_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hashicorp/hcl/v2/hclwrite"
	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks"
	"steadyplan/checks/addrs"
	"steadyplan/checks/config"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/permissions"
	"steadyplan/checks/plan"
	"steadyplan/checks/plan/pack"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// attrs is an object in a made-up plan. The value "?" is unknown, and a name that starts with ! is sensitive.
type attrs map[string]any

// parse reads "name=value name=value". A value that starts with [ is JSON, with ' for its quotes.
func parse(text string) attrs {
	object := attrs{}
	for field := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(field, "=")
		if object[name] = value; strings.HasPrefix(value, "[") {
			var list []any
			if err := json.Unmarshal([]byte(strings.ReplaceAll(value, "'", `"`)), &list); err != nil {
				panic(err)
			}
			object[name] = list
		}
	}
	return object
}

func (a attrs) value() plan.Value {
	raw, unknown, sensitive := map[string]any{}, map[string]any{}, map[string]any{}
	for name, value := range a {
		name, secret := strings.CutPrefix(name, "!")
		if sensitive[name] = secret; value == "?" {
			unknown[name] = true
		} else {
			raw[name] = value
		}
	}
	return plan.NewValue(raw, unknown, sensitive)
}

// change has the object before, and after it the same object with the differences.
func change(address, object, differences string, actions ...tfjson.Action) *plan.Change {
	c := &plan.Change{Address: must(addrs.ParseAddress(address)), Actions: actions}
	c.Provider, _, _ = strings.Cut(c.Address.Type, "_")
	after := parse(object)
	if c.Creates() {
		after["id"] = "?"
	}
	for name, value := range parse(differences) {
		delete(after, strings.TrimPrefix(name, "!"))
		after[name] = value
	}
	if !c.Actions.Create() {
		c.Before = parse(object).value()
	}
	if !c.Actions.Delete() && !c.Actions.Forget() {
		c.After = after.value()
	}
	return c
}

func keep(address, object string) *plan.Change    { return change(address, object, "", "no-op") }
func create(address, object string) *plan.Change  { return change(address, object, "", "create") }
func destroy(address, object string) *plan.Change { return change(address, object, "", "delete") }

func update(address, object, differences string) *plan.Change {
	return change(address, object, differences, "update")
}

func replace(address, object string, differences ...string) *plan.Change {
	return change(address, object, strings.Join(differences, " "), "delete", "create")
}

// scenario is a made-up plan, with or without source.
type scenario struct {
	changes []*plan.Change
	// main is main.tf, and files are any others.
	main    string
	files   map[string]string
	version string
	packed  bool
}

func (s scenario) source() fs.FS {
	if s.main == "" {
		return nil
	}
	files := fstest.MapFS{"main.tf": {Data: hclwrite.Format([]byte(s.main + "\n"))}}
	for name, text := range s.files {
		files[name] = &fstest.MapFile{Data: hclwrite.Format([]byte(text + "\n"))}
	}
	return files
}

func (s scenario) check(t testing.TB, head fs.FS) *checks.Report {
	t.Helper()
	p := &plan.Plan{Root: ".", Version: cmp.Or(s.version, "1.15.5"), Changes: s.changes}
	if s.packed {
		p = pack.Redact(p).Plan
	}
	report := checks.Run(checks.Request{Plans: []*plan.Plan{p}, Head: head, Config: config.Default(), Rules: permissions.Rules})
	if len(report.Problems) > 0 {
		t.Fatal(report.Problems)
	}
	return report
}

// expect compares every finding, written as "rule severity" and then its access rows.
func (s scenario) expect(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, f := range s.check(t, s.source()).Findings {
		line := strings.TrimPrefix(f.Rule, "grant-") + " " + string(f.Severity)
		for _, row := range f.Access {
			line += fmt.Sprintf(": %s, %s, %s", row.Who, row.Role, row.On)
		}
		got = append(got, line)
	}
	if want = slices.DeleteFunc(want, func(line string) bool { return line == "" }); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

// fixed returns the text of the files that the fixes change, having checked that they are formatted and final.
func (s scenario) fixed(t *testing.T) string {
	t.Helper()
	head := s.source()
	apply := func() map[string][]byte {
		var fixes []*finding.Fix
		for _, f := range s.check(t, head).Findings {
			fixes = append(fixes, f.Fix)
		}
		return must(edit.Apply(head, fixes...))
	}
	files := apply()
	var all strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if text := string(files[name]); text != string(hclwrite.Format(files[name])) {
			t.Errorf("%s is not formatted:\n%s", name, text)
		}
		all.Write(files[name])
		head.(fstest.MapFS)[name] = &fstest.MapFile{Data: files[name]}
	}
	for name, text := range apply() {
		t.Errorf("a second run changes %s:\n%s", name, text)
	}
	return all.String()
}

func ofRule(report *checks.Report, id string) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(report.Findings), func(f finding.Finding) bool { return f.Rule != id })
}

func only(t testing.TB, report *checks.Report, id string) finding.Finding {
	t.Helper()
	found := ofRule(report, id)
	if len(found) != 1 {
		t.Fatalf("got %d findings of %s, want one", len(found), id)
	}
	return found[0]
}

// resource writes a block whose lines are separated by semicolons.
func resource(name, body string) string {
	kind, label, _ := strings.Cut(name, ".")
	return fmt.Sprintf("resource %q %q {\n%s\n}\n", kind, label, strings.ReplaceAll(body, "; ", "\n"))
}
