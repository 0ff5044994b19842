package bot_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"steadyplan/checks/config"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/internal/fakegithub"
)

const secondPerson = "accept: {by_author: false}\n"

// errorsIn makes the bot find one error for each bucket that a plan creates, and returns a plan that creates these.
func (w *world) errorsIn() func(labels ...string) buckets {
	w.useRule(func(in *rule.Run) (found []finding.Finding) {
		for _, change := range in.Plan.Changes {
			if address := change.Address.String(); change.Creates() {
				found = append(found, finding.Finding{Addresses: []string{address}, Summary: finding.Textf("%s is new.", address)})
			}
		}
		return found
	})
	return func(labels ...string) buckets {
		after := buckets{"logs": "shop-logs"}
		for _, label := range labels {
			after[label] = "shop-" + label
		}
		return after
	}
}

func (w *world) findingIDs(pull *fakegithub.Pull) []string {
	w.t.Helper()
	return slices.Compact(slices.Sorted(slices.Values(shownID.FindAllString(w.expect(pull, "failure").Summary, -1))))
}

func TestAcceptTakesSeveralFindingsOrNone(t *testing.T) {
	w := newWorld(t)
	with := w.errorsIn()
	pull := w.planned(with("a", "b", "c"))
	ids := w.findingIDs(pull)
	w.count("findings", len(ids), 3)

	pull.Comment(fakegithub.Maintainer, "/accept "+ids[0]+" 0123456789abcdef fine")
	w.answer(pull, "Nothing was accepted", "no finding `0123456789abcdef`")
	w.expect(pull, "failure", "3 errors")

	pull.Comment(fakegithub.Maintainer, fmt.Sprintf("/accept %s, %s both are wanted", ids[0], ids[1]))
	record := w.answer(pull, "2 findings were accepted by `maintainer`: both are wanted", ids[0], ids[1])
	w.expect(pull, "failure", "1 error", "2 accepted findings")
	pull.Comment(fakegithub.Maintainer, "/accept all the last one too")
	w.answer(pull, "Finding `"+ids[2]+"` was accepted")
	w.expect(pull, "success")

	pull.DeleteComment(record.ID, fakegithub.Maintainer)
	w.expect(pull, "failure", "2 errors", "1 accepted finding")
}

func TestAcceptAllHoldsForNoLaterError(t *testing.T) {
	w := newWorld(t)
	with := w.errorsIn()
	pull := w.planned(with("a", "b"))
	w.settle()
	pull.Comment(fakegithub.Maintainer, "/accept all wanted")
	w.expect(pull, "success", "2 accepted findings")
	group := pull.Enqueue()
	planProd(group, with("a", "b"))
	w.expect(group, "success", "2 accepted findings")

	pull.Push(prod(with("a", "b", "c")))
	planProd(pull, with("a", "b", "c"))
	w.expect(pull, "failure", "1 error", "2 accepted findings")
}

func TestAcceptAllRefusesErrorsThatItsWriterHadNotSeen(t *testing.T) {
	for _, push := range []bool{false, true} {
		for _, reviewedFirst := range []bool{false, true} {
			t.Run(fmt.Sprintf("push %t, reviewed first %t", push, reviewedFirst), func(t *testing.T) {
				w := newWorld(t)
				with := w.errorsIn()
				pull := w.planned(with("a"))
				w.settle()
				pull.Comment(fakegithub.Maintainer, "/accept all wanted")
				slow := w.TakeEvents()
				if push {
					pull.Push(prod(with("a", "b")))
				}
				if planProd(pull, with("a", "b")); reviewedFirst {
					w.settle()
				}
				w.deliver(slow...)
				w.answer(pull, "Nothing was accepted", "Read it again")
				w.expect(pull, "failure", "2 errors")
				pull.Comment(fakegithub.Maintainer, "/accept all wanted")
				w.expect(pull, "success")
			})
		}
	}
}

func TestAcceptAllLeavesWarningsAndSaysWhenNothingIsLeft(t *testing.T) {
	w := newWorld(t)
	pull := w.open("rules: {data-loss: warning}\n", prod(replaced))
	planProd(pull, replaced)
	w.settle()
	pull.Comment(fakegithub.Maintainer, "/accept all fine")
	w.answer(pull, "no error left to accept")
	w.expect(pull, "success", "1 warning")
}

func TestAcceptAllOfMoreThanACommentHolds(t *testing.T) {
	w := newWorld(t)
	labels := make([]string, 450)
	for i := range labels {
		labels[i] = fmt.Sprint(strings.Repeat("long", 20), i)
	}
	pull := w.planned(w.errorsIn()(labels...))
	w.settle()
	pull.Comment(fakegithub.Maintainer, "/accept all "+strings.Repeat("<", 300))
	w.answer(pull, "400 findings were accepted", "Repeat the command for the other 50")
	w.expect(pull, "failure", "50 errors")
	pull.Comment(fakegithub.Maintainer, "/accept all wanted")
	w.expect(pull, "success", "450 accepted findings")
}

func TestConfigMayAskForASecondPerson(t *testing.T) {
	w := newWorld(t)
	pull := w.open(secondPerson, prod(replaced))
	pull.Repo.SetRole(fakegithub.Author, "admin")
	planProd(pull, replaced)
	for _, what := range []string{w.findingID(pull), "all"} {
		pull.Comment(fakegithub.Author, "/accept "+what+" mine")
		w.answer(pull, "other than the author")
		w.expect(pull, "failure")
	}
	pull.Comment(fakegithub.Maintainer, "/accept all the bucket is empty")
	w.expect(pull, "success")
}

func TestAuthorsAcceptanceLapsesWhenTheConfigAsksForASecondPerson(t *testing.T) {
	w := newWorld(t)
	pull := w.planned(replaced)
	pull.Repo.SetRole(fakegithub.Author, "write")
	pull.Comment(fakegithub.Author, "/accept "+w.findingID(pull)+" mine")
	w.expect(pull, "success")
	pull.Repo.Commit("main", files{config.Path: secondPerson})
	group := pull.Enqueue()
	planProd(group, replaced)
	w.expect(group, "failure", "data-loss")
	pull.Comment(fakegithub.Author, "/recheck")
	w.expect(pull, "failure", "data-loss")
}
