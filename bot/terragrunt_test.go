package bot_test

import (
	"maps"
	"strings"
	"testing"

	"steadyplan/checks/config"
	"steadyplan/internal/fakegithub"
)

// coverage is a change to a repository, with the roots whose plans do not cover it and then those whose plans do.
type coverage struct {
	settings           string
	change             files
	tooFew, sufficient string
	// missing is what the check asks for when it has too few.
	missing string
}

func (c coverage) check(t *testing.T, start files) {
	w := newWorld(t)
	start = maps.Clone(start)
	start[config.Path] = c.settings
	pull := w.NewRepo("example/live", start).OpenPull(fakegithub.PullOptions{Files: c.change})
	plan := func(roots string) {
		run := pull.StartRun(fakegithub.RunOptions{})
		for root := range strings.FieldsSeq(roots) {
			w.upload(run, leg{root: root})
		}
		run.Complete("success")
	}
	plan(c.tooFew)
	w.expect(pull, "failure", "No plan covers "+c.missing+".")
	plan(c.sufficient)
	if check := w.expect(pull, "success"); strings.Contains(check.Summary, "was not checked") {
		t.Error(check.Summary)
	}
}

func touched(start files, name string) files { return files{name: start[name] + "\n"} }

const includeRoot = "include \"root\" { path = find_in_parent_folders(\"root.hcl\") }\n"

var units = files{
	"live/root.hcl":    `inputs = yamldecode(file(find_in_parent_folders("region.yaml")))`,
	"live/region.yaml": "size: 1",
	"live/store.hcl":   `terraform { source = "${get_repo_root()}/modules//store" }`,

	"live/eu/region.yaml":              "size: 2",
	"live/eu/included/terragrunt.hcl":  includeRoot + `include "store" { path = find_in_parent_folders("store.hcl") }`,
	"live/eu/included/teams.yaml":      "[a]",
	"live/eu/included/rules/open.json": "{}",
	"live/us/local/terragrunt.hcl": includeRoot + `locals { modules = "../../../modules" }
		terraform { source = "${local.modules}//store" }`,
	"live/us/json/terragrunt.hcl.json": `{"terraform": {"source": "../../../modules//queue"}}`,
	"live/us/remote/terragrunt.hcl": `terraform { source = "tfr:///example/dns/aws?version=1.0.0" }
		inputs = yamldecode(sops_decrypt_file("secrets.yaml"))`,
	"live/us/remote/secrets.yaml":          "a: b",
	"live/us/remote/nested/terragrunt.hcl": `terraform { source = "tfr:///example/dns/aws?version=1.0.0" }`,
	"live/us/env/terragrunt.hcl":           `terraform { source = "${get_env("MODULES")}//cache" }`,

	"modules/store/main.tf": original.hcl(),
	"modules/store/data.tf": `locals {
		teams = file("${path.module}/teams.yaml")
		rules = fileset(path.module, "rules/*.json")
	}`,
	"modules/queue/main.tf": original.hcl(),
	"modules/cache/main.tf": original.hcl(),
}

func TestChangeNeedsAPlanOfTheUnitsThatItReaches(t *testing.T) {
	const eu, local, json, listed = "live/eu/included", "live/us/local", "live/us/json", "roots: [live/**]"
	for name, c := range map[string]coverage{
		"a unit in JSON":            {"", touched(units, json+"/terragrunt.hcl.json"), local, json, "`live/us/json`"},
		"a listed unit in JSON":     {listed, touched(units, json+"/terragrunt.hcl.json"), local, json, "`live/us/json`"},
		"its module":                {listed, touched(units, "modules/queue/main.tf"), local, json, "`live/us/json`"},
		"a source in an include":    {listed, touched(units, "modules/store/main.tf"), local, eu + " " + local, "`live/eu/included`"},
		"a source in a local":       {listed, touched(units, "modules/store/main.tf"), eu, eu + " " + local, "`live/us/local`"},
		"a module, with no list":    {"", touched(units, "modules/store/main.tf"), json, eu, "`modules/store`"},
		"a source from get_env":     {"", touched(units, "modules/cache/main.tf"), json, "live/us/env", "`modules/cache`"},
		"that source, listed":       {listed, touched(units, "modules/cache/main.tf"), json, "live/us/env", "`live/us/env`"},
		"data for the module":       {"", touched(units, eu+"/teams.yaml"), local, eu, "`live/eu/included/teams.yaml`"},
		"new data in a subfolder":   {listed, files{eu + "/rules/shut.json": "[]"}, local, eu, "`live/eu/included`"},
		"deleted data":              {listed, files{eu + "/teams.yaml": fakegithub.Deleted}, local, eu, "`live/eu/included`"},
		"an include of one unit":    {"", touched(units, "live/store.hcl"), local, eu, "`live/store.hcl`"},
		"that include, listed":      {listed, touched(units, "live/store.hcl"), local, eu, "`live/eu/included`"},
		"a file that another hides": {listed, touched(units, "live/region.yaml"), eu, local, "`live/us/local`"},
		"the file that hid it":      {listed, files{"live/eu/region.yaml": fakegithub.Deleted}, local, eu, "`live/eu/included`"},
		"a file known by its name":  {listed, touched(units, "live/us/remote/secrets.yaml"), local, "live/us/remote", "`live/us/remote`"},
		"a unit above another":      {"", touched(units, "live/us/remote/terragrunt.hcl"), "live/us/remote/nested", "live/us/remote", "`live/us/remote`"},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, units) })
	}
}

func TestFileOfAUnitThatNothingReadsNeedsNoPlan(t *testing.T) {
	w := newWorld(t)
	repo := w.NewRepo("example/live", units)
	change := files{"live/eu/included/README.md": "x", "live/us/json/teams.yaml": "[a]"}
	w.expect(repo.OpenPull(fakegithub.PullOptions{Files: change}), "success", "No plan is needed")
}

func TestParentFileIsNoUnit(t *testing.T) {
	start := files{
		"live/terragrunt.hcl": "inputs = {}\n", "modules/store/main.tf": original.hcl(),
		"live/eu/terragrunt.hcl": "include { path = find_in_parent_folders() }\nterraform { source = \"../../modules/store\" }\n",
	}
	change := touched(start, "live/terragrunt.hcl")
	coverage{"roots: [live/**]", change, "other", "live/eu", "`live/eu`"}.check(t, start)

	start["live/providers.tf"] = "locals {}\n"
	coverage{"", change, "other", "live/eu", "`live/terragrunt.hcl`"}.check(t, start)

	const generated = "live/eu/.terragrunt-stack/store"
	coverage{"roots: [live/**]", change, "other", generated, "`" + generated + "`"}.check(t, files{
		"live/terragrunt.hcl": "inputs = {}\n", "units/store/terragrunt.hcl": "include { path = find_in_parent_folders() }\n",
		"live/eu/terragrunt.stack.hcl": stackBlock("unit", "../../units/store", "store"),
	})
}

func TestUnitFilePastALimitStillNeedsAPlan(t *testing.T) {
	w := newWorld(t)
	nested := "inputs = " + strings.Repeat("[", 300) + strings.Repeat("]", 300)
	w.expect(w.open("", files{"live/eu/terragrunt.hcl": nested}), "in_progress", "Waiting for a plan of `live/eu`")
}

func TestModuleWithAComputedSourceIsCoveredByThePlanThatCallsIt(t *testing.T) {
	start := files{
		"envs/prod/main.tf": original.hcl() + `variable "kind" { default = "store" }
			module "data" { source = "../../modules/${var.kind}" }`,
		"envs/dev/main.tf": original.hcl() + `locals { modules = "../../modules" }
			module "data" { source = "${local.modules}/queue" }`,
		"modules/store/main.tf": `locals { teams = file("${path.module}/teams.yaml") }`,
		"modules/queue/main.tf": "locals {}\n",
	}
	for name, c := range map[string]coverage{
		"from a variable": {"", touched(start, "modules/store/main.tf"), "envs/dev", "envs/prod", "`modules/store`"},
		"from a local":    {"", touched(start, "modules/queue/main.tf"), "envs/prod", "envs/dev", "`modules/queue`"},
		"under roots":     {"roots: [envs/*]", touched(start, "modules/store/main.tf"), "envs/dev", "envs/prod", "`envs/prod`"},
		"its data":        {"", files{"modules/store/teams.yaml": "[a]"}, "envs/dev", "envs/prod", "`modules/store/teams.yaml`"},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, start) })
	}
}

const notIterable = `{"@level":"error","@message":"Error: Iteration over non-iterable value","type":"diagnostic","diagnostic":{"severity":"error",` +
	`"summary":"Iteration over non-iterable value","detail":"A value of type string cannot be used as the collection in a 'for' expression.",` +
	`"range":{"filename":"main.tf","start":{"line":3,"column":25,"byte":58},"end":{"line":3,"column":36,"byte":69}}}}`

func TestFixOfAUnitsInputIsSuggestedAndCommitted(t *testing.T) {
	for _, name := range []string{"live/org/terragrunt.hcl", "live/root.hcl"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			start := files{
				"live/root.hcl": "", "live/org/terragrunt.hcl": includeRoot + "terraform {\n  source = \"../../modules/team\"\n}\n",
				"modules/team/main.tf": "variable \"members\" {}\nlocals {\n  seats = [for login in var.members : login]\n}\n",
			}
			pull := w.NewRepo("example/live", start).OpenPull(fakegithub.PullOptions{Files: files{name: start[name] + "inputs = {\n  members = \"ann\"\n}\n"}})
			run := pull.StartRun(fakegithub.RunOptions{})
			run.Upload("tfplan-live-org", files{"plan.log": notIterable})
			run.Complete("failure")
			w.expect(pull, "failure", "input-shape")
			w.count("suggestions", len(pull.Suggestions()), 1)
			w.contains(pull.ReviewComments()[0].Body, "```suggestion\n  members = [\"ann\"]\n")
			w.contains(w.applyFixes(pull, name)[name], `members = ["ann"]`)
		})
	}
}

func TestFixMayCreateAFileInAUnitsFolder(t *testing.T) {
	w := newWorld(t)
	unit := func(b buckets) files {
		return files{"live/eu/terragrunt.hcl": "generate \"buckets\" {\n  path = \"buckets.tf\"\n  contents = <<EOF\n" + b.hcl() + "EOF\n}\n", "live/eu/main.tf": "locals {}\n"}
	}
	pull := w.NewRepo("example/live", unit(original)).OpenPull(fakegithub.PullOptions{Files: unit(renamed)})
	run := pull.StartRun(fakegithub.RunOptions{})
	run.Upload("tfplan-live-eu", w.packed(planOf(original, renamed), leg{root: "live/eu"}))
	run.Complete("success")
	w.expect(pull, "failure", "missing-move", "+++ b/live/eu/moved.tf")
	w.count("suggestions", len(pull.Suggestions()), 0)
	w.contains(w.applyFixes(pull, "live/eu/moved.tf")["live/eu/moved.tf"], "to   = google_storage_bucket.audit")
}

func TestFindingInAModuleIsShownOnWhatTheUnitChanged(t *testing.T) {
	start := files{
		"live/eu/terragrunt.hcl": "terraform {\n  source = \"../../modules/store\"\n}\n",
		"modules/store/main.tf":  "variable \"name\" {}\n" + strings.Replace(original.hcl(), `"shop-logs"`, "var.name", 1),
	}
	for name, text := range map[string]string{
		"live/eu/terragrunt.hcl": "inputs = { name = \"shop-archive\" }\n", "live/eu/eu.tfvars": "name = \"shop-archive\"\n",
	} {
		w := newWorld(t)
		pull := w.NewRepo("example/live", start).OpenPull(fakegithub.PullOptions{Files: files{name: start[name] + text}})
		run := pull.StartRun(fakegithub.RunOptions{})
		run.Upload("tfplan-live-eu", w.packed(planOf(original, replaced), leg{root: "live/eu"}))
		run.Complete("success")
		w.expect(pull, "failure", "data-loss")
		if comments := pull.ReviewComments(); len(comments) == 0 || comments[0].Path != name {
			t.Errorf("no comment in %s: %+v", name, comments)
		}
	}
}
