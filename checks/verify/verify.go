// Package verify is the judge of fixes, and the only way for one to reach a report.
//
// A rule proposes edits and says what they are to change. The judge makes them, and asks of every plan that they bear on
// whether Terraform would take the result and change just that. What it cannot tell is a no.
// Its errors finish the sentence "No fix is offered:".
//
// It is part of the steadyplan program and is no public API.
package verify

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
)

// aloneBudget bounds the resource changes that are gone through to judge proposals one at a time.
const aloneBudget = 400_000

var (
	// ErrEffort is the answer once a review has had its share of single trials.
	ErrEffort = errors.New("the review is past its limit on the work of trying fixes")
	errClash  = errors.New("it cannot be applied together with another fix. Apply that one and plan again")
	errLines  = errors.New("another fix changes the same lines. Apply that one and plan again")
)

// judge holds the verdicts of one review.
type judge struct {
	review *rule.Review
	passed map[*finding.Fix]*verdict
	// byEdits finds a fix that another plan has proposed too.
	byEdits map[string]*finding.Fix
	current map[*plan.Change]bool
	spent   int
}

// verdict is what a fix has been shown to do.
type verdict struct {
	expects []*Expect
	// batch is the same for fixes that have been shown to hold together.
	batch *int
}

func judgeOf(review *rule.Review) *judge {
	return rule.Overall(review, func(review *rule.Review) *judge {
		return &judge{review: review, passed: map[*finding.Fix]*verdict{}, byEdits: map[string]*finding.Fix{}, current: map[*plan.Change]bool{}}
	})
}

// Fix judges one proposal.
func Fix(review *rule.Review, proposal *Proposal) (*finding.Fix, error) {
	j := judgeOf(review)
	if fix := j.byEdits[keyOf(proposal)]; fix != nil {
		// The other plans have been asked already.
		verdict := j.passed[fix]
		if err := j.try([]*Proposal{proposal}, proposal.Run); err != nil {
			return nil, err
		}
		verdict.expects = append(verdict.expects, &proposal.Expect)
		return fix, nil
	}
	if err := j.try([]*Proposal{proposal}, nil); err != nil {
		return nil, err
	}
	return j.pass(proposal, new(int)), nil
}

// Try says whether a proposal would pass in its own plan, for a rule that has several to choose from.
func Try(review *rule.Review, proposal *Proposal) error {
	j := judgeOf(review)
	if j.spent += len(proposal.Run.Plan.Changes); j.spent > aloneBudget {
		return ErrEffort
	}
	return j.try([]*Proposal{proposal}, proposal.Run)
}

// Fixes judges proposals that do not depend on one another. For each it returns a fix or an error.
// Where they are too many to judge singly, it judges them at once, and halves the set only on failure.
func Fixes(review *rule.Review, proposals []*Proposal) ([]*finding.Fix, []error) {
	j, cost := judgeOf(review), 0
	for _, proposal := range proposals {
		for _, run := range j.readers(proposal.Edits) {
			cost += len(run.Plan.Changes)
		}
	}
	fixes, errs := make([]*finding.Fix, len(proposals)), make([]error, len(proposals))
	singly := cost <= aloneBudget/10
	var decide func(from, to int)
	decide = func(from, to int) {
		switch some := proposals[from:to]; {
		case len(some) == 0:
		case len(some) == 1:
			fixes[from], errs[from] = Fix(review, some[0])
		case !singly && j.try(some, nil) == nil:
			batch := new(int)
			for i, proposal := range some {
				fixes[from+i] = j.pass(proposal, batch)
			}
		case !singly && j.overspends(cost/len(proposals)):
			for i := range some {
				errs[from+i] = ErrEffort
			}
		default:
			decide(from, (from+to)/2)
			decide((from+to)/2, to)
		}
	}
	decide(0, len(proposals))
	return fixes, errs
}

func (j *judge) overspends(cost int) bool {
	j.spent += cost
	return j.spent > aloneBudget
}

func (j *judge) pass(proposal *Proposal, batch *int) *finding.Fix {
	fix := &finding.Fix{Title: proposal.Title, Edits: proposal.Edits}
	j.passed[fix] = &verdict{expects: []*Expect{&proposal.Expect}, batch: batch}
	if key := keyOf(proposal); key != "" {
		j.byEdits[key] = fix
	}
	return fix
}

// keyOf is equal for the same edits. It is empty for a proposal whose verdict rests on what it expects of other plans.
func keyOf(proposal *Proposal) string {
	if proposal.Run == nil || len(proposal.Saves)+len(proposal.Readdressed)+len(proposal.Forget) > 0 {
		return ""
	}
	var key strings.Builder
	for _, e := range proposal.Edits {
		key.WriteString(e.File + "\x00" + strconv.Itoa(e.Start) + "\x00" + strconv.Itoa(e.End) + "\x00" + e.Text + "\x00")
	}
	return key.String()
}

// Passed reports whether the fix is one that the judge gave.
func Passed(review *rule.Review, fix *finding.Fix) bool { return judgeOf(review).passed[fix] != nil }

// proposalsOf turns fixes back into what was judged.
func (j *judge) proposalsOf(fixes ...*finding.Fix) []*Proposal {
	var proposals []*Proposal
	for _, fix := range fixes {
		for _, expect := range j.passed[fix].expects {
			proposals = append(proposals, &Proposal{Title: fix.Title, Edits: fix.Edits, Expect: *expect})
		}
	}
	return proposals
}

// Join makes one fix of several that have passed, and of further proposals that build on them.
func Join(review *rule.Review, title string, fixes []*finding.Fix, further ...*Proposal) (*finding.Fix, error) {
	j := judgeOf(review)
	proposals := append(j.proposalsOf(fixes...), further...)
	edits, err := editsOf(proposals)
	if err != nil {
		return nil, err
	}
	joined := &verdict{batch: j.batchOf(fixes)}
	if joined.batch == nil || len(further) > 0 {
		if err := j.try(proposals, nil); err != nil {
			return nil, err
		}
		joined.batch = new(int)
	}
	for _, proposal := range proposals {
		joined.expects = append(joined.expects, &proposal.Expect)
	}
	fix := &finding.Fix{Title: title, Edits: edits}
	j.passed[fix] = joined
	return fix, nil
}

// batchOf returns the batch that all the fixes belong to, or nil.
func (j *judge) batchOf(fixes []*finding.Fix) *int {
	if len(fixes) == 0 || slices.ContainsFunc(fixes, func(fix *finding.Fix) bool { return j.passed[fix].batch != j.passed[fixes[0]].batch }) {
		return nil
	}
	return j.passed[fixes[0]].batch
}

// Together returns the fixes that must be given up so that the rest can all be applied, with the reasons.
// An earlier fix wins over a later one.
func Together(review *rule.Review, fixes []*finding.Fix) map[*finding.Fix]error {
	j, refused := judgeOf(review), map[*finding.Fix]error{}
	for _, group := range j.bySharedPlans(fixes) {
		var kept []*finding.Fix
		var admit func(some []*finding.Fix)
		admit = func(some []*finding.Fix) {
			all := slices.Concat(kept, some)
			var err error
			if j.batchOf(all) == nil {
				err = j.try(j.proposalsOf(all...), nil)
			}
			switch {
			case err == nil:
				kept = all
			case len(some) > 1 && !j.overspends(len(all)):
				admit(some[:len(some)/2])
				admit(some[len(some)/2:])
			default:
				for _, fix := range some {
					if refused[fix] = errClash; errors.Is(err, errLines) {
						refused[fix] = err
					}
				}
			}
		}
		admit(group)
	}
	return refused
}

// bySharedPlans groups the fixes so that no plan is borne on by two groups.
func (j *judge) bySharedPlans(fixes []*finding.Fix) [][]*finding.Fix {
	return rule.Connected(fixes, func(fix *finding.Fix) []*rule.Run { return j.readers(fix.Edits) })
}
