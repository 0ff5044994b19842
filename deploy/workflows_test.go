package deploy_test

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"
)

// planJob is what these tests need of a ready workflow that makes its own plans.
type planJob struct {
	Env      env
	Strategy struct{ Matrix map[string][]string }
	Steps    []struct {
		Name, Run, Uses string
		Folder          string `yaml:"working-directory"`
		Env, With       env
	}
}

// legs returns a context for each job of the matrix, which has one dimension at most.
func (j planJob) legs() []env {
	var legs []env
	for name, values := range j.Strategy.Matrix {
		for _, value := range values {
			legs = append(legs, env{"matrix." + name: value})
		}
	}
	if legs == nil {
		return []env{{}}
	}
	return legs
}

// run does the plan step and the Action's step of one leg, in a checkout where each root holds the source.
func (j planJob) run(t *testing.T, leg env, source string) (plan, action step) {
	t.Helper()
	s := newShell(t)
	for _, root := range []string{".", "envs/dev", "envs/prod"} {
		s.write(root+"/main.tf", source)
		s.write(root+"/backend.tf", "terraform {\n  backend \"local\" {}\n}\n")
		s.write(root+"/terragrunt.hcl", "")
	}
	s.run("git init -q && mkdir -p terraform.tfstate.d/{dev,prod} && touch envs/{common,dev,prod}.tfvars envs/{dev,prod}.tfbackend", nil)
	maps.Copy(s.env, expandAll(j.Env, leg, ""))
	for _, step := range j.Steps {
		switch {
		case step.Name == "Plan":
			plan = s.try("cd ./"+expand(step.Folder, leg)+"\n"+step.Run, expandAll(step.Env, leg, ""))
		case ourAction.MatchString(step.Uses):
			action = s.action("action", "run", expandAll(step.With, leg, "inputs."))
		}
	}
	// The App's part, unless the Action has checked the plan itself.
	if action.outputs["artifact"] != "" {
		outputs := action.outputs
		action = s.try(`steadyplan check --format github "$folder"`, outputs)
		action.outputs = outputs
	}
	return plan, action
}

func expandAll(values, context env, prefix string) env {
	expanded := env{}
	for name, value := range values {
		expanded[prefix+name] = expand(value, context)
	}
	return expanded
}

func TestReadyWorkflowsBringEachPlanToReview(t *testing.T) {
	needSteadyplan(t, "terraform", "tofu", "terragrunt")
	for _, name := range glob(t, "workflows/*.yml") {
		var workflow struct{ Jobs struct{ Plan *planJob } }
		readYAML(t, name, &workflow)
		job := workflow.Jobs.Plan
		if job == nil {
			continue
		}
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			if !strings.Contains(read(t, name), "plan -input=false -no-color -lock-timeout=") {
				t.Error("the plan does not wait for the state's lock")
			}
			artifacts := map[string]bool{}
			for _, leg := range job.legs() {
				plan, action := job.run(t, leg, orders("main"))
				plan.want(t, 0, "1 to add")
				action.want(t, 0, "in 1 plan")
				artifacts[action.outputs["artifact"]] = true
			}
			if len(artifacts) != len(job.legs()) {
				t.Errorf("the legs share artifacts: %v", artifacts)
			}

			plan, action := job.run(t, job.legs()[0], "output \"name\" {\n  value = var.missing\n}\n")
			plan.want(t, 1)
			action.want(t, 2, "main.tf,line=2,title=plan-failed::")
		})
	}
}
