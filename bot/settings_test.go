package bot_test

import (
	"strings"
	"testing"

	"steadyplan/checks/plan"
	"steadyplan/checks/plan/pack"
	"steadyplan/internal/fakegithub"
)

// leg is a packed plan that changes nothing.
type leg struct {
	root, varFile, incomplete string
}

func (w *world) upload(run *fakegithub.Run, l leg) {
	w.t.Helper()
	run.Upload(strings.ReplaceAll("tfplan-"+l.root+"-"+l.varFile, "/", "-"), w.packed(planOf(original, original), l))
}

// packed returns an artifact's plan as steadyplan pack would write it for the leg.
func (w *world) packed(artifact files, l leg) files {
	w.t.Helper()
	plans, err := plan.Read(strings.NewReader(artifact["plan.json"]), "plan.json")
	if err != nil {
		w.t.Fatal(err)
	}
	p := plans[0]
	p.Root, p.VarFiles, p.Incomplete = l.root, strings.Fields(l.varFile), l.incomplete
	var packed strings.Builder
	if err := plan.WritePacked(&packed, pack.Redact(p).Plan); err != nil {
		w.t.Fatal(err)
	}
	return files{"plan.json": packed.String()}
}

func TestChangedVarFileNeedsAPlanMadeWithIt(t *testing.T) {
	eu, us := leg{root: "envs/prod", varFile: "eu.tfvars"}, leg{root: "envs/prod", varFile: "us.tfvars"}
	bare, bareDev := leg{root: "envs/prod"}, leg{root: "envs/dev"}
	for name, c := range map[string]struct {
		changed string
		besides files
		legs    []leg
		state   string
	}{
		"named by one plan":        {"envs/prod/us.tfvars", nil, []leg{eu, us}, "success"},
		"plans name none":          {"envs/prod/us.tfvars", nil, []leg{bare}, "success"},
		"plans name others":        {"envs/prod/us.tfvars", nil, []leg{eu}, "failure"},
		"one of them names others": {"envs/prod/us.tfvars", nil, []leg{eu, bare}, "failure"},
		"as JSON in a subfolder":   {"envs/prod/vars/us.tfvars.json", nil, []leg{us}, "failure"},
		"named by a targeted plan": {"envs/prod/us.tfvars", nil, []leg{eu, {"envs/prod", "us.tfvars", "it is targeted"}}, "failure"},
		"another root's namesake":  {"envs/prod/us.tfvars", nil, []leg{eu, {root: "envs/dev", varFile: "us.tfvars"}}, "failure"},
		"another root names some":  {"envs/dev/us.tfvars", nil, []leg{eu, bareDev}, "success"},
		"loaded by default":        {"envs/prod/terraform.tfvars", nil, []leg{eu}, "success"},
		"loaded by its suffix":     {"envs/prod/a.auto.tfvars.json", nil, []leg{eu}, "success"},
		"not loaded in a folder":   {"envs/prod/us/terraform.tfvars", nil, []leg{eu}, "failure"},
		"an example":               {"envs/prod/example.tfvars", nil, []leg{eu}, "success"},
		"a backend's":              {"envs/prod/us.backend.tfvars", nil, []leg{eu}, "success"},
		"of a root named backend":  {"backend/us.tfvars", files{"backend/main.tf": original.hcl()}, []leg{{root: "backend", varFile: "eu.tfvars"}}, "failure"},
		"shared and named":         {"vars/us.tfvars", nil, []leg{{root: "envs/prod", varFile: "../../vars/us.tfvars"}}, "success"},
		"shared, a neighbour named": {"vars/us.tfvars", nil,
			[]leg{{root: "envs/prod", varFile: "../../vars/eu.tfvars"}, bareDev}, "failure"},
		"shared, a plan names none": {"vars/us.tfvars", nil, []leg{eu, bareDev}, "success"},
		"named through a link": {"vars/us.tfvars",
			files{"envs/prod/us.tfvars": fakegithub.Symlink("../../vars/us.tfvars")}, []leg{us}, "success"},
		"loaded through a link": {"vars/all.tfvars",
			files{"envs/prod/all.auto.tfvars": fakegithub.Symlink("../../vars/all.tfvars")}, []leg{eu}, "success"},
		"read by HCL": {"envs/prod/us.tfvars",
			files{"envs/prod/read.tf": `locals { us = file("${path.module}/us.tfvars") }`}, []leg{eu}, "success"},
		"read by Terragrunt": {"envs/prod/us.tfvars",
			files{"envs/prod/terragrunt.hcl": `inputs = jsondecode(read_tfvars_file("us.tfvars"))`}, []leg{eu}, "success"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			repo := w.repo("")
			repo.Commit("main", files{c.changed: ""})
			if c.besides != nil {
				repo.Commit("main", c.besides)
			}
			content := "size = 2\n"
			if strings.HasSuffix(c.changed, ".json") {
				content = `{"size": 2}`
			}
			pull := repo.OpenPull(fakegithub.PullOptions{Files: files{c.changed: content}})
			run := pull.StartRun(fakegithub.RunOptions{})
			for _, l := range c.legs {
				w.upload(run, l)
			}
			run.Complete("success")
			if check := w.expect(pull, c.state); c.state == "failure" {
				w.contains(check.Summary, "No plan covers `"+c.changed+"`", "--var-file")
			}
		})
	}
}

func TestVarFileIsAwaitedFromAnotherWorkflowUnlessItIsDeleted(t *testing.T) {
	w := newWorld(t)
	repo := w.repo("")
	repo.Commit("main", files{"envs/prod/old.tfvars": "# Retired.\n"})
	pull := repo.OpenPull(fakegithub.PullOptions{Files: files{"envs/prod/us.tfvars": "size = 2\n", "envs/prod/old.tfvars": fakegithub.Deleted}})
	first, second := pull.StartRun(fakegithub.RunOptions{}), pull.StartRun(fakegithub.RunOptions{Workflow: ".github/workflows/us.yml"})
	w.upload(first, leg{root: "envs/prod", varFile: "eu.tfvars"})
	first.Complete("success")
	w.expect(pull, "in_progress", "Waiting for a plan of `envs/prod/us.tfvars`.")
	w.upload(second, leg{root: "envs/prod", varFile: "us.tfvars"})
	second.Complete("success")
	w.expect(pull, "success", "2 plans")
}

func TestChangedBackendFileNeedsAPlanOfItsRoot(t *testing.T) {
	const settings = "key = \"new\"\n"
	for name, c := range map[string]struct {
		config string
		change files
	}{
		"in the root":    {"", files{"envs/prod/eu.s3.tfbackend": settings}},
		"in a subfolder": {"", files{"envs/prod/backends/eu.tfbackend": settings}},
		"deleted":        {"", files{"envs/prod/old.tfbackend": fakegithub.Deleted}},
		"under roots":    {"roots: [envs/*]\n", files{"envs/prod/eu.tfbackend": settings}},
		"with source":    {"", files{"envs/prod/eu.tfbackend": settings, "envs/prod/more.tf": "locals {}\n"}},
		"through a link": {"", files{"shared/state.conf": settings}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			repo := w.repo(c.config)
			repo.Commit("main", files{
				"envs/prod/old.tfbackend": "", "shared/state.conf": "", "envs/prod/linked.tfbackend": fakegithub.Symlink("../../shared/state.conf"),
			})
			pull := repo.OpenPull(fakegithub.PullOptions{Files: c.change})
			run := pull.StartRun(fakegithub.RunOptions{})
			w.upload(run, leg{root: "envs/dev"})
			run.Complete("success")
			w.expect(pull, "failure", "No plan covers `envs/prod`.")
			planProd(pull, original)
			w.expect(pull, "success")
		})
	}
}

func TestBackendFileOutsideTheRoots(t *testing.T) {
	w := newWorld(t)
	repo := w.repo("roots: [envs/prod]\n")
	unlisted := repo.OpenPull(fakegithub.PullOptions{Files: files{"envs/dev/eu.tfbackend": "key = \"new\"\n"}})
	w.expect(unlisted, "success", "The change to `envs/dev` was not checked")
	loose := repo.OpenPull(fakegithub.PullOptions{Files: files{"backends/eu.tfbackend": "key = \"new\"\n"}})
	w.expect(loose, "in_progress", "Waiting for a plan of `backends/eu.tfbackend`")
	planProd(loose, original)
	w.expect(loose, "success")
}
