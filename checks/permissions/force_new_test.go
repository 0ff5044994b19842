package permissions_test

import (
	"strings"
	"testing"

	"steadyplan/checks/plan"
)

func TestABindingInAModuleFollowsItsPrincipal(t *testing.T) {
	const binding = "google_pubsub_topic_iam_binding.b"
	object := account + " email=" + strings.TrimPrefix(app, "serviceAccount:")
	held := func(role, member string) string { return "topic=a role=" + role + " members=['" + member + "']" }
	for name, c := range map[string]struct {
		body   string
		grants []*plan.Change
		want   string
	}{
		"one binding": {
			`role = "r"; members = ["` + app + `"]`, []*plan.Change{keep("module.m."+binding, held("r", app))},
			`"r${substr(join("", values(var.principal_ids)), 0, 0)}"`,
		},
		"only the binding that names it": {
			`for_each = { r = "` + app + `", s = "user:a" }; role = each.key; members = [each.value]`,
			[]*plan.Change{keep("module.m."+binding+`["r"]`, held("r", app)), keep("module.m."+binding+`["s"]`, held("s", "user:a"))},
			`[for member in [each.value] : try(var.principal_ids[member], "")]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			expectFix(t, scenario{
				main:    resource("google_service_account.app", "") + `module "m" { source = "./m" }`,
				files:   map[string]string{"m/main.tf": resource(binding, c.body)},
				changes: append(c.grants, replace("google_service_account.app", object)),
			}, c.want)
		})
	}
}

func TestNoFixThatCanLockTheApplyOut(t *testing.T) {
	for _, c := range []struct{ grant, object, want string }{
		{"google_project_iam_binding.g", "role=roles/viewer members=['" + app + "']", "replace_triggered_by"},
		{"google_project_iam_binding.g", "role=roles/owner members=['" + app + "']", ""},
		{"google_project_iam_policy.g", `policy_data={"bindings":[{"role":"roles/viewer","members":["` + app + `"]}]}`, ""},
	} {
		expectFix(t, scenario{
			main:    resource("google_service_account.app", "") + resource(c.grant, ""),
			changes: []*plan.Change{replace("google_service_account.app", account), keep(c.grant, "project=p "+c.object)},
		}, c.want)
	}
}
