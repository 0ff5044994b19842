package bot_test

import (
	"fmt"
	"strings"
	"testing"

	"steadyplan/internal/fakegithub"
)

func stackBlock(kind, source, path string, more ...string) string {
	return fmt.Sprintf("%s \"a\" {\n  source = \"%s\"\n  path = \"%s\"\n%s\n}\n", kind, source, path, strings.Join(more, "\n"))
}

var stacks = files{
	"live/root.hcl": `inputs = read_terragrunt_config(find_in_parent_folders("env.hcl")).locals`,

	"live/prod/env.hcl": "locals {}\n",
	"live/prod/terragrunt.stack.hcl": stackBlock("unit", "../../units/store", "store") +
		stackBlock("stack", `${find_in_parent_folders("stacks")}/web`, "web"),
	"live/dev/env.hcl":   "locals {}\n",
	"live/dev/size.yaml": "size: 1",
	"live/dev/terragrunt.stack.hcl": `locals { units = "${get_repo_root()}/units" }` + "\n" +
		stackBlock("unit", "${local.units}//store", "store", "no_dot_terragrunt_stack = true", `values = yamldecode(file("size.yaml"))`),
	"live/remote/terragrunt.stack.hcl": stackBlock("stack", "git::https://example.com/catalog.git//stacks/web?ref=v1", "web"),
	"live/vague/terragrunt.stack.hcl":  stackBlock("unit", `${get_env("CATALOG")}/units/cache`, `${get_env("NAME")}`),

	"stacks/web/terragrunt.stack.hcl": stackBlock("unit", "${get_repo_root()}/units/queue", "queue"),
	"units/store/terragrunt.hcl":      includeRoot + `terraform { source = "${get_repo_root()}/modules//store" }`,
	"units/store/teams.yaml":          "[a]",
	// Its source is right only where the stack puts it.
	"units/queue/terragrunt.hcl": `terraform { source = "../../../../../../modules//queue" }`,
	"units/cache/terragrunt.hcl": `terraform { source = "${get_repo_root()}/modules//cache" }`,
	"units/spare/terragrunt.hcl": "inputs = { name = values.name }\n",
	"units/alone/terragrunt.hcl": "inputs = { name = try(values.name, \"a\") }\n",

	"modules/store/main.tf": original.hcl() + `locals { teams = file("${path.module}/teams.yaml") }`,
	"modules/queue/main.tf": "locals {}\n",
	"modules/cache/main.tf": "locals {}\n",
}

func TestStackIsCoveredByPlansOfTheUnitsThatItGenerates(t *testing.T) {
	const (
		store, queue, dev = "live/prod/.terragrunt-stack/store", "live/prod/.terragrunt-stack/web/.terragrunt-stack/queue", "live/dev/store"
		remote, vague     = "live/remote/.terragrunt-stack/web/.terragrunt-stack/app", "live/vague/.terragrunt-stack/blue"
		listed            = "roots: [live/*]"
	)
	for name, c := range map[string]struct{ settings, changed, tooFew, sufficient, missing string }{
		"the stack file":             {"", "live/prod/terragrunt.stack.hcl", dev, store, "live/prod/terragrunt.stack.hcl"},
		"a listed stack's file":      {listed, "live/prod/terragrunt.stack.hcl", store, store + " " + queue, queue},
		"a stack of a remote stack":  {listed, "live/remote/terragrunt.stack.hcl", store, remote, "live/remote/.terragrunt-stack/web"},
		"a file that it reads":       {"", "live/dev/size.yaml", store, dev, "live/dev/size.yaml"},
		"a file that its units read": {"", "live/prod/env.hcl", dev, store, "live/prod/env.hcl"},
		"a template":                 {"", "units/store/terragrunt.hcl", queue, dev, "units/store"},
		"a template, under roots":    {listed, "units/store/terragrunt.hcl", store, store + " " + dev, dev},
		"a template among the roots": {`roots: ["{live,units}/**"]`, "units/store/terragrunt.hcl", store, store + " " + dev, dev},
		"a template's data":          {"", "units/store/teams.yaml", queue, store, "units/store/teams.yaml"},
		"a stack's template":         {"", "stacks/web/terragrunt.stack.hcl", store, queue, "stacks/web/terragrunt.stack.hcl"},
		"a module":                   {"", "modules/queue/main.tf", store, queue, "modules/queue"},
		"a module, under roots":      {listed, "modules/store/main.tf", dev, store + " " + dev, store},
		"paths known in part":        {"", "units/cache/terragrunt.hcl", store, vague, "units/cache"},
		"a copy that is committed":   {"", store + "/terragrunt.hcl", dev, store, store},
		"values that are optional":   {"", "units/alone/terragrunt.hcl", store, "units/alone", "units/alone"},
	} {
		t.Run(name, func(t *testing.T) {
			coverage{c.settings, touched(stacks, c.changed), c.tooFew, c.sufficient, "`" + c.missing + "`"}.check(t, stacks)
		})
	}
}

func TestPlainPlanOfAStacksUnitGoesByItsArtifactsName(t *testing.T) {
	for artifact, state := range map[string]string{"tfplan-prod-store": "success", "tfplan-dev-store": "failure", "tfplan-store": "failure"} {
		w := newWorld(t)
		pull := w.NewRepo("example/live", stacks).OpenPull(fakegithub.PullOptions{Files: touched(stacks, "live/prod/terragrunt.stack.hcl")})
		run := pull.StartRun(fakegithub.RunOptions{})
		run.Upload(artifact, planOf(original, original))
		run.Complete("success")
		w.expect(pull, state, "1 plan")
	}
}

func TestWhatNoStackPlansPassesWithANote(t *testing.T) {
	for name, c := range map[string]struct {
		change files
		says   string
	}{
		"an unused template": {touched(stacks, "units/spare/terragrunt.hcl"), "The change to `units/spare` was not checked"},
		"a deleted template": {files{"units/spare/terragrunt.hcl": fakegithub.Deleted}, "No plan is needed"},
		"a deleted stack":    {files{"live/dev/terragrunt.stack.hcl": fakegithub.Deleted}, "This removes `live/dev`"},
		"an emptied stack":   {files{"live/dev/terragrunt.stack.hcl": "locals {}\n"}, "This removes `live/dev`"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			summary := w.expect(w.NewRepo("example/live", stacks).OpenPull(fakegithub.PullOptions{Files: c.change}), "success", c.says).Summary
			if strings.Contains(summary, "removes `units") {
				t.Error(summary)
			}
		})
	}
}

func TestStackThatCannotBeWorkedOutStillNeedsAPlan(t *testing.T) {
	doubling := files{"live/a/terragrunt.stack.hcl": stackBlock("stack", "${get_repo_root()}/s0", "a")}
	for i := range 40 {
		next := fmt.Sprintf("${get_repo_root()}/s%d", i+1)
		doubling[fmt.Sprintf("s%d/terragrunt.stack.hcl", i)] = stackBlock("stack", next, "a") + stackBlock("stack", next, "b")
	}
	for name, change := range map[string]files{
		"broken":           {"live/a/terragrunt.stack.hcl": "unit {"},
		"its own source":   {"live/a/terragrunt.stack.hcl": stackBlock("stack", ".", "a")},
		"circular locals":  {"live/a/terragrunt.stack.hcl": "locals { a = \"${local.a}${local.a}\" }\n" + stackBlock("unit", "${local.a}", "${local.a}")},
		"a path too high":  {"live/a/terragrunt.stack.hcl": stackBlock("stack", "../../../..", "../../../../..")},
		"stacks of stacks": doubling,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.expect(w.open("", change), "in_progress", "`live/a/terragrunt.stack.hcl`")
		})
	}
}
