package churn_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"steadyplan/checks"
	"steadyplan/checks/plan"
)

// planned reads a plan whose changes are given as an address, actions, a reason, and the names before and after.
func planned(t *testing.T, changes ...[5]string) *plan.Plan {
	t.Helper()
	var entries []string
	for _, c := range changes {
		object := func(name string) string {
			if name == "" {
				return "null"
			}
			return `{"name":"` + name + `"}`
		}
		address, previous, _ := strings.Cut(c[0], " from ")
		entries = append(entries, fmt.Sprintf(`{"address":%q,"previous_address":%q,"provider_name":"google","action_reason":%q,`+
			`"change":{"actions":["%s"],"before":%s,"after":%s}}`, address, previous, c[2], strings.ReplaceAll(c[1], "+", `","`), object(c[3]), object(c[4])))
	}
	plans, err := plan.Read(strings.NewReader(`{"format_version":"1.2","planned_values":{},"resource_changes":[`+strings.Join(entries, ",")+"]}"), "plan")
	if err != nil {
		t.Fatal(err)
	}
	plans[0].Root = "."
	return plans[0]
}

func TestAShiftThatHidesAsCreateAndForget(t *testing.T) {
	const main = `locals { names = ["b"] }
resource "google_pubsub_topic" "t" {
  count = length(local.names)
  name  = local.names[count.index]
  lifecycle { destroy = false }
}
`
	for _, actions := range []string{"create+forget", "forget+create"} {
		p := planned(t, [5]string{"google_pubsub_topic.t[0]", actions, "", "a", "b"}, [5]string{"google_pubsub_topic.t[1]", "forget", "delete_because_count_index", "b", ""})
		found := review(t, checks.Request{Plans: []*plan.Plan{p}, Head: fstest.MapFS{"main.tf": {Data: []byte(main)}}})
		if len(found) != 1 || found[0].Rule != "index-shift" || found[0].Fix == nil || !strings.Contains(found[0].Fix.Patch, `to   = google_pubsub_topic.t["b"]`) {
			t.Errorf("%s: got %+v", actions, found)
		}
	}
}

func TestOpenTofuMovesAModuleThatGainsACountByItself(t *testing.T) {
	head := fstest.MapFS{
		"main.tf":   {Data: []byte("module \"m\" {\n  source = \"./m\"\n  count  = 1\n}\nresource \"google_pubsub_topic\" \"new\" { name = \"b\" }\n")},
		"m/main.tf": {Data: []byte(`resource "google_pubsub_topic" "t" { name = "a" }`)},
	}
	p := planned(t, [5]string{"module.m[0].google_pubsub_topic.t from module.m.google_pubsub_topic.t", "no-op", "", "a", "a"},
		[5]string{"google_pubsub_topic.old", "delete", "delete_because_no_resource_config", "b", ""}, [5]string{"google_pubsub_topic.new", "create", "", "", "b"})
	p.OpenTofu = true
	found := review(t, checks.Request{Plans: []*plan.Plan{p}, Head: head})
	if len(found) != 1 || found[0].Fix == nil || strings.Count(found[0].Fix.Patch, "moved {") != 1 {
		t.Errorf("got %+v", found)
	}
}
