package checks

import (
	"slices"

	"steadyplan/checks/churn"
	"steadyplan/checks/inputs"
	"steadyplan/checks/permissions"
	"steadyplan/checks/rule"
)

// Rules lists every rule. Where two fixes cannot be applied together, the earlier rule's is kept.
var Rules = slices.Concat(churn.Rules, permissions.Rules, inputs.Rules)

// RuleIDs returns the rules' names.
func RuleIDs() []string {
	ids := make([]string, len(Rules))
	for i, r := range Rules {
		ids[i] = r.ID
	}
	return ids
}

func ruleOrder(id string) int {
	return slices.IndexFunc(Rules, func(r *rule.Rule) bool { return r.ID == id })
}
