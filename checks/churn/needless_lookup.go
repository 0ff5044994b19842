package churn

import (
	"cmp"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// lookups finds the values that are unknown only because a data source waits for the apply.
// A plan does not hold what such a data source read before, so the base has to show that it is asked the same.
type lookups struct {
	in       *rule.Run
	trace    *trace
	compared map[[2]source.TermID]*comparison
	answers  *answers
}

// comparison is how a value of the head relates to that of the base.
type comparison struct {
	differs bool
	// unsure is set where the base cannot be read.
	unsure bool
	// reads are the deferred data sources on the way, outermost first.
	reads []read
}

// read is an attribute of a deferred data source, or "" for all of them.
type read struct {
	*plan.Change
	attribute string
}

func newLookups(in *rule.Run) *lookups {
	return &lookups{in: in, trace: rule.Shared(in, traceReplacements), compared: map[[2]source.TermID]*comparison{}, answers: newAnswers(in)}
}

func (l *lookups) explain(change *plan.Change, path string) *needless {
	if !l.answers.anyDeferred {
		return nil
	}
	c := l.compareAt(l.in.Base, change, path)
	waiting := slices.IndexFunc(c.reads, func(r read) bool {
		return r.Reason != tfjson.ActionReasonReadBecauseConfigUnknown && l.isAskedInFull(r.Change)
	})
	if c.differs || waiting < 0 || c.unsure && source.Compare(source.FromPlan(change.Before.At(path)), source.FromPlan(change.After.At(path))) == source.Different {
		return nil
	}
	why := &needless{path: path, lookup: c.reads[waiting].Change}
	for _, r := range c.reads {
		answer := l.answers.to(r)
		if answer.changes {
			return nil
		}
		if why.doubt == nil {
			why.doubt = answer.doubt
		}
	}
	if why.doubt == nil && c.unsure {
		why.doubt = finding.Textf("Without the source from before the change, it is not certain that the same was looked up then.")
	}
	if why.doubt == nil {
		if written := l.compareAt(rule.Shared(l.in, openWrittenBase).Root, change, path); written.differs || written.unsure {
			why.doubt = finding.Textf("It depends on a variable that is set outside the repository, which may have had another value before.")
		}
	}
	return why
}

// isAskedInFull stands in for the reason of a read, which Terraform gives only from 1.2.
func (l *lookups) isAskedInFull(lookup *plan.Change) bool {
	return lookup.Reason != tfjson.ActionReasonNone || l.trace.deferralOf(lookup).dependsOn
}

func (l *lookups) compareAt(base *source.Root, change *plan.Change, path string) *comparison {
	if l.in.Head.Block(change.Address) == nil {
		return l.withoutSource(change, path)
	}
	were := base.TermsAt(change.StateAddress(), path)
	return l.compareAll(l.in.Head.TermsAt(change.Address, path), were, base.Block(change.StateAddress()) != nil)
}

// withoutSource goes by the references in the plan's configuration.
func (l *lookups) withoutSource(change *plan.Change, path string) *comparison {
	c := &comparison{unsure: true}
	for _, from := range l.in.Matches.Sources(change, path) {
		c.differs = c.differs || from.Reason != tfjson.ActionReasonReadBecauseDependencyPending
		c.reads = append(c.reads, read{Change: from})
	}
	return c
}

func (l *lookups) compareAll(are, were []source.Term, hasBase bool) *comparison {
	all := &comparison{unsure: !hasBase, differs: hasBase && len(are) != len(were)}
	seen := map[read]bool{}
	for i := 0; i < len(are) && !all.differs; i++ {
		var was source.Term
		if hasBase {
			was = were[i]
		}
		c := l.compare(are[i], was)
		all.differs, all.unsure = c.differs, all.unsure || c.unsure
		for _, r := range c.reads {
			if !seen[r] {
				seen[r], all.reads = true, append(all.reads, r)
			}
		}
	}
	return all
}

// compare takes the zero Term for a base that is not here.
func (l *lookups) compare(is, was source.Term) *comparison {
	key := [2]source.TermID{is.ID()}
	if was.Scope != nil {
		key[1] = was.ID()
	}
	if l.compared[key] == nil {
		l.compared[key] = &comparison{differs: true} // The answer for a term that is made from itself.
		l.compared[key] = l.compareOnce(is, was)
	}
	return l.compared[key]
}

func (l *lookups) compareOnce(is, was source.Term) *comparison {
	hasBase := was.Scope != nil
	if value := is.Value(); value.IsWhollyKnown() {
		if !hasBase {
			return &comparison{unsure: true}
		}
		likeness := source.Compare(was.Value(), value)
		return &comparison{differs: likeness == source.Different, unsure: likeness != source.Equal}
	}
	is = is.Defined()
	shape, parts := is.Parts()
	oldShape, oldParts := shape, []source.Term(nil)
	if hasBase {
		oldShape, oldParts = was.Defined().Parts()
	}
	if shape == "" || shape != oldShape {
		return &comparison{differs: true}
	}
	c := l.compareAll(parts, oldParts, hasBase)
	instances, attribute := is.Reads()
	var own []read
	for _, address := range instances {
		if change := l.in.ChangeAt(addrs.PathOf(address)); change != nil {
			own = append(own, read{change, attribute})
		}
	}
	c.reads = append(own, c.reads...)
	return c
}

func (t *trace) describeDeferral(f *finding.Finding, lookup *plan.Change, attribute finding.Code) {
	d := t.deferralOf(lookup)
	f.Detail = finding.Textf("%s is unknown because %s is not read until the apply. %s.", attribute, code(lookup.Address), d.why)
	f.Advice = finding.Textf("Take the value from the resource or from a variable, and not from a data source that waits for it.")
	if d.dependsOn {
		f.Advice = finding.Textf("Drop or narrow the %s%s, or read the data where nothing holds it back and pass it in.", finding.Code("depends_on"), lineOf(d.where))
	}
	if where := cmp.Or(d.where, t.in.Locate(lookup.Address)); where.File != "" {
		f.Causes = []finding.Location{where}
	}
}
