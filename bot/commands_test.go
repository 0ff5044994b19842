package bot_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/internal/fakegithub"
)

func TestRecheckAndRerunReadThePlansAgainOnce(t *testing.T) {
	for name, ask := range map[string]func(*fakegithub.Pull){
		"author":     func(p *fakegithub.Pull) { p.Comment(fakegithub.Author, "/recheck") },
		"writer":     func(p *fakegithub.Pull) { p.Comment(fakegithub.Maintainer, "/recheck please") },
		"re-run":     func(p *fakegithub.Pull) { p.Check().Rerun(fakegithub.Maintainer) },
		"re-run all": func(p *fakegithub.Pull) { p.Check().RerunSuite(fakegithub.Maintainer) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			pull := w.planned(grown)
			pull.Repo.SetRole(fakegithub.Author, "read")
			w.settle()
			ask(pull)
			events := w.TakeEvents()
			w.deliver(events...)
			w.expect(pull, "success", "stored plans were read again", "2026-03-01 11:45 UTC")
			w.count("downloads", w.Count("blob/artifact"), 2)
			w.deliver(events...)
			pull.StartRun(lint)
			w.settle()
			w.count("check runs", len(pull.CheckRuns()), 2)
			for _, comment := range pull.Comments() {
				w.count("reactions", len(comment.Reactions), 1)
			}
		})
	}
}

func TestRecheckDuringAWaitLeavesOneRunOpen(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", prod(grown))
	w.settle()
	w.Inject(fakegithub.Fault{Op: "reactions/create-for-issue-comment", Status: 500, Times: fakegithub.Always})
	pull.Comment(fakegithub.Author, "/recheck")
	w.expect(pull, "in_progress", "no stored plan")
	if runs := pull.CheckRuns(); len(runs) != 2 || !runs[0].Completed() {
		t.Errorf("check runs: %+v", runs)
	}
}

func TestRecheckAfterThePlansExpired(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", prod(grown))
	run := planProd(pull, grown)
	w.settle()
	run.Expire()
	pull.Comment(fakegithub.Author, "/recheck")
	w.expect(pull, "failure", "has expired")
}

func TestAcceptanceSurvivesARebaseAndLapsesWithItsFinding(t *testing.T) {
	w := newWorld(t)
	pull := w.planned(replaced)
	pull.Comment(fakegithub.Maintainer, "/accept "+w.findingID(pull)+" the bucket is empty")
	events := w.TakeEvents()
	w.deliver(slices.Concat(events, events)...)
	w.answer(pull, "accepted by `maintainer`", "`data-loss`", "`envs/prod`", "`google_storage_bucket.logs`")
	w.expect(pull, "success", "`maintainer`", "the bucket is empty")
	w.count("comments", len(pull.AppComments()), 2)

	pull.Repo.Commit("main", files{"README.md": "x"})
	pull.Rebase()
	w.restart()
	planProd(pull, replaced)
	w.expect(pull, "success", "the bucket is empty")

	gone := buckets{"media": "shop-media"}
	pull.Push(prod(gone))
	run := pull.StartRun(fakegithub.RunOptions{})
	run.Upload("tfplan-envs-prod", planOf(grown, gone))
	run.Complete("success")
	w.expect(pull, "failure", "data-loss")
}

func TestCommandsThatAreRefusedGetOneShortAnswer(t *testing.T) {
	w := newWorld(t)
	pull := w.planned(replaced)
	id := w.findingID(pull)
	pull.Repo.SetRole("ghost", "unknown")
	for i, c := range []struct{ user, comment, answer string }{
		{fakegithub.Reader, "/recheck", "Only the author"},
		{fakegithub.Reader, "/accept " + id + " fine", "write access"},
		{"ghost", "/accept " + id + " fine", "write access"},
		{fakegithub.Maintainer, "/accept", "ID of 16 characters"},
		{fakegithub.Maintainer, "/accept " + id, "a reason is required"},
		{fakegithub.Maintainer, "/accept 0123456789abcdef fine", "no finding `0123456789abcdef`"},
		{fakegithub.Maintainer, "/acept " + id + " fine", "no such command"},
	} {
		pull.Comment(c.user, c.comment)
		events := w.TakeEvents()
		w.deliver(slices.Concat(events, events)...)
		w.answer(pull, c.answer)
		w.count("comments", len(pull.AppComments()), i+2)
	}
	w.expect(pull, "failure")
	w.count("check runs", len(pull.CheckRuns()), 1)
}

func TestEditedCommentAcceptsNothing(t *testing.T) {
	w := newWorld(t)
	pull := w.planned(replaced)
	accept := "/accept " + w.findingID(pull) + " fine"

	chat := pull.Comment(fakegithub.Maintainer, "Looking.")
	w.pass(time.Minute)
	pull.EditComment(chat, fakegithub.Author, accept)
	w.expect(pull, "failure")

	regretted := pull.Comment(fakegithub.Maintainer, accept)
	w.nanos.Add(int64(time.Minute))
	pull.EditComment(regretted, fakegithub.Maintainer, "No, wait.")
	w.answer(pull, "An edited comment accepts nothing")

	pull.EditComment(pull.Comment(fakegithub.Maintainer, accept), fakegithub.Maintainer, "Not in the same second either.")
	w.answer(pull, "An edited comment accepts nothing")

	pull.Comment(fakegithub.Maintainer, accept)
	record := w.answer(pull, "was accepted")
	w.pass(time.Minute)
	pull.EditComment(record.ID, fakegithub.Author, record.Body+"Approved by the board.")
	w.expect(pull, "failure")

	pull.Comment(fakegithub.Reader, record.Body)
	pull.Comment(fakegithub.Author, "/recheck")
	w.expect(pull, "failure")
}

func TestDeletingTheReplyTakesAnAcceptanceBack(t *testing.T) {
	w := newWorld(t)
	pull := w.planned(replaced)
	pull.Comment(fakegithub.Maintainer, "/accept "+w.findingID(pull)+" fine")
	w.expect(pull, "success")
	pull.DeleteComment(w.answer(pull).ID, fakegithub.Maintainer)
	w.expect(pull, "failure")
}

func TestApplyFixesMakesOneCommit(t *testing.T) {
	w := newWorld(t)
	pull := w.open("", both(renamed))
	run := pull.StartRun(fakegithub.RunOptions{})
	run.Upload("tfplan-envs-prod", planOf(original, renamed))
	run.Upload("tfplan-envs-dev", planOf(original, renamed))
	run.Complete("success")
	check := w.expect(pull, "failure")
	w.Inject(fakegithub.Fault{Op: "graphql/createCommitOnBranch", Status: 502, Landed: true})
	check.Click(fakegithub.Maintainer, "apply-fixes")
	check.Click(fakegithub.Maintainer, "apply-fixes")
	w.expect(pull, "in_progress")
	w.count("commits", w.Count("graphql/createCommitOnBranch"), 1)
	w.count("comments", len(pull.AppComments()), 1)
	for _, name := range []string{"envs/prod/main.tf", "envs/dev/main.tf"} {
		w.count("moved blocks in "+name, strings.Count(pull.Files()[name], "moved {"), 1)
	}
}

func TestApplyFixesSaysWhyItDidNot(t *testing.T) {
	for name, c := range map[string]struct {
		user    string
		prepare func(*world, *fakegithub.Pull)
		answer  []string
	}{
		"reader":   {fakegithub.Reader, func(*world, *fakegithub.Pull) {}, []string{"write access"}},
		"old head": {fakegithub.Maintainer, func(_ *world, p *fakegithub.Pull) { p.Push(files{"README.md": "x"}) }, []string{"has moved"}},
		"push meanwhile": {fakegithub.Maintainer, func(w *world, p *fakegithub.Pull) {
			w.Before("graphql/createCommitOnBranch", func() { p.Push(files{"README.md": "x"}) })
		}, []string{"has moved"}},
		"a plan is gone": {fakegithub.Maintainer, func(_ *world, p *fakegithub.Pull) {
			run := p.StartRun(fakegithub.RunOptions{Workflow: ".github/workflows/eu.yml"})
			run.Upload("tfplan-eu", planOf(original, renamed)).Expire()
			run.Complete("success")
		}, []string{"must suit every plan"}},
		"read-only App": {fakegithub.Maintainer, func(w *world, _ *fakegithub.Pull) {
			w.SetAppPermission("contents", "read")
			w.restart()
		}, []string{"contents: write", "+moved {"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			pull := w.planned(renamed)
			check := w.expect(pull, "failure")
			c.prepare(w, pull)
			check.Click(c.user, "apply-fixes")
			w.answer(pull, c.answer...)
			w.count("moved blocks", strings.Count(pull.Files()["envs/prod/main.tf"], "moved {"), 0)
		})
	}
}

// applyFixes clicks the button, and returns the files that the commit changed.
func (w *world) applyFixes(pull *fakegithub.Pull, want ...string) files {
	w.t.Helper()
	before := pull.Files()
	w.expect(pull, "failure").Click(fakegithub.Maintainer, "apply-fixes")
	w.settle()
	changed := fakegithub.Changes(before, pull.Files())
	if names := slices.Sorted(maps.Keys(changed)); !slices.Equal(names, want) {
		w.t.Fatalf("the commit changed %v, want %v", names, want)
	}
	return changed
}

func TestApplyFixesTouchesOnlyTerraformFiles(t *testing.T) {
	w := newWorld(t)
	w.useRule(func(run *rule.Run) []finding.Finding {
		var findings []finding.Finding
		for _, name := range []string{"README.md", "image.pkr.hcl", ".github/workflows/a.tf", "envs/prod/link.tf", "envs/prod/main.tf"} {
			findings = append(findings, finding.Finding{Subject: name, Mend: w.mending(run, finding.Edit{File: name, Text: "# a\n"})})
		}
		return findings
	})
	change := prod(grown)
	change["shared/link.tf"], change["envs/prod/link.tf"] = "locals {}\n", fakegithub.Symlink("../../shared/link.tf")
	pull := w.open("", change)
	planProd(pull, grown)
	w.applyFixes(pull, "envs/prod/main.tf")
}

func TestEverythingElseWorksWithoutContentsWrite(t *testing.T) {
	w := newWorld(t)
	w.SetAppPermission("contents", "read")
	pull := w.planned(renamed)
	w.answer(pull, "+moved {")
	pull.Push(prod(grown))
	planProd(pull, grown)
	w.expect(pull, "success")
	w.contains(pull.ReviewComments()[0].Body, "Outdated")
	if !pull.ReviewComments()[0].Minimized {
		t.Error("the outdated comment is not folded away")
	}
	pull.Push(prod(renamed))
	planProd(pull, renamed)
	if w.expect(pull, "failure"); pull.ReviewComments()[0].Minimized {
		t.Error("the comment of a finding that is back stays folded away")
	}
}
