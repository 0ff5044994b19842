package deploy_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"steadyplan/internal/need"
)

const secret = "canary-0001"

// orders is a root module whose plan holds a secret. Giving it another name is a missing move.
func orders(name string) string {
	return `resource "terraform_data" "` + name + `" {
  input            = var.token
  triggers_replace = "orders"
}

variable "token" {
  sensitive = true
  default   = "` + secret + `"
}
`
}

// planned returns a checkout with a saved plan at its top.
func planned(t *testing.T) *shell {
	t.Helper()
	needSteadyplan(t, "terraform")
	s := newShell(t)
	s.write("main.tf", orders("main"))
	s.run("git init -q && terraform plan -out=tfplan", nil)
	return s
}

// upload runs the Action, and makes sure that the secret is in nothing that leaves the step.
func (s *shell) upload(context env) step {
	s.t.Helper()
	result := s.action("action", "run", context).want(s.t, 0)
	if strings.Contains(result.log+result.written+packed(s.t, result), secret) {
		s.t.Errorf("the secret is in the log, the outputs or the artifact:\n%s\n%s", result.log, result.written)
	}
	return result
}

func packed(t *testing.T, upload step) string {
	t.Helper()
	return read(t, filepath.Join(upload.outputs["folder"], "plan.json"))
}

// wrap does to a program what setup-terraform and setup-opentofu do by default. It returns the wrapper, which also
// keeps all that went through it in WRAPPER.seen.
func (s *shell) wrap(program string) string {
	wrapper := filepath.Join(s.firstOnPath(), program)
	must(s.t, os.Symlink(need.Program(s.t, program), wrapper+"-bin"))
	write(s.t, wrapper, "#!/usr/bin/env bash\nset -o pipefail\n\"$0-bin\" \"$@\" | tee -a \"$GITHUB_OUTPUT\" \"$0.seen\"\n")
	write(s.t, wrapper+".seen", "")
	return wrapper
}

func TestThePlanGoesAroundWrappers(t *testing.T) {
	for tool, program := range map[string]string{"terraform": "terraform", "tofu": "tofu", "terragrunt": "tofu"} {
		t.Run(tool, func(t *testing.T) {
			needSteadyplan(t, tool, program)
			s := newShell(t)
			s.write("main.tf", orders("main"))
			s.write("terragrunt.hcl", "")
			s.run(tool+` plan -out="$PWD/tfplan"`, nil)
			wrapper := s.wrap(program)

			s.upload(env{"inputs.tool": tool})
			if seen := read(t, wrapper+".seen"); seen != "" {
				t.Errorf("the wrapper was run, and saw %q", seen)
			}
			if !strings.Contains(s.run(tool+` show -json "$PWD/tfplan"`, nil).written, secret) {
				t.Error("the wrapper leaks nothing, so this test proves nothing")
			}
		})
	}
}

func TestAWrapperNamedByItsPathWritesNoOutput(t *testing.T) {
	s := planned(t)
	s.upload(env{"inputs.tool": s.wrap("terraform")})
}

func TestEveryLegHasAnArtifactOfItsOwn(t *testing.T) {
	s := planned(t)
	s.run("cp tfplan other.tfplan && terraform show -json tfplan >remote.json", nil)
	long := strings.Repeat("folder/", 40)
	legs := []env{
		{},
		{"inputs.label": "a/b"},
		{"inputs.label": "a-b"},
		{"inputs.var-files": "dev.tfvars"},
		{"inputs.var-files": "prod.tfvars"},
		{"inputs.var-files": "dev.tfvars\nprod.tfvars"},
		{"inputs.var-files": "prod.tfvars\ndev.tfvars"},
		{"inputs.var-files": "dev.tfvars", "inputs.label": "eu"},
		{"inputs.var-files": "prod.tfvars", "inputs.label": "eu"},
		{"inputs.var-files": long + "dev.tfvars"},
		{"inputs.var-files": long + "prod.tfvars"},
		{"inputs.plan": "other.tfplan"},
		{"inputs.plan-json": "remote.json"},
	}
	owners := map[string]any{}
	claim := func(leg any, upload step) {
		t.Helper()
		name := upload.outputs["artifact"]
		if owner, taken := owners[name]; taken || !strings.HasPrefix(name, "tfplan-") || len(name) > 255 {
			t.Errorf("%v is uploaded as %q, which is malformed or belongs to %v", leg, name, owner)
		}
		owners[name] = leg
	}
	for _, leg := range legs {
		claim(leg, s.upload(leg))
	}
	s.run("terraform workspace new blue && terraform plan -out=tfplan", nil)
	claim("a selected workspace", s.upload(nil))
	s.env["TF_WORKSPACE"] = "green"
	s.run("terraform plan -out=tfplan", nil)
	claim("TF_WORKSPACE", s.upload(nil))
}

func TestVarFilesTellApartPlansThatHaveNoLabel(t *testing.T) {
	s := planned(t)
	dev := s.upload(env{"inputs.var-files": "./envs/dev.tfvars"})
	prod := s.upload(env{"inputs.var-files": "common.tfvars\r\n\r\nprod.tfvars\r\n"})
	both := env{"dev": dev.outputs["folder"], "prod": prod.outputs["folder"]}
	for _, label := range []string{"envs/dev.tfvars", "common.tfvars + prod.tfvars"} {
		s.run(`steadyplan check --format json "$dev" "$prod"`, both).want(t, 0, `"label": "`+label+`"`)
	}
}

func TestShowGetsTheVarFilesThatItNeeds(t *testing.T) {
	const moduleSource = `variable "flavour" {
  const   = true
  default = "a"
}
module "orders" {
  source = "./${var.flavour}"
}
`
	const encryption = `variable "passphrase" {
  sensitive = true
}
terraform {
  encryption {
    key_provider "pbkdf2" "main" {
      passphrase = var.passphrase
    }
    method "aes_gcm" "main" {
      keys = key_provider.pbkdf2.main
    }
    plan {
      method = method.aes_gcm.main
    }
  }
}
module "orders" {
  source = "./b"
}
`
	const passphrase = `passphrase = "` + secret + `-and-long-enough"`
	for tool, test := range map[string]struct{ source, values string }{
		"terraform":  {moduleSource, `flavour = "b"`},
		"tofu":       {encryption, passphrase},
		"terragrunt": {encryption, passphrase},
	} {
		t.Run(tool, func(t *testing.T) {
			needSteadyplan(t, tool, "tofu")
			s := newShell(t)
			s.write("live/main.tf", test.source)
			s.write("live/terragrunt.hcl", "")
			s.env["TG_NO_AUTO_INIT"] = "true" // That init would get no var file.
			s.write("live/a/main.tf", "")
			s.write("live/b/main.tf", orders("main"))
			s.write("vars/prod values.tfvars", test.values)
			s.run(`vars="-var-file=$PWD/vars/prod values.tfvars" && cd live &&
				$TOOL init "$vars" && $TOOL plan "$vars" -out="$PWD/tfplan"`, env{"TOOL": tool})

			context := env{"inputs.tool": tool, "inputs.root": "live"}
			if result := s.action("action", "run", context).want(t, 1); result.written != "" {
				t.Errorf("a plan that was not shown has the outputs %q", result.written)
			}
			context["inputs.var-files"] = "../vars/prod values.tfvars"
			if plan := packed(t, s.upload(context)); !strings.Contains(plan, "module.orders.terraform_data.main") {
				t.Errorf("the artifact lacks the resource:\n%s", plan)
			}
		})
	}
}

func TestAShowThatRefusesVarFilesStillWorks(t *testing.T) {
	s := planned(t)
	write(t, filepath.Join(s.firstOnPath(), "terraform"), `#!/usr/bin/env bash
[[ "$*" != *-var-file* ]] || { echo "flag provided but not defined: -var-file" >&2; exit 1; }
exec `+need.Program(t, "terraform")+` "$@"
`)
	context := env{"inputs.var-files": "prod.tfvars"}
	s.upload(context)

	// The refusal must not hide why the first try failed.
	s.write("tfplan", "damaged")
	s.action("action", "run", context).want(t, 1, "Without the var files:", "Failed to read the given file")
}

func TestPrivateModulesArePackedOnlyInAPrivateRepository(t *testing.T) {
	s := planned(t)
	spy := filepath.Join(t.TempDir(), "spy")
	write(t, spy, `#!/usr/bin/env bash
echo "called with $*" >&2
exec steadyplan "$@"
`)
	for _, test := range []struct {
		private, input string
		want           bool
	}{
		{"true", "", true},
		{"false", "", false},
		{"", "", false}, // An event that does not say.
		{"true", "false", false},
		{"false", "true", true},
	} {
		context := env{"inputs.binary": spy, "github.event.repository.private": test.private}
		if test.input != "" {
			context["inputs.private-modules"] = test.input
		}
		if log := s.upload(context).want(t, 0, "called with pack --root").log; strings.Contains(log, "--private-modules") != test.want {
			t.Errorf("%+v:\n%s", test, log)
		}
	}
}

func TestAnOlderBinaryStillWorksInAPrivateRepository(t *testing.T) {
	s := planned(t)
	older := filepath.Join(t.TempDir(), "older")
	write(t, older, `#!/usr/bin/env bash
set -o pipefail
[[ "$*" != *--private-modules* ]] || { echo "unknown flag: --private-modules" >&2; exit 1; }
steadyplan "$@" | sed /--private-modules/d
`)
	s.upload(env{"inputs.binary": older, "github.event.repository.private": "true"}).want(t, 0, "::notice", "too old")
}

func TestBadInputsFailTheStep(t *testing.T) {
	s := planned(t)
	s.write("empty.json", "")
	for message, context := range map[string]env{
		"mode must be":               {"inputs.mode": "chek"},
		"must be true or false":      {"inputs.private-modules": "yes"},
		"root is not a folder":       {"inputs.root": "missing"},
		"neither the saved plan nor": {"inputs.plan": "missing"},
		"missing.json":               {"inputs.plan-json": "missing.json"},
		"empty.json":                 {"inputs.plan-json": "empty.json"},
	} {
		if result := s.action("action", "run", context).want(t, 1, message); result.written != "" {
			t.Errorf("%v has the outputs %q", context, result.written)
		}
	}
}

func TestTheActionsBuildSaysWhatItLeftOut(t *testing.T) {
	needSteadyplan(t)
	for _, command := range []string{"serve", "setup --org acme", "demo"} {
		newShell(t).try("steadyplan "+command, nil).want(t, 1, "this build has no", "use a release")
	}
}
