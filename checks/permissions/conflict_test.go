package permissions_test

import (
	"testing"

	"steadyplan/checks/plan"
)

func TestWhatAnAuthoritativeGrantOverwrites(t *testing.T) {
	const onlyB, stripsA = abView + " members=['group:b']", "conflict error: group:a, viewer, p"
	const policy, table = "google_project_iam_policy.x", "database=d object_type=table schema=s role=r "
	const attachment, stripsCI = "aws_iam_role_policy_attachment.y", "conflict error: role/ci, p, the AWS account"
	for name, c := range map[string]struct {
		owner, other *plan.Change
		body, want   string
	}{
		"a new binding":           {create(binding+"x", onlyB), keep(member+"y", aViews), "", stripsA},
		"a new member":            {keep(binding+"x", onlyB), create(member+"y", aViews), "", stripsA},
		"dropped from it":         {update(binding+"x", abView, "members=['group:b']"), create(member+"y", aViews), "", stripsA},
		"two bindings":            {create(binding+"x", onlyB), keep(binding+"y", abView+" members=['group:a']"), "", stripsA},
		"it lists the member":     {create(binding+"x", abView), keep(member+"y", aViews+" member=group:A"), "", ""},
		"another role":            {create(binding+"x", onlyB+" role=editor"), keep(member+"y", aViews), "", ""},
		"another condition":       {create(binding+"x", onlyB+" condition=[{'title':'t'}]"), keep(member+"y", aViews), "", ""},
		"an old clash":            {keep(binding+"x", onlyB), keep(member+"y", aViews), "", ""},
		"ignored members":         {keep(binding+"x", onlyB), create(member+"y", aViews), "lifecycle { ignore_changes = [members] }", ""},
		"unknown members":         {create(binding+"x", onlyB+" members=?"), keep(member+"y", aViews), "", "conflict warning: group:a, viewer, p"},
		"a policy":                {create(policy, `project=p policy_data={"bindings":[{"role":"owner","members":["b"]}]}`), keep(member+"y", aViews), "", stripsA},
		"a policy that lists it":  {create(policy, `project=p policy_data={"bindings":[{"role":"viewer","members":["group:a"]}]}`), keep(member+"y", aViews), "", ""},
		"a packed policy":         {create(policy, "project=p policy_data="+plan.DigestPrefix+"x"), keep(member+"y", aViews), "", "conflict warning: group:a, viewer, p"},
		"a policy's every holder": {create("aws_iam_policy_attachment.x", "roles=['other'] policy_arn=p"), keep(attachment, "role=ci policy_arn=p"), "", stripsCI},
		"a role's set list":       {keep("aws_iam_role.x", "name=ci managed_policy_arns=[]"), create(attachment, "role=ci policy_arn=p"), "managed_policy_arns = []", stripsCI},
		"a role's refreshed list": {keep("aws_iam_role.x", "name=ci managed_policy_arns=['q']"), create(attachment, "role=ci policy_arn=p"), "", ""},
		"a role's null list":      {keep("aws_iam_role.x", "name=ci managed_policy_arns=['q']"), create(attachment, "role=ci policy_arn=p"), "managed_policy_arns = null", ""},
		"a vault's refreshed list": {
			keep("azurerm_key_vault.x", "id="+vault+" access_policy=[{'object_id':'o'}]"),
			create("azurerm_key_vault_access_policy.y", "key_vault_id="+vault+" object_id=p"), "", "",
		},
		"a dataset's views": {
			create("google_bigquery_dataset_iam_binding.x", "dataset_id=d role=viewer members=['group:a']"),
			keep("google_bigquery_dataset_access.y", "dataset_id=d view=[{'table_id':'v'}]"), "", "conflict error: view v, access, d",
		},
		"one role's privileges": {
			create("postgresql_grant.x", table+"privileges=['INSERT']"), keep("postgresql_grant.y", table+"privileges=['SELECT']"), "", "conflict error: r, SELECT, d.s",
		},
		"on other tables": {
			create("postgresql_grant.x", table+"privileges=['INSERT'] objects=['a']"), keep("postgresql_grant.y", table+"privileges=['SELECT'] objects=['b']"), "", "",
		},
		"a repository's teams": {
			create("github_repository_collaborators.x", "repository=r team=[]"),
			keep("github_team_repository.y", "repository=r team_id=7 permission=push"), "", "conflict error: team 7, push, r",
		},
	} {
		t.Run(name, func(t *testing.T) {
			main := resource(c.owner.Address.String(), c.body) + resource(c.other.Address.String(), "")
			scenario{main: main, changes: []*plan.Change{c.owner, c.other}}.expect(t, c.want)
		})
	}
}

func TestGrantsOnANewTargetClashThroughItsReference(t *testing.T) {
	const topic = "topic = google_pubsub_topic.t.id"
	scenario{
		main: resource("google_pubsub_topic.t", "") + resource("google_pubsub_topic_iam_binding.x", topic) + resource("google_pubsub_topic_iam_member.y", topic),
		changes: []*plan.Change{
			create("google_pubsub_topic.t", "name=t"), create("google_pubsub_topic_iam_binding.x", "topic=? role=viewer members=['group:b']"),
			create("google_pubsub_topic_iam_member.y", "topic=?"+viewer),
		},
	}.expect(t, "conflict error: group:a, viewer, t")
}
