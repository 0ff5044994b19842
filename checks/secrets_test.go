package checks_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"steadyplan/checks"
	"steadyplan/checks/plan"
	"steadyplan/checks/plan/pack"
)

// plainAndPacked reads a plan's JSON as it is and after packing, as a plan of the top folder.
func plainAndPacked(text string) (plain, packed []*plan.Plan) {
	plain = must(plan.Read(strings.NewReader(text), "plan.json"))
	plain[0].Root = "."
	var file bytes.Buffer
	must(0, plan.WritePacked(&file, pack.Redact(plain[0]).Plan))
	return plain, must(plan.Read(&file, "plan.json"))
}

func TestUnmarkedCopiesOfAMarkedValueAreNeverShown(t *testing.T) {
	const changes = `
		{"address":"google_storage_bucket.b","change":{"actions":["delete","create"],"replace_paths":[["labels","canary-0001"]],
			"before":{"name":"b-CANARY-0001","labels":{"canary-0001":"a"}},"after":{"name":"b-CANARY-0001","labels":{"canary-0001":"b"}}}},
		{"address":"google_project_iam_member.gone","change":{"actions":["delete"],"action_reason":"x",
			"before":{"project":"p","role":"roles/canary-0001","member":"user:x-canary-0001@example.com"}}},
		{"address":"google_pubsub_topic.t[0]","change":{"actions":["delete","create"],"before":{"name":"first"},"after":{"name":"t-canary-0001"}}},
		{"address":"google_pubsub_topic.t[1]","change":{"actions":["delete"],"before":{"name":"t-canary-0001"}}}`
	head := filesOf(map[string]string{"main.tf": `variable "names" {}
resource "google_pubsub_topic" "t" {
  count = length(var.names)
  name  = var.names[count.index]
}
`})
	const marked = `"change":{"actions":["no-op"],"before":{"p":["canary-0001"]},"before_sensitive":{"p":[true]}}`
	for where, parts := range map[string]struct{ change, section string }{
		"a resource": {change: `,{"address":"a.b",` + marked + `}`},
		"drift":      {section: `,"resource_drift":[{` + marked + `}]`},
		"an output":  {section: `,"output_changes":{"o":{"actions":["create"],"after":"canary-0001","after_sensitive":true}}`},
		"a data source": {section: `,"prior_state":{"values":{"root_module":{"resources":[
			{"address":"data.a.b","mode":"data","values":{"v":"canary-0001"},"sensitive_values":{"v":true}}]}}}`},
		"a variable": {section: `,"configuration":{"root_module":{"variables":{"s":{"sensitive":true}}}}`},
	} {
		t.Run(where, func(t *testing.T) {
			plain, packed := plainAndPacked(fmt.Sprintf(`{"format_version":"1.2","complete":true,"resource_changes":[%s%s]%s,
				"variables":{"s":{"value":"canary-0001"},"names":{"value":["t-canary-0001"]}}}`, changes, parts.change, parts.section))
			var ids [2][]string
			for i, plans := range [][]*plan.Plan{plain, packed} {
				report := checks.Run(checks.Request{Plans: plans, Head: head})
				if all := must(json.Marshal(report)); len(report.Findings) < 3 || bytes.Contains(bytes.ToLower(all), []byte("canary")) {
					t.Errorf("got %s", all)
				}
				for _, f := range report.Findings {
					ids[i] = append(ids[i], f.ID)
				}
			}
			if diff := cmp.Diff(ids[0], ids[1]); diff != "" {
				t.Errorf("plain (-) and packed (+):\n%s", diff)
			}
			if plain[0].Changes[0].Before.Attr("name").IsSensitive() {
				t.Error("the caller's plan was changed")
			}
		})
	}
}
