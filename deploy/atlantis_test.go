package deploy_test

import (
	"os"
	"path/filepath"
	"testing"
)

// The step runs as in Atlantis: under sh, in the project's folder, after the built-in steps.
func TestTheAtlantisStepKeepsOnlyAPlanThatPassed(t *testing.T) {
	needSteadyplan(t, "terraform")
	var config struct {
		Workflows map[string]struct{ Plan struct{ Steps []any } }
	}
	readYAML(t, "atlantis/repos.yaml", &config)
	steps := config.Workflows["steadyplan"].Plan.Steps
	custom := steps[len(steps)-1].(map[string]any)["run"].(string)

	const (
		moved = "moved {\n  from = terraform_data.old\n  to   = terraform_data.new\n}\n"
		// Only a comparison with the base finds that a shared module lost an output.
		call   = "module \"names\" {\n  source = \"../../names\"\n}\n"
		output = "output \"name\" {\n  value = \"orders\"\n}\n"
		merge  = "git update-ref refs/remotes/origin/main HEAD"
		echo   = `mkdir bin && printf '#!/bin/sh\necho "$@"' >bin/steadyplan && chmod +x bin/* && PATH="$PWD/bin:$PATH"`
	)
	for name, test := range map[string]struct {
		source, before string
		status         int
		log            string
	}{
		"a finding":         {orders("new"), "", 1, "envs/prod/main.tf:1"},
		"its fix":           {orders("new") + moved, "", 0, "No findings"},
		"a base":            {orders("old"), merge, 0, "breaking-input"},
		"an argument":       {orders("new"), `echo 'mode: report' >lax.yml && STEP+=" --config lax.yml"`, 0, "missing-move"},
		"a var file":        {orders("old"), "mkdir env && touch env/default.tfvars && " + echo, 0, "--var-file env/default.tfvars"},
		"no JSON":           {orders("old"), `rm "$SHOWFILE"`, 1, "default.json"},
		"no steadyplan yet": {orders("old"), `PATH="$DEPLOY/atlantis:/usr/bin:/bin"`, 1, "not found"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShell(t)
			s.env["PATH"] += ":" + filepath.Join(s.env["DEPLOY"], "atlantis")
			s.write("names/outputs.tf", output)
			s.write("names/README.md", "Other repositories use this module.\n")
			s.write("envs/prod/main.tf", orders("old")+call)
			s.run("git init -q && git add . && git commit -qm base && cd envs/prod && terraform init && terraform apply -auto-approve", nil)
			s.write("names/outputs.tf", "")
			s.write("envs/prod/main.tf", test.source+call)

			s.dir = filepath.Join(s.dir, "envs", "prod")
			variables := env{
				"STEP": custom, "REPO_REL_DIR": "envs/prod", "BASE_BRANCH_NAME": "main", "WORKSPACE": "default",
				"PLANFILE": filepath.Join(s.dir, "default.tfplan"), "SHOWFILE": filepath.Join(s.dir, "default.json"),
			}
			s.run(`terraform plan -out="$PLANFILE" && terraform show -json "$PLANFILE" >"$SHOWFILE"`, variables)
			s.try(test.before+"\n"+`sh -c "$STEP"`, variables).want(t, test.status, test.log)
			if _, err := os.Stat(variables["PLANFILE"]); (err == nil) != (test.status == 0) {
				t.Errorf("after exit status %d, the saved plan gives %v", test.status, err)
			}
		})
	}
}
