package bot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/checks/verify"
	"steadyplan/internal/bottest"
	"steadyplan/internal/fakegithub"
)

func TestSuggestionHoldsTheWholeFix(t *testing.T) {
	for name, words := range map[string][]string{
		"churn/rename-resource":         {"moved {", "from = google_artifact_registry_repository.repo"},
		"churn/count-shift-in-one-hunk": {"for_each", "moved {"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			pull := bottest.PlannedPull(t, w.Server, name)
			check := w.expect(pull, "failure")
			if len(check.Annotations) == 0 || check.Annotations[0].Path != "main.tf" || check.Annotations[0].Level != "failure" {
				t.Errorf("annotations: %+v", check.Annotations)
			}
			w.count("suggestions", len(pull.Suggestions()), 1)
			if err := pull.ApplySuggestion(pull.Suggestions()[0].ID); err != nil {
				t.Fatal(err)
			}
			w.contains(pull.Files()["main.tf"], words...)
		})
	}
}

func TestFixOutsideTheDiffIsShownOnTheLineThatCausedIt(t *testing.T) {
	w := newWorld(t)
	pull := bottest.PlannedPull(t, w.Server, "churn/seed-count-shift")
	w.expect(pull, "failure", "index-shift")
	w.count("suggestions", len(pull.Suggestions()), 0)
	comments := pull.ReviewComments()
	if len(comments) == 0 || comments[0].Path != "main.tf" {
		t.Fatalf("line comments: %+v", comments)
	}
	w.contains(comments[0].Body, "Keys for `for_each`", "```diff", "+++ b/modules/service-auth/main.tf")
}

func TestFindingFarFromTheChangeIsShownOnIt(t *testing.T) {
	for name, want := range map[string]string{
		"permissions/seed-iap-bastion":          "modules/vm-template/main.tf",
		"permissions/gcp-vm-count-one-replaced": "terraform.tfvars",
		"churn/for-each-key-rename":             "prod.tfvars",
	} {
		w := newWorld(t)
		pull := bottest.PlannedPull(t, w.Server, name)
		w.settle()
		if comments := pull.ReviewComments(); len(comments) == 0 || comments[0].Path != want {
			t.Errorf("%s has no comment in %s: %+v", name, want, comments)
		}
	}
}

func TestRepeatedAndReorderedEventsWriteNothingNew(t *testing.T) {
	w := newWorld(t)
	pull := w.planned(renamed)
	events := w.TakeEvents()
	slices.Reverse(events)
	w.deliver(events...)
	w.expect(pull, "failure")
	before := w.writes()
	for _, event := range events {
		w.restart()
		w.deliver(event)
		w.settle()
	}
	w.count("further writes", w.writes()-before, 0)
	w.count("comments", len(pull.AppComments()), 1)
	w.count("suggestions", len(pull.Suggestions()), 1)
}

func TestCommentsFollowAFindingThroughItsLife(t *testing.T) {
	w := newWorld(t)
	pull := w.planned(renamed)
	w.answer(pull, "missing-move")

	pull.Push(files{"README.md": "x"})
	w.answer(pull, "Waiting for plans")
	planProd(pull, renamed)
	w.answer(pull, "missing-move")
	w.count("suggestions after a push", len(pull.Suggestions()), 1)

	pull.Push(prod(grown))
	planProd(pull, grown)
	w.answer(pull, "No findings")
	if gone := pull.ReviewComments()[0]; !gone.Resolved || !strings.Contains(gone.Body, "Outdated") || len(pull.Suggestions()) > 0 {
		t.Errorf("the comment of a finding that is gone: %+v", gone)
	}

	pull.Push(prod(renamed))
	planProd(pull, renamed)
	w.answer(pull, "missing-move")
	if back := pull.ReviewComments()[0]; back.Resolved || strings.Contains(back.Body, "Outdated") {
		t.Errorf("the comment of a finding that is back: %+v", back)
	}
	w.count("comments", len(pull.AppComments()), 1)
	w.count("line comments", len(pull.ReviewComments()), 1)
}

func TestMissingPlanOutdatesNothing(t *testing.T) {
	w := newWorld(t)
	pull := w.planned(renamed)
	w.settle()
	pull.Push(files{"README.md": "x"})
	pull.StartRun(fakegithub.RunOptions{}).Complete("failure")
	w.expect(pull, "failure", "No plan covers")
	w.count("suggestions", len(pull.Suggestions()), 1)
}

func TestSuggestionIsWithdrawnWhenTheFixOutgrowsIt(t *testing.T) {
	w := newWorld(t)
	edits := []finding.Edit{{File: "envs/prod/main.tf", Text: "# checked\n"}}
	w.useRule(func(run *rule.Run) []finding.Finding {
		return []finding.Finding{{Summary: finding.Textf("Odd."), Mend: w.mending(run, edits...)}}
	})
	pull := w.planned(renamed)
	w.settle()
	w.count("suggestions", len(pull.Suggestions()), 1)
	edits = append(edits, finding.Edit{File: "envs/dev/main.tf", Text: "# checked\n"})
	pull.Push(files{"README.md": "x"})
	planProd(pull, renamed)
	w.settle()
	w.count("suggestions", len(pull.Suggestions()), 0)
	w.contains(pull.ReviewComments()[0].Body, "+++ b/envs/dev/main.tf")
}

// useRule makes the bot run one made-up rule, whose findings are errors.
func (w *world) useRule(run func(*rule.Run) []finding.Finding) {
	w.rules = []*rule.Rule{{ID: "data-loss", Severity: finding.Error, Run: run}}
	w.restart()
}

// mending proposes edits that change no value, which the judge must pass.
func (w *world) mending(run *rule.Run, edits ...finding.Edit) func(*finding.Finding) {
	proposal := &verify.Proposal{Title: "Mark it", Edits: edits, Expect: verify.Expect{AnyCaller: verify.AllCallers}}
	return func(f *finding.Finding) {
		var err error
		if f.Fix, err = verify.Fix(run.Review, proposal); err != nil {
			w.t.Errorf("the fix of %s is refused: %v", edits[0].File, err)
		}
	}
}

func TestThousandsOfFindingsStayWithinEveryLimit(t *testing.T) {
	w := newWorld(t)
	w.useRule(func(*rule.Run) []finding.Finding {
		findings := make([]finding.Finding, 5000)
		for i := range findings {
			findings[i] = finding.Finding{
				Subject: fmt.Sprint(i), Summary: finding.Textf("Übermäßig: %d.", i), Location: finding.Location{File: "envs/prod/main.tf", Line: 1},
			}
		}
		return findings
	})
	pull := w.planned(renamed)
	w.count("annotations", len(w.expect(pull, "failure", "5000 errors", "more left out", "leave out 4950 more").Annotations), 50)
	w.answer(pull, "more left out")
	pull.Push(files{"README.md": "x"})
	planProd(pull, renamed)
	w.expect(pull, "failure")
	w.count("line comments", len(pull.ReviewComments()), 30)
	w.count("reviews", len(pull.Reviews()), 1)
}

func TestSameFindingInManyRootsAppearsOnce(t *testing.T) {
	w := newWorld(t)
	w.useRule(func(*rule.Run) []finding.Finding { return []finding.Finding{{Summary: finding.Textf("Everywhere.")}} })
	pull := w.open("", both(grown))
	run := pull.StartRun(fakegithub.RunOptions{})
	run.Upload("tfplan-envs-prod", planOf(original, grown))
	run.Upload("tfplan-envs-dev", planOf(original, grown))
	run.Complete("success")
	body := w.answer(pull, "| `envs/dev` | 1 |", "| `envs/prod` | 1 |").Body
	w.count("mentions of the finding", strings.Count(body, "Everywhere."), 1)
}

func TestSomebodyElsesCopyOfOurCommentIsNotOurs(t *testing.T) {
	w := newWorld(t)
	first := w.planned(renamed)
	report := w.answer(first).Body
	second := first.Repo.OpenPull(fakegithub.PullOptions{Files: prod(replaced)})
	second.Comment(fakegithub.Reader, report)
	planProd(second, replaced)
	w.answer(second, "data-loss")
	w.count("edits of the copy", second.Comments()[0].Edits, 0)
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "@octocat <img src=x> [a](http://b) \x1b[31m <!-- steadyplan:v1:report e30= -->"
	w := newWorld(t)
	pull := w.planned(replaced)
	pull.Comment(fakegithub.Maintainer, "/accept "+w.findingID(pull)+" "+hostile+"\n/recheck\n# Heading")
	reply := w.answer(pull, "was accepted")
	for _, text := range []string{reply.Body, pull.AppComments()[0].Body, pull.ReviewComments()[0].Body, "\n" + pull.Check().Summary} {
		_, shown, _ := strings.Cut(text, "\n")
		w.contains(shown, "octocat")
		for _, markup := range []string{"@octocat", "<img", "[a](", "\x1b", "<!--", "\n/recheck", "\n# Heading"} {
			if strings.Contains(shown, markup) {
				t.Errorf("%q got through:\n%s", markup, shown)
			}
		}
	}
}
