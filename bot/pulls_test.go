package bot_test

import (
	"strings"
	"testing"
	"time"

	"steadyplan/bot"
	"steadyplan/internal/fakegithub"
)

func TestSlowReviewOfAnOldCommitWritesNothing(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", prod(replaced))
	old := pull.Head()
	w.settle()
	planProd(pull, replaced)
	w.Before("blob/artifact", func() {
		pull.Push(prod(grown))
		planProd(pull, grown)
	})
	w.expect(pull, "success")
	w.count("comments", len(pull.AppComments())+len(pull.ReviewComments()), 0)
	if check := pull.Repo.Check(old); check.Conclusion != "cancelled" {
		t.Errorf("the old commit's check is %s %s", check.Status, check.Conclusion)
	}
}

func TestCommitThatHeadsTwoPullsGetsTheWorseVerdict(t *testing.T) {
	w := newWorld(t)
	repo := w.repo("")
	repo.Commit("release", files{"NOTES.md": "1.0"})
	risky := repo.OpenPull(fakegithub.PullOptions{Files: prod(replaced), Base: "release"})
	safe := repo.OpenPull(fakegithub.PullOptions{Branch: risky.Branch})
	planProd(risky, replaced)
	run := safe.StartRun(fakegithub.RunOptions{})
	run.Upload("tfplan-envs-prod", planOf(replaced, replaced))
	run.Complete("success")
	id := w.findingID(safe)

	safe.Comment(fakegithub.Maintainer, "/accept "+id+" empty on main")
	w.expect(safe, "failure", "heads 2 pull requests", "that of #1")
	risky.Close()
	w.expect(safe, "success")
}

func TestForkIsReviewedButNeverCommittedTo(t *testing.T) {
	w := newWorld(t)
	pull := w.repo("").OpenPull(fakegithub.PullOptions{Files: prod(renamed), Fork: true})
	w.expect(pull, "in_progress", "fork")
	planProd(pull, renamed)
	check := w.expect(pull, "failure", "missing-move")
	w.count("buttons", len(check.Actions), 0)
	w.count("suggestions", len(pull.Suggestions()), 1)
	check.RerunSuite(fakegithub.Maintainer)
	w.expect(pull, "failure", "read again")
}

func TestDependabotAndDraftsAreReviewedLikeAnyOther(t *testing.T) {
	for hint, options := range map[string]fakegithub.PullOptions{
		"Dependabot secrets": {Author: fakegithub.Dependabot},
		"ready_for_review":   {Draft: true},
	} {
		t.Run(hint, func(t *testing.T) {
			w := newWorld(t)
			options.Files = files{"envs/prod/.terraform.lock.hcl": "# 7.1.0\n"}
			pull := w.repo("").OpenPull(options)
			pull.StartRun(fakegithub.RunOptions{}).Complete("skipped")
			w.expect(pull, "failure", "No plan covers `envs/prod`", hint)
			planProd(pull, original)
			w.expect(pull, "success")
		})
	}
}

func TestClosedPullIsLeftAloneUntilItIsReopened(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", prod(replaced))
	w.settle()
	pull.Close()
	w.expect(pull, "cancelled")
	w.pass(time.Hour)
	pull.Reopen()
	w.expect(pull, "in_progress")

	pull.Close()
	planProd(pull, replaced)
	w.expect(pull, "cancelled")
	w.count("comments", len(pull.AppComments()), 0)
	pull.Comment(fakegithub.Author, "/recheck")
	w.answer(pull, "closed")
}

func TestChangedBaseVoidsTheEarlierPlans(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", prod(grown))
	run := planProd(pull, grown)
	w.expect(pull, "success")
	w.pass(time.Hour)
	pull.Repo.Commit("release", files{"NOTES.md": "1.0"})
	pull.SetBase("release")
	w.expect(pull, "in_progress", "The base branch changed")
	run.RerunFailed()
	run.Complete("success")
	w.pass(5 * time.Minute)
	w.expect(pull, "timed_out", "The base branch changed")
	planProd(pull, grown)
	w.expect(pull, "success")
}

func TestPullRequestTargetCountsOnlyWhenListed(t *testing.T) {
	for settings, state := range map[string]string{"": "in_progress", listed: "success"} {
		w := newWorld(t)
		pull := w.open(settings, prod(grown))
		run := pull.StartRun(fakegithub.RunOptions{Event: "pull_request_target"})
		run.Upload("tfplan-envs-prod", planOf(original, grown))
		run.Complete("success")
		w.expect(pull, state)
	}
}

func TestMergeGroupHonoursWhatItsPullsAccepted(t *testing.T) {
	for name, fault := range map[string]*fakegithub.Fault{
		"from the queue":   nil,
		"from the commits": {Op: "graphql/repository", Status: 404, Times: fakegithub.Always},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			if fault != nil {
				w.Inject(*fault)
			}
			first := w.planned(replaced)
			first.Comment(fakegithub.Maintainer, "/accept "+w.findingID(first)+" the bucket is empty")
			w.expect(first, "success")
			second := first.Repo.OpenPull(fakegithub.PullOptions{Files: files{"envs/prod/notes.tf": "locals {}\n"}})

			ahead, behind := first.Enqueue(), second.Enqueue()
			w.expect(behind, "in_progress", "merge_group")
			planProd(ahead, replaced)
			planProd(behind, replaced)
			w.expect(ahead, "success", "the bucket is empty")
			w.expect(behind, "success", "the bucket is empty").Rerun(fakegithub.Maintainer)
			w.expect(behind, "success", "read again")

			run := behind.StartRun(fakegithub.RunOptions{})
			run.Upload("tfplan-envs-prod", planOf(grown, replaced))
			run.Complete("success")
			w.count("buttons", len(w.expect(behind, "failure", "google_storage_bucket.media").Actions), 0)
		})
	}
}

func TestMergeGroupIgnoresWhatAPullBehindItAccepted(t *testing.T) {
	w := newWorld(t)
	later := w.planned(replaced)
	later.Comment(fakegithub.Maintainer, "/accept "+w.findingID(later)+" the bucket is empty")
	ahead := later.Repo.OpenPull(fakegithub.PullOptions{Files: files{"envs/prod/notes.tf": "locals {}\n"}}).Enqueue()
	later.Enqueue()
	planProd(ahead, replaced)
	w.expect(ahead, "failure", "data-loss")
}

func TestMergeGroupConcludesWithoutAPlan(t *testing.T) {
	w := newWorld(t)
	repo := w.repo("")
	docs := repo.OpenPull(fakegithub.PullOptions{Files: files{"README.md": "x"}}).Enqueue()
	terraform := repo.OpenPull(fakegithub.PullOptions{Files: prod(grown)}).Enqueue()
	w.expect(docs, "success")
	w.pass(5 * time.Minute)
	w.expect(terraform, "timed_out", "merge_group")
}

func TestEnterpriseServer(t *testing.T) {
	w := newWorldWith(t, fakegithub.Options{Enterprise: true})
	pull := w.planned(renamed)
	w.expect(pull, "failure").Click(fakegithub.Maintainer, "apply-fixes")
	w.settle()
	if !strings.Contains(pull.Files()["envs/prod/main.tf"], "moved {") {
		t.Error("no fix was committed")
	}
}

func TestBaseThatChangedUnseenVoidsTheEarlierPlans(t *testing.T) {
	w := newWorld(t)
	pull := w.planned(grown)
	w.nanos.Add(int64(time.Minute))
	pull.Repo.Commit("release", files{"NOTES.md": "1.0"})
	pull.SetBase("release")
	w.expect(pull, "in_progress", "The base branch changed")
	planProd(pull, grown)
	w.expect(pull, "success")
}

func TestPushThatGitHubShowsLateGetsItsCheck(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", files{"README.md": "x"})
	w.settle()
	w.enqueue(bot.Job{
		Version: bot.JobVersion, Kind: bot.Review, Installation: w.App().InstallationID,
		Owner: "example", Repository: "shop", Pull: pull.Number, Before: pull.Head(),
	}, 0)
	w.settle()
	pull.Push(files{"README.md": "y"})
	w.TakeEvents()
	w.pass(time.Minute)
	w.expect(pull, "success")
}

func TestMergeGroupHonoursAPullThatMergedWhileItWaited(t *testing.T) {
	for merged, want := range map[time.Duration]string{time.Minute: "success", -time.Minute: "failure"} {
		w := newWorld(t)
		first := w.planned(replaced)
		first.Comment(fakegithub.Maintainer, "/accept "+w.findingID(first)+" the bucket is empty")
		second := first.Repo.OpenPull(fakegithub.PullOptions{Files: files{"envs/prod/notes.tf": "locals {}\n"}})
		ahead, behind := first.Enqueue(), second.Enqueue()
		planProd(ahead, replaced)
		w.settle()
		w.nanos.Add(int64(merged))
		first.Merge()
		ahead.Dequeue()
		planProd(behind, replaced)
		w.expect(behind, want)
	}
}

func TestMergeGroupMayBePlannedOnPush(t *testing.T) {
	w := newWorld(t)
	group := w.open("", prod(grown)).Enqueue()
	w.settle()
	run := group.StartRun(fakegithub.RunOptions{Event: "push"})
	run.Upload("tfplan-envs-prod", planOf(original, grown))
	run.Complete("success")
	w.expect(group, "success")
}

func TestMergeGroupWhoseReviewFailedCanBeRerun(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", files{"README.md": "x"})
	w.settle()
	w.without("git/get-tree")
	group := pull.Enqueue()
	check := w.expect(group, "failure", "gave up")
	w.ClearFaults()
	check.Rerun(fakegithub.Maintainer)
	w.expect(group, "success")
}

func TestMergeGroupAnswersForThePullsAheadOfIt(t *testing.T) {
	for name, world := range map[string]func(*testing.T) *world{
		"by comparing": func(t *testing.T) *world { return newWorld(t) },
		"by the tip":   func(t *testing.T) *world { return sparseWorld(t, "base_ref") },
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			first := w.open("", prod(replaced))
			ahead := first.Enqueue()
			docs := first.Repo.OpenPull(fakegithub.PullOptions{Files: files{"README.md": "x"}}).Enqueue()
			planProd(ahead, replaced)
			w.expect(ahead, "failure", "data-loss")
			w.expect(docs, "in_progress", "`envs/prod`")
			docs.StartRun(fakegithub.RunOptions{}).Complete("success")
			w.expect(docs, "failure", "No plan covers `envs/prod`")

			first.Merge()
			docs.Check().Rerun(fakegithub.Maintainer)
			w.expect(docs, "success", "Nothing changed that calls for")
		})
	}
}

func TestMergeGroupDoesNotAnswerForWhatOthersMerged(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", files{"README.md": "x"})
	group := pull.Enqueue()
	pull.Repo.Commit("main", prod(grown))
	w.expect(group, "success")
}
