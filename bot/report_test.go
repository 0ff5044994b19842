package bot_test

import (
	"strings"
	"testing"

	"steadyplan/internal/bottest"
	"steadyplan/internal/fakegithub"
)

// replacing opens a pull request that replaces an object of the type in envs/prod, and uploads that plan.
func (w *world) replacing(settings, resourceType string, more files) (*fakegithub.Pull, *fakegithub.Run) {
	retype := strings.NewReplacer("google_storage_bucket", resourceType).Replace
	more["envs/prod/main.tf"] = retype(replaced.hcl())
	pull := w.open(settings, more)
	run := pull.StartRun(fakegithub.RunOptions{})
	run.Upload("tfplan-envs-prod", files{"plan.json": retype(planOf(original, replaced)["plan.json"])})
	return pull, run
}

func TestADeleteWithoutAFindingEarnsAComment(t *testing.T) {
	for _, c := range []struct {
		settings, resourceType string
		comments               int
	}{
		{"", "google_compute_address", 1},
		{"comment: destroys", "google_compute_address", 1},
		{"comment: findings", "google_compute_address", 0},
		{"", "terraform_data", 0},
		{"", "aws_ecs_task_definition", 0},
	} {
		t.Run(c.settings+" "+c.resourceType, func(t *testing.T) {
			w := newWorld(t)
			pull, run := w.replacing(c.settings, c.resourceType, files{})
			run.Complete("success")
			row := []string{"No findings in 1 plan, 1 object destroyed", "| `" + c.resourceType + ".logs`", "| replace | `name` changes"}
			w.expect(pull, "success", row...)
			if w.count("comments", len(pull.AppComments()), c.comments); c.comments > 0 {
				w.answer(pull, append(row, "from `shop-logs` to `shop-archive`")...)
			}
		})
	}
}

func TestTheListOfDestroysFollowsThePlan(t *testing.T) {
	w := newWorld(t)
	pull, run := w.replacing("", "google_compute_address", files{})
	run.Complete("success")
	w.answer(pull, "| Destroyed |")
	pull.Push(prod(grown))
	planProd(pull, grown)
	if body := w.answer(pull, "No findings").Body; strings.Contains(body, "estroyed") {
		t.Errorf("got\n%s", body)
	}
	w.count("comments", len(pull.AppComments()), 1)
}

func TestDestroysAreShownButNothingIsPassedWhileAPlanIsAwaited(t *testing.T) {
	w := newWorld(t)
	pull, run := w.replacing("", "google_compute_address", files{"envs/dev/main.tf": grown.hcl()})
	pull.StartRun(fakegithub.RunOptions{Workflow: ".github/workflows/plan-dev.yml"})
	run.Complete("success")
	w.expect(pull, "in_progress")
	if body := w.answer(pull, "Waiting for plans", "| Destroyed |").Body; strings.Contains(body, "No findings") {
		t.Errorf("got\n%s", body)
	}
}

func TestAFindingsCommentListsDestroysUnderCommentFindings(t *testing.T) {
	w := newWorld(t)
	pull, run := w.replacing("comment: findings", "google_storage_bucket", files{})
	run.Complete("success")
	w.answer(pull, "data-loss", "| Destroyed |")
}

func TestFlagsAreForPlanAndOutliveTheAcceptance(t *testing.T) {
	w := newWorld(t)
	pull := bottest.PlannedPull(t, w.Server, "permissions/gcp-grant-in-git-module")
	const command = "terraform plan -replace='module."
	w.answer(pull, command, "With the same cause or fix")
	pull.Comment(fakegithub.Maintainer, "/accept all the apply job passes the flags")
	w.expect(pull, "success", command)
	body := pull.AppComments()[0].Body
	if w.contains(body, "Accepted by", command); strings.Contains(body, "terraform apply") {
		t.Errorf("got\n%s", body)
	}
}
