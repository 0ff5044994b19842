package churn

import (
	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
)

// ReplaceCause names the change at the root of a chain of replacements.
var ReplaceCause = &rule.Rule{ID: "replace-cause", Severity: finding.Notice, Run: findReplaceCauses}

func findReplaceCauses(in *rule.Run) []finding.Finding {
	t := rule.Shared(in, traceReplacements)
	var groups [][]*plan.Change
	positions := map[string]int{}
	for _, change := range in.Plan.Changes {
		if !t.isRoot(change) || t.startsNeedlessly(change) {
			continue
		}
		key := change.Address.Block().String() + "\x00" + t.cause(change).String()
		if _, started := positions[key]; !started {
			positions[key], groups = len(groups), append(groups, nil)
		}
		groups[positions[key]] = append(groups[positions[key]], change)
	}
	findings := make([]finding.Finding, len(groups))
	for i, roots := range groups {
		findings[i] = t.report(roots)
	}
	return findings
}

// startsNeedlessly reports whether needless-replace says all there is to say about the chain that a change starts.
func (t *trace) startsNeedlessly(root *plan.Change) bool {
	needless := rule.Shared(t.in, findNeedless)
	if !root.Address.Data {
		return needless[root] != nil
	}
	for queue, seen := []*plan.Change{root}, map[*plan.Change]bool{}; len(queue) > 0; queue = queue[1:] {
		for _, edge := range t.downstream[queue[0]] {
			switch {
			case edge.to.Deletes() && needless[edge.to] == nil:
				return false
			case !edge.to.Deletes() && !seen[edge.to]:
				seen[edge.to], queue = true, append(queue, edge.to)
			}
		}
	}
	return true
}

func (t *trace) report(roots []*plan.Change) finding.Finding {
	root := roots[0]
	f := finding.Finding{Location: t.in.Locate(root.Address)}
	for _, change := range roots {
		f.Addresses = append(f.Addresses, change.Address.String())
	}
	var replaced []string
	replaced, f.Chain = t.consequences(roots)
	count := finding.Textf("%d other %s", len(replaced), finding.Plural(len(replaced), "object", "objects"))
	who := finding.Names(f.Addresses, 2)
	switch {
	case root.Address.Data:
		f.Summary = finding.Textf("%s is not read until the apply, which replaces %s.", who, finding.Names(replaced, 2))
		f.Detail = finding.Textf("%s, so what it returns is unknown, although it may not change.", t.cause(root))
		f.Advice = finding.Textf("Drop or narrow that dependency, or read the data outside the module and pass it in.")
		if where := t.deferralOf(root).where; where.File != "" {
			f.Causes = []finding.Location{where}
		}
	case root.Deletes():
		f.Summary = finding.Textf("Replacing %s also replaces %s.", who, count)
		f.Detail = finding.Sentences(finding.Textf("%s.", t.cause(root)), t.ownValues(root, len(roots)), finding.Textf("That goes on to %s.", finding.Names(replaced, 3)))
		f.Advice = finding.Textf("If the replacements are not meant, this is the one change to undo.")
		f.Causes = argumentOrigins(t.in, root, t.ownPaths(root))
	case t.downstream[root][0].via == "replace_triggered_by":
		f.Summary = finding.Textf("Updating %s replaces %s.", who, count)
		f.Detail = finding.Textf("The update fires a %s, which replaces %s.", finding.Code("replace_triggered_by"), finding.Names(replaced, 3))
		f.Advice = finding.Textf("If the replacements are not meant, undo the update or narrow the trigger.")
	default:
		f.Summary = finding.Textf("Updating %s replaces %s.", who, count)
		f.Detail = finding.Textf("The update changes a value that forces the replacement of %s.", finding.Names(replaced, 3))
		f.Advice = finding.Textf("If the replacements are not meant, refer to a value that the update leaves alone.")
	}
	f.Addresses = append(f.Addresses, replaced...)
	return f
}

// cause says, without a full stop, why a change starts a chain.
func (t *trace) cause(change *plan.Change) finding.Text {
	switch {
	case change.Address.Data:
		return t.deferralOf(change).why
	case change.Reason == tfjson.ActionReasonReplaceBecauseTainted:
		return finding.Textf("It is tainted")
	case change.Reason == tfjson.ActionReasonReplaceByRequest:
		return finding.Textf("The plan was made with %s", finding.Code("-replace"))
	case change.Reason == tfjson.ActionReasonReplaceByTriggers:
		return finding.Textf("Its %s fires", finding.Code("replace_triggered_by"))
	case len(t.ownPaths(change)) == 0:
		return finding.Textf("The provider cannot update it")
	default:
		return finding.Textf("A change of %s forces the replacement", finding.Names(t.ownPaths(change), 3))
	}
}

// rootOf returns the change at the root of the chain that replaces an object, which may be its own.
func (t *trace) rootOf(change *plan.Change) *plan.Change {
	root, seen := change, map[*plan.Change]bool{}
	for ; !seen[root] && len(t.upstream[root]) > 0 && len(t.ownPaths(root)) == 0; root = t.upstream[root][0].from {
		seen[root] = true
	}
	return root
}

// explain says why one object is replaced, back to the root of its chain.
func (t *trace) explain(change *plan.Change) finding.Text {
	root := t.rootOf(change)
	if root == change {
		return finding.Textf("%s.", t.cause(change))
	}
	through := finding.Textf("Its %s depends on %s", finding.Code(t.upstream[change][0].via), finding.Code(root.Address.String()))
	switch {
	case root.Address.Data:
		return finding.Textf("%s, which is not read until the apply. %s.", through, t.cause(root))
	case root.Deletes():
		return finding.Textf("%s, which is replaced. %s.", through, t.cause(root))
	default:
		return finding.Textf("%s, which is updated.", through)
	}
}
