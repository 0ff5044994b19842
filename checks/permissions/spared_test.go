package permissions_test

import (
	"testing"

	"steadyplan/checks/plan"
)

func TestWhatAnAuthoritativeGrantSpares(t *testing.T) {
	lock := func(version string) string {
		return "provider \"registry.terraform.io/hashicorp/google\" {\nversion = \"" + version + "\"\n}"
	}
	view := keep("google_bigquery_dataset_access.y", "dataset_id=d view=[{'table_id':'v'}]")
	datasetMember := create("google_bigquery_dataset_iam_member.x", "dataset_id=d"+viewer)
	team := keep("github_team_repository.y", "repository=r team_id=7 permission=push")
	ignoring := func(id string) *plan.Change {
		return create("github_repository_collaborators.x", "repository=r team=[] ignore_team=[{'team_id':'"+id+"'}]")
	}
	grants := func(name, on string) *plan.Change {
		return create("databricks_grants."+name, on+" grant=[{'principal':'"+name+"','privileges':['USE']}]")
	}
	for name, c := range map[string]struct {
		owner, other *plan.Change
		lock, want   string
	}{
		"views, with no lock file": {datasetMember, view, "", ""},
		"views, from 6.39":         {datasetMember, view, lock("6.39.0"), ""},
		"views, before it":         {datasetMember, view, lock("6.38.0"), "conflict error: view v, access, d"},
		"an ignored team":          {ignoring("7"), team, "", ""},
		"another ignored team":     {ignoring("8"), team, "", "conflict error: team 7, push, r"},
		"one ignored by its slug":  {ignoring("ops"), team, "", "conflict warning: team 7, push, r"},
		"two kinds of one name":    {grants("x", "external_location=raw"), grants("y", "storage_credential=raw"), "", ""},
		"two connections":          {grants("x", "foreign_connection=a"), grants("y", "foreign_connection=b"), "", ""},
		"one connection":           {grants("x", "foreign_connection=a"), grants("y", "foreign_connection=a"), "", "conflict error: x, USE, a"},
	} {
		t.Run(name, func(t *testing.T) {
			scenario{
				main:  resource(c.owner.Address.String(), "") + resource(c.other.Address.String(), ""),
				files: map[string]string{".terraform.lock.hcl": c.lock}, changes: []*plan.Change{c.owner, c.other},
			}.expect(t, c.want)
		})
	}
}
