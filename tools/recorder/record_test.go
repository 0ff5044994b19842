package main

import (
	"os"
	"path/filepath"
	"testing"
)

func planIn(t *testing.T, folder ...string) string {
	t.Helper()
	planned, err := readChanges([]byte(textIn(t, append(folder, planFile)...)))
	if err != nil {
		t.Fatal(err)
	}
	return planned.String()
}

func TestRecordsAnUpgradeOfARegistryModule(t *testing.T) {
	call := func(version string) string {
		return "module \"app\" {\n source = \"example/app/null\"\n version = \"" + version + "\"\n}"
	}
	const upgraded = `resource "null_resource" "new" {}`
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			dir := recordedCase(t, files{
				"case.json":                  `{"tool": "` + tool + `"}`,
				"registry/app/1.0.0/main.tf": `resource "null_resource" "old" {}`,
				"registry/app/2.0.0/main.tf": upgraded,
				"base/main.tf":               call("1.0.0"),
				"head/main.tf":               call("2.0.0"),
				"downloaded/stale/main.tf":   "",
			})
			wantIn(t, planIn(t, dir), "delete         module.app.null_resource.old", "create         module.app.null_resource.new")
			wantIn(t, textIn(t, dir, "downloaded/modules.json"), `"Version":"2.0.0"`)
			wantIn(t, textIn(t, dir, "downloaded/app/main.tf"), upgraded)
			if exists(filepath.Join(dir, "downloaded/stale")) {
				t.Error("an earlier recording's module is still there")
			}
		})
	}
}

func TestAPeerImportsWhatAnotherRootMade(t *testing.T) {
	const topic = `resource "google_pubsub_topic" "mail" { name = "mail" }`
	importing := func(id string) string {
		return topic + "\nimport {\n to = google_pubsub_topic.mail\n id = \"" + id + "\"\n}"
	}
	dir := recordedCase(t, files{
		"case.json":           `{"root": "old"}`,
		"peers/new/peer.json": `{"root": "new"}`,
		"base/old/main.tf":    topic,
		"head/old/main.tf":    "terraform {}",
		"head/new/main.tf":    importing("projects/demo/topics/mail"),
	})
	wantIn(t, planIn(t, dir), "0 to create, 0 to update, 1 to delete")
	wantIn(t, planIn(t, dir, "peers/new"), "google_pubsub_topic.mail (imported)", "0 to create, 0 to update, 0 to delete")

	out, err := recorder(t, "replan", filepath.Join(dir, "peers/new"), folderOf(t, files{"new/main.tf": importing("projects/demo/topics/sms")}))
	if err == nil {
		t.Errorf("a topic that nobody made was imported:\n%s", out)
	}
	wantIn(t, out, "the plan failed", "projects/demo/topics/sms")
}

func TestRecordsATerragruntUnitInTwoWorkspaces(t *testing.T) {
	const unit = `terraform { source = "../../modules//app" }`
	module := func(label string) string {
		return "variable \"size\" {}\nresource \"terraform_data\" \"" + label + "\" { count = var.size }"
	}
	dir := recordedCase(t, files{
		"case.json":                    `{"tool": "terragrunt", "root": "live/app", "base_args": ["-var=size=3"], "plan_args": ["-var=size=2"]}`,
		"peers/small/peer.json":        `{"tool": "terragrunt", "root": "live/app", "plan_args": ["-var=size=1"]}`,
		"base/live/app/terragrunt.hcl": unit,
		"head/live/app/terragrunt.hcl": unit,
		"base/modules/app/main.tf":     module("old"),
		"head/modules/app/main.tf":     module("new"),
	})
	wantIn(t, planIn(t, dir), "2 to create, 0 to update, 3 to delete")
	wantIn(t, planIn(t, dir, "peers/small"), "1 to create, 0 to update, 1 to delete")
}

func TestAFailedPlanIsRecordedAsItsLog(t *testing.T) {
	dir := recordedCase(t, files{"case.json": "{}", planFile: "{}", "head/main.tf": `output "a" { value = var.missing }`})
	wantIn(t, errorsIn([]byte(textIn(t, dir, logFile))), "Reference to undeclared input variable")
	if exists(filepath.Join(dir, planFile)) {
		t.Error("an earlier recording's plan is still there")
	}
}

func TestABaseThatCannotBeRecordedLeavesTheOldRecording(t *testing.T) {
	for base, want := range map[string]string{
		`resource "terraform_data" "clock" { input = timestamp() }`: "base/ does not plan clean",
		`module "app" { source = "example/unpublished/null" }`:      "Module not found",
	} {
		dir := folderOf(t, files{"case.json": "{}", planFile: "old", "base/main.tf": base, "head/main.tf": ""})
		out, err := recorder(t, "record", dir)
		wantIn(t, out, want)
		if err == nil || textIn(t, dir, planFile) != "old" || exists(filepath.Join(dir, stateFile)) {
			t.Errorf("%s: the error is %v, or the recording changed", base, err)
		}
	}
}

func TestReplanWritesThePlanOfAChangedCopy(t *testing.T) {
	dir := recordedCase(t, renamed("{}"))
	out := t.TempDir()
	printed, err := recorder(t, "replan", dir, folderOf(t, files{"main.tf": newName + goodMove}), filepath.Join(out, planFile))
	if err != nil {
		t.Fatal(err, printed)
	}
	wantIn(t, printed, "terraform_data.new (moved from terraform_data.old)", planIn(t, out))
	if left, _ := os.ReadDir(filepath.Join(dir, "head")); len(left) != 1 {
		t.Errorf("head/ now holds %v", left)
	}
}

func TestTheStateIsFoundWhateverTheLocalBackendSays(t *testing.T) {
	const backend = "terraform {\n backend \"local\" { path = \"states/prod.tfstate\" }\n}\n"
	for spec, want := range map[string]string{"{}": "1 to delete", `{"state_lost": true}`: "0 to delete"} {
		// The change takes away the provider's last resource, so only the state still names it.
		dir := recordedCase(t, files{"case.json": spec, "base/main.tf": backend + `resource "null_resource" "a" {}`, "head/main.tf": backend})
		wantIn(t, planIn(t, dir), want)
	}
}
