package churn_test

import (
	"fmt"
	"strings"
	"testing"

	"steadyplan/checks"
	"steadyplan/checks/plan"
)

func TestShiftDoesNotCallAnObjectByAGeneratedName(t *testing.T) {
	const (
		change = `{"address":"azurerm_role_assignment.r[%d]","provider_name":"azurerm","change":{"actions":[%s],` +
			`"before":{"name":"%08d-aaaa-4aaa-8aaa-aaaaaaaaaaaa","scope":%q,"role_definition_name":"Reader","principal_id":"p"},%s}}`
		after = `"after":{"scope":"/b","role_definition_name":"Reader","principal_id":"p"},"after_unknown":{"name":true},"replace_paths":[["scope"]]`
	)
	changes := fmt.Sprintf(change, 0, `"delete","create"`, 0, "/a", after) + "," + fmt.Sprintf(change, 1, `"delete"`, 1, "/b", `"after":null`)
	plans, err := plan.Read(strings.NewReader(`{"format_version":"1.2","planned_values":{},"resource_changes":[`+changes+"]}"), "plan")
	if err != nil {
		t.Fatal(err)
	}
	found := review(t, checks.Request{Plans: plans})
	if len(found) == 0 || found[0].Rule != "index-shift" || strings.Contains(found[0].Detail.String(), "aaaa") {
		t.Errorf("got %+v", found)
	}
}
