package source_test

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"testing"

	"steadyplan/checks/plan"
)

var live = map[string]string{
	"root.hcl": `
locals { env = read_terragrunt_config(find_in_parent_folders("env.hcl")).locals }
terraform { source = "${get_repo_root()}/modules//${basename(get_terragrunt_dir())}" }
inputs = merge(local.env, { key = path_relative_to_include(), size = 1, where = get_terragrunt_dir() })
generate "extra" {
  path     = "extra.tf"
  contents = <<-EOT
    locals {
      made    = "${local.env.region}"
      unknown = "${get_env("USER")}"
    }
  EOT
}`,
	"live/env.hcl":                  `locals { region = "eu" }`,
	"live/db/terragrunt.hcl":        "include \"root\" { path = find_in_parent_folders(\"root.hcl\") }\ninputs = {\n size = 2\n tier = \"a\"\n id = dependency.x.outputs.id\n}",
	"live/db/terraform.tfvars":      `tier = "b"`,
	"live/db/outputs.tf":            `locals { own = file("data.txt") }`,
	"live/db/data.txt":              "the unit's",
	"modules/db/data.txt":           "the module's",
	"modules/db/outputs.tf":         `locals { replaced = 1 }`,
	"modules/db/main.tf":            numberedBy([]string{"region", "key", "size", "tier", "where", "id"}, "variable %q {}\n") + `module "disk" { source = "../disk" }`,
	"modules/disk/main.tf":          `resource "a" "b" {}`,
	"modules/unused/main.tf":        `resource "a" "b" {}`,
	"live/json/terragrunt.hcl.json": `{"locals": {"m": "disk"}, "terraform": {"source": "../../modules/${local.m}"}}`,
	"live/remote/terragrunt.hcl":    `terraform { source = "git::https://example.com/x.git//modules/unused?ref=${get_env("REF")}" }`,
	"legacy/terragrunt.hcl":         `terraform { source = "${get_parent_terragrunt_dir()}/../modules/disk" }`,
	"legacy/app/terragrunt.hcl":     `include { path = find_in_parent_folders() }`,
}

func numberedBy(names []string, format string) (text string) {
	for _, name := range names {
		text += fmt.Sprintf(format, name)
	}
	return text
}

func TestAUnitPlansItsSourceWithItsOwnFilesAndInputs(t *testing.T) {
	root := repoOf(live).Root("live/db", &plan.Plan{})
	for expr, want := range map[string]string{
		"var.region": `"eu"`, "var.key": `"live/db"`, "var.size": "2", "var.tier": `"b"`, "var.where": "unknown", "var.id": "unknown",
		"local.own": `"the unit's"`, "local.replaced": "unknown", "local.made": `"eu"`, "local.unknown": "unknown",
	} {
		if got := show(t, root.Top, expr); got != want {
			t.Errorf("%s is %s, want %s", expr, got, want)
		}
	}
	if where := root.Top.Given("size").SrcRange; where.Filename != "live/db/terragrunt.hcl" || where.Start.Line != 3 {
		t.Errorf("size is given at %s", where)
	}
	if got := fmt.Sprint(root.Folders(), root.Unit.Reads); got != "[live/db modules/db modules/disk] [live/db/terragrunt.hcl root.hcl live/env.hcl]" {
		t.Errorf("folders and files are %s", got)
	}
}

func TestRootsOf(t *testing.T) {
	for _, test := range []struct{ name, file, text, dir, want string }{
		{name: "units", dir: "modules/disk", want: "legacy/app live/db live/json"},
		{name: "nobody", dir: "modules/unused", want: "modules/unused"},
		{"a local", "r/main.tf", "locals { m = \"unused\" }\nmodule \"m\" { source = \"../modules/${local.m}\" }", "modules/unused", "r"},
		{"a variable", "r/main.tf", `module "m" { source = "../modules/${var.m}" }`, "modules/db", "live/db r"},
		{"a variable before another name", "r/main.tf", `module "m" { source = "${var.m}/unused" }`, "modules/db", "live/db"},
		{"a path without a dot", "terragrunt.hcl", `terraform { source = "modules/unused" }`, "modules/unused", "."},
		{"a path with a query", "u/terragrunt.hcl", `terraform { source = "../modules//db?ref=v1" }`, "modules/db", "live/db u"},
		{"a call in a unit's own file", "live/db/more.tf", `module "m" { source = "../unused" }`, "modules/unused", "live/db"},
		{
			"a generated call", "u/terragrunt.hcl",
			"generate \"m\" {\n path = \"m.tf\"\n contents = <<EOT\nmodule \"m\" { source = \"../modules/db\" }\nEOT\n}", "modules/db", "live/db u",
		},
		{"a stack's template", "u/terragrunt.hcl", `terraform { source = "../../../modules/db" }`, "modules/db", "live/db u"},
		{"an include that is not here", "u/terragrunt.hcl", `include { path = get_env("X") }`, "modules/db", "live/db u"},
		{"files that read each other", "u/terragrunt.hcl", `terraform { source = read_terragrunt_config("terragrunt.hcl").terraform.source }`, "modules/db", "live/db u"},
	} {
		files := maps.Clone(live)
		files[cmp.Or(test.file, "README")] = test.text
		if got := strings.Join(repoOf(files).RootsOf(test.dir), " "); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestUnsignedFilesThatCannotBeNamed(t *testing.T) {
	for text, want := range map[string]int{
		`generate = { a = { path = "a.tf" } }`:                                   0,
		`generate = { a = { path = "a.tf", disable_signature = true } }`:         1,
		"generate \"a\" {\n path = get_env(\"A\")\n}":                            0,
		"generate \"a\" {\n path = get_env(\"A\")\n disable_signature = true\n}": 1,
	} {
		unit := repoOf(map[string]string{"terragrunt.hcl": "terraform { source = \"tfr:///a/b/c\" }\n" + text}).Unit(".")
		if _, generated, _ := unit.Remote(); len(generated) != want {
			t.Errorf("%s: got %q", text, generated)
		}
	}
}
