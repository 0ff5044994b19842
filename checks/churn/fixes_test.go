package churn_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"steadyplan/checks/plan"

	"github.com/google/go-cmp/cmp"
)

func TestFixesKeepAFilesHabits(t *testing.T) {
	habits := map[string]func(string) string{
		"CRLF":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"byte order mark":  func(text string) string { return "\ufeff" + text },
		"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"untidy neighbour": func(text string) string { return text + "locals {\n\tx=1\n      long_name   = 2\n}\n" },
	}
	for _, name := range []string{"rename-resource", "count-module-shift", "seed-count-shift", "moved-target-occupied", "count-index-in-value"} {
		plain := recorded(t, name).fixed()
		for habit, apply := range habits {
			t.Run(name+"/"+habit, func(t *testing.T) {
				c := recorded(t, name)
				for file, old := range c.head {
					if strings.HasSuffix(file, ".tf") {
						c.write(file, apply(string(old.Data)))
					}
				}
				for file, got := range c.fixed() {
					if diff := cmp.Diff(apply(plain[file]), got); diff != "" && strings.HasSuffix(file, ".tf") {
						t.Errorf("%s:\n%s", file, diff)
					}
				}
			})
		}
	}
}

func TestTabsStay(t *testing.T) {
	c := recorded(t, "count-shift-in-one-hunk")
	c.replace("main.tf", "\n  ", "\n\t")
	c.wantFixed("main.tf", "{\n\tfor_each = toset(local.events)\n\n\tname                       = each.value\n\tmessage")
}

func TestEditedSourceIsStale(t *testing.T) {
	for name, edit := range map[string][4]string{
		"local reordered":   {"count-shift-in-one-hunk", "main.tf", `"order-paid", "order-shipped"`, `"order-shipped", "order-paid"`},
		"entry changed":     {"seed-count-shift", "main.tf", "securityReviewer", "viewer"},
		"entry added":       {"count-shift-in-one-hunk", "main.tf", `"order-shipped"`, `"order-shipped", "order-lost"`},
		"module's list":     {"count-module-shift", "main.tf", "cedar", "elm"},
		"tfvars reordered":  {"count-index-in-value", "terraform.tfvars", `"data", "mobile"`, `"mobile", "data"`},
		"default changed":   {"count-in-place-rewrite", "variables.tf", "oncall@", "pager@"},
		"block renamed":     {"rename-resource", "main.tf", `"containers" {`, `"images" {`},
		"typo mended since": {"moved-wrong-key", "moved.tf", "smtp_token", "smtp-token"},
	} {
		t.Run(name, func(t *testing.T) {
			c := recorded(t, edit[0])
			c.replace(edit[1], edit[2], edit[3])
			c.wantNoFix(stale)
		})
	}
}

func TestOldTerraformGetsNoMovedBlocks(t *testing.T) {
	for _, name := range []string{"rename-resource", "seed-count-shift"} {
		c := recorded(t, name)
		c.plans[0].Version = "1.0.11"
		c.wantNoFix("Terraform 1.1")
	}
}

func TestDownloadedModuleIsMovedFromItsCaller(t *testing.T) {
	download := func(name string) *change {
		c := recorded(t, name)
		c.replace("main.tf", "./modules/service-auth", "acme/service-auth/google")
		c.plans[0].Downloaded = map[string][]byte{}
		for name, file := range c.head {
			if inside, found := strings.CutPrefix(name, "modules/service-auth/"); found {
				c.plans[0].Downloaded[".terraform/modules/service_auth/"+inside] = file.Data
			}
		}
		return c
	}
	unseen := download("seed-count-to-for-each")
	unseen.plans[0].Downloaded = nil
	unseen.wantNoFix("cannot be read here")

	download("seed-count-to-for-each").wantFixed("main.tf",
		`to   = module.service_auth.google_project_iam_member.auth_policies["issue-keys"]`)

	c := download("seed-count-shift")
	c.wantFixed("main.tf", `module "service_auth_v2" {`, "to   = module.service_auth_v2.google_project_iam_member.auth_policies[0]")
	c.wantFixed("outputs.tf", "module.service_auth_v2.auth_policy_ids")
	c.plans[0].Version = "1.2.9"
	c.wantNoFix("Terraform 1.3")
}

func TestSharedModuleIsConvertedOnlyWithEveryRootsPlan(t *testing.T) {
	c := recorded(t, "count-shift-shared-module")
	c.plans[0].Root = "envs/prod"
	c.wantFixed("modules/workers/main.tf", "count = length(var.workers)")

	c.write("envs/staging/main.tf", strings.ReplaceAll(string(c.head["envs/prod/main.tf"].Data), "mailer", "poster"))
	c.base = nil
	c.addPlan("envs/staging", strings.NewReplacer("mailer", "poster", "Mailer", "Poster"))
	c.wantFixed("modules/workers/main.tf", "for_each = toset(var.workers)")
	c.wantFixed("envs/prod/main.tf", `module.billing.google_service_account.worker["mailer"]`, `module.search.google_service_account.worker["indexer"]`)
	c.wantFixed("envs/staging/main.tf", `module.billing.google_service_account.worker["poster"]`)
}

func TestWorkspacesMustAgree(t *testing.T) {
	workspaces := func(edit ...string) *change {
		c := recorded(t, "count-reorder-tofu")
		c.base = nil
		delete(c.head, "firewall.auto.tfvars")
		c.addPlan(".", strings.NewReplacer(edit...)).Label = "dev"
		return c
	}
	if text := workspaces().fixed()["firewall.tf"]; strings.Count(text, "moved {") != 3 {
		t.Errorf("want each block once:\n%s", text)
	}
	// Other names at the same positions rule out keys, but the objects move between the same indexes.
	workspaces("metrics", "monitor").wantFixed("firewall.tf", `"ingress_v2"`)

	c := workspaces()
	dev := c.plans[1].Changes
	dev[0].Before, dev[1].Before = dev[1].Before, dev[0].Before
	c.wantNoFix("another plan of this root")
}

func TestUnplannedWorkspaceWithholdsMovesByIndex(t *testing.T) {
	c := recorded(t, "count-index-in-value")
	c.write("env/example.tfvars", `teams = ["foo"]`)
	c.write("env/same.tfvars", `region = "us-east1"`)
	c.wantFixed("network.tf", "for_each")
	c.write("env/dev.tfvars", `teams = ["data", "web"]`)
	c.wantNoFix("env/dev.tfvars")

	c = recorded(t, "count-shift-in-one-hunk")
	c.replace("main.tf", `["order-paid", "order-shipped"]`, `{ prod = ["order-paid", "order-shipped"] }[terraform.workspace]`)
	c.wantNoFix("depends on the workspace")

	c = recorded(t, "for-each-key-rename")
	c.write("dev.tfvars", `queues = { email = { name = "send-email", rate = 1 } }`)
	c.wantFixed("queues.tf", `this["q1"]`)
	c.write("dev.tfvars", `queues = { q1 = { name = "send-email", rate = 1 } }`)
	c.wantNoFix("dev.tfvars")
}

func TestWhatCannotBeEditedGetsNoRewrite(t *testing.T) {
	for name, text := range map[string]string{
		"outputs.tf.json": `{"output": {"first": {"value": "${google_pubsub_topic.event[0].id}"}}}`,
		"override.tf":     "resource \"google_pubsub_topic\" \"event\" {\n  labels = {}\n}\n",
	} {
		c := recorded(t, "count-shift-in-one-hunk")
		c.write(name, text)
		c.wantNoFix("a JSON file, an override file")
	}
}

func TestImportBlocksFollowTheirObjects(t *testing.T) {
	importing := func(to string) *change {
		c := recorded(t, "count-shift-in-one-hunk")
		c.write("imports.tf", "import {\n  to = google_pubsub_topic.event"+to+"\n  id = \"topic\"\n}\n")
		return c
	}
	importing("[1]").wantFixed("imports.tf", `to = google_pubsub_topic.event["order-paid"]`)
	importing("[0]").wantNoFix("import block")
	importing("[each.key]").wantNoFix("import block")
}

func TestSecretsMakeNoKeys(t *testing.T) {
	c := recorded(t, "count-in-place-rewrite")
	c.replace("variables.tf", "  type        = list(string)\n", "  type        = list(string)\n  sensitive   = true\n")
	f := c.findings()[0]
	if shown := f.Message().String() + f.Fix.Patch + strings.Join(f.Keys, ""); strings.Contains(shown, "example.com") {
		t.Errorf("a sensitive value is shown:\n%s", shown)
	}
}

func TestProtectedObjectIsNotLeftWithoutItsBlock(t *testing.T) {
	c := recorded(t, "count-shift-in-one-hunk")
	c.replace("main.tf", "\"172800s\"\n", "\"172800s\"\n\n  lifecycle {\n    prevent_destroy = true\n  }\n")
	c.wantNoFix("prevent_destroy")
}

func TestShiftNamesKeysAndList(t *testing.T) {
	for _, withBase := range []bool{true, false} {
		c := recorded(t, "seed-count-shift")
		if !withBase {
			c.base = nil
		}
		f := c.findings()[0]
		if !slices.Equal(f.Keys, []string{"secret-rotator@demo.iam.gserviceaccount.com/demo/roles/iam.securityReviewer"}) || f.Causes[0].File != "main.tf" || f.Causes[0].Line != 9 {
			t.Errorf("keys %q and causes %v", f.Keys, f.Causes)
		}
		if !strings.Contains(f.Advice.String(), "map(object)") {
			t.Errorf("no lasting remedy in: %s", f.Advice)
		}
	}
}

func TestOneFindingWithoutSource(t *testing.T) {
	for name, rule := range map[string]string{
		"count-subnet-chain-aws": "index-shift", "rename-module-unknown-names": "missing-move", "positional-append": "positional-key",
	} {
		c := recorded(t, name)
		c.head, c.base = nil, nil
		if findings := c.findings(); len(findings) != 1 || findings[0].Rule != rule || findings[0].Fix != nil {
			t.Errorf("%s: got %+v, want one %s", name, findings, rule)
		}
	}
}

// pickingEvents gives the list of a recorded shift another expression, and its plan the variables of a prod.tfvars.
func pickingEvents(t *testing.T, list, variables, prod string) *change {
	t.Helper()
	c := recorded(t, "count-shift-in-one-hunk")
	c.base = nil
	c.replace("main.tf", `["order-paid", "order-shipped"]`, list)
	c.write("picked.tf", variables)
	c.write("prod.tfvars", prod)
	c.plans[0].VarFiles = []string{"prod.tfvars"}
	return c
}

func TestAVarFileMayGiveAnotherListWithoutWritingIt(t *testing.T) {
	c := pickingEvents(t, `{ prod = ["order-paid", "order-shipped"], dev = ["a", "b"] }[var.env]`, `variable "env" {}`, `env = "prod"`)
	c.wantFixed("main.tf", "for_each")
	c.write("dev.tfvars", `env = "dev"`)
	c.wantNoFix("dev.tfvars")

	c = pickingEvents(t, "var.events", "variable \"env\" { default = \"\" }\nvariable \"events\" { default = [] }", `events = ["order-paid", "order-shipped"]`)
	c.write("dev.tfvars", `env = "dev"`)
	c.wantFixed("main.tf", "for_each")
	c.replace("picked.tf", "[]", `["a", "b"]`)
	c.wantNoFix("dev.tfvars")
}

func TestVarFilesOutsideTheRootAreWorkspacesToo(t *testing.T) {
	for _, other := range []string{"envs/prod/other.tfvars", "envs/dev/app.tfvars"} {
		c := pickingEvents(t, "var.events", `variable "events" {}`, "")
		for _, name := range slices.Collect(maps.Keys(c.head)) {
			c.head["app/"+name] = c.head[name]
			delete(c.head, name)
		}
		c.plans[0].Root, c.plans[0].VarFiles = "app", []string{"../envs/prod/app.tfvars"}
		c.write("envs/prod/app.tfvars", `events = ["order-paid", "order-shipped"]`)
		c.wantFixed("app/main.tf", "for_each")
		c.write(other, `events = ["a", "b"]`)
		c.wantNoFix(other)
	}
}

func TestTheWorkspaceInANameMayStillChooseTheList(t *testing.T) {
	c := pickingEvents(t, `jsondecode(file("${terraform.workspace}.json"))`, "", "")
	c.write("prod.json", `["order-paid", "order-shipped"]`)
	c.wantNoFix("depends on the workspace")

	// Keys would hold one workspace's name. Positions are the same in all.
	c = pickingEvents(t, `["${terraform.workspace}-paid", "${terraform.workspace}-shipped"]`, "", "")
	c.plans[0].Label = "order"
	c.wantFixed("main.tf", "event_v2")
}

func TestAListThatIsChosenFromOutsideNeedsAPlanForEachChoice(t *testing.T) {
	const list = `["order-paid", "order-shipped"]`
	for others, refusal := range map[string]string{`dev = []`: "", `dev = ["other"]`: "chooses among several lists"} {
		c := recorded(t, "count-shift-in-one-hunk")
		c.replace("main.tf", list, "{ prod = "+list+", "+others+" }[var.env]")
		c.write("variables.tf", `variable "env" {}`)
		c.plans[0].Variables = map[string]plan.Value{"env": plan.NewValue("prod", nil, nil)}
		if refusal == "" {
			c.wantFixed("main.tf", "for_each")
		} else {
			c.wantNoFix(refusal)
		}
	}
}

func TestALoneVarFileSuggestsAWorkspaceWithTheDefaults(t *testing.T) {
	const list = `["order-paid", "order-shipped"]`
	c := recorded(t, "count-shift-in-one-hunk")
	c.replace("main.tf", list, "var.events")
	c.write("variables.tf", `variable "events" { default = ["other"] }`)
	c.write("prod.tfvars", "events = "+list)
	c.plans[0].VarFiles = []string{"prod.tfvars"}
	c.wantNoFix("without prod.tfvars")
}
