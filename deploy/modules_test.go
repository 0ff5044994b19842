package deploy_test

import "testing"

func TestTheModuleWorkflowReviewsWithNoPlan(t *testing.T) {
	needSteadyplan(t)
	var workflow struct{ Jobs struct{ Review planJob } }
	readYAML(t, "workflows/module.yml", &workflow)
	steps := workflow.Jobs.Review.Steps
	inputs := expandAll(steps[len(steps)-1].With, env{}, "inputs.")

	const commit = "git add . && git -c user.name=a -c user.email=a@example.com commit -qm change"
	s := newShell(t)
	s.write("main.tf", orders("main"))
	s.run("git init -q && "+commit, nil)
	s.action("action", "run", inputs).want(t, 1, "fetch-depth: 2")

	s.write("main.tf", orders("renamed"))
	s.run(commit, nil)
	s.action("action", "run", inputs).want(t, 0, "main.tf,line=1,title=breaking-upgrade::", "in 1 changed module")
}
