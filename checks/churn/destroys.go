package churn

import (
	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
)

var destroyReasons = map[tfjson.ActionReason]finding.Text{
	tfjson.ActionReasonReplaceBecauseTainted:         finding.Textf("tainted"),
	tfjson.ActionReasonReplaceByRequest:              finding.Textf("planned with %s", finding.Code("-replace")),
	tfjson.ActionReasonReplaceByTriggers:             finding.Textf("%s fires", finding.Code("replace_triggered_by")),
	tfjson.ActionReasonDeleteBecauseNoResourceConfig: finding.Textf("no longer declared"),
	tfjson.ActionReasonDeleteBecauseNoModule:         finding.Textf("its module instance is gone"),
	tfjson.ActionReasonDeleteBecauseWrongRepetition:  finding.Textf("%s or %s was added or taken away", finding.Code("count"), finding.Code("for_each")),
	tfjson.ActionReasonDeleteBecauseCountIndex:       finding.Textf("its index is past %s", finding.Code("count")),
	tfjson.ActionReasonDeleteBecauseEachKey:          finding.Textf("its key is not in %s", finding.Code("for_each")),
	tfjson.ActionReasonDeleteBecauseNoMoveTarget:     finding.Textf("moved to an address that is not declared"),
}

// Destroys lists what the plan would delete or replace if it were applied as it is, in the plan's order.
func Destroys(in *rule.Run) []finding.Destroy {
	var all []finding.Destroy
	for _, change := range in.Plan.Changes {
		if change.Deletes() && !change.Address.Data {
			all = append(all, destroyOf(change))
		}
	}
	return all
}

func destroyOf(change *plan.Change) finding.Destroy {
	kind := change.Address.Type
	store, _ := provider.HoldsData(kind)
	d := finding.Destroy{
		Address: change.Address.String(), Name: shownName(kind, change.Before), Replaced: change.Creates(), Deposed: change.Deposed,
		Reason: destroyReasons[change.Reason], Routine: provider.IsRoutine(kind), HoldsData: losesData(store, change.Before),
	}
	if d.Deposed != "" {
		d.Reason = finding.Textf("left over from an earlier replacement")
	} else if d.Replaced {
		d.ForcedBy = forcings(change, change.After, change.ReplacePaths)
	}
	return d
}
