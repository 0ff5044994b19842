package permissions_test

import (
	"slices"
	"strings"
	"testing"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

const (
	function, alias, permission = "aws_lambda_function.f", "aws_lambda_alias.live", "aws_lambda_permission.p"
	aliasValues                 = "function_name=f name=live id=arn:aws:lambda:r:1:function:f:live arn=arn:aws:lambda:r:1:function:f:live"
	inGroup                     = "/subscriptions/1/resourceGroups/rg/providers/"
)

func TestWhatGoesWithAReplacedParent(t *testing.T) {
	const lost, doubtful = "child-lost error", "child-lost warning"
	const cluster, service = "name=c location=l1 project=p", "name=s cluster=arn:aws:ecs:r:1:cluster/a"
	const server = "name=db resource_group_name=rg id=" + inGroup + "Microsoft.Sql/servers/db"
	for _, c := range []struct{ parent, is, child, has, want string }{
		{"google_container_cluster", cluster, "google_container_node_pool", "cluster=projects/p/locations/l1/clusters/c", lost},
		{"google_container_cluster", cluster, "google_container_node_pool", "cluster=c location=l2", ""},
		{"google_container_cluster", cluster, "google_container_node_pool", "cluster=c project=q", ""},
		{"google_sql_database_instance", "name=db", "google_sql_user", "instance=db", lost},
		{"google_pubsub_topic", "name=t", "google_pubsub_subscription", "topic=projects/p/topics/t", lost},
		{"google_bigquery_dataset", "dataset_id=d", "google_bigquery_table", "dataset_id=d", doubtful},
		{"aws_ecs_service", service, "aws_appautoscaling_target", "resource_id=service/a/s", lost},
		{"aws_ecs_service", service, "aws_appautoscaling_target", "resource_id=service/b/s", ""},
		{"aws_ecs_service", service, "aws_appautoscaling_target", "resource_id=table/s", ""},
		{"aws_dynamodb_table", "name=s", "aws_appautoscaling_target", "resource_id=table/s", doubtful},
		{"aws_lambda_function", "function_name=f region=r1", "aws_lambda_alias", "function_name=arn:aws:lambda:r2:1:function:f", ""},
		{"aws_lambda_function", "function_name=f", "aws_cloudwatch_log_group", "name=/aws/lambda/f", ""},
		{"aws_lambda_function", "function_name=f", "aws_lambda_event_source_mapping", "function_name=f", ""},
		{"aws_cloudwatch_log_group", "name=/a/b", "aws_cloudwatch_log_metric_filter", "log_group_name=/a/b", lost},
		{"aws_cloudwatch_log_group", "name=/a/b", "aws_cloudwatch_log_metric_filter", "log_group_name=/c/b", ""},
		{"aws_cloudwatch_log_group", "name=/a/b skip_destroy=true", "aws_cloudwatch_log_metric_filter", "log_group_name=/a/b", ""},
		{"aws_s3_bucket", "bucket=b", "aws_s3_bucket_logging", "bucket=other target_bucket=b", ""},
		{"aws_eks_cluster", "name=c", "aws_eks_node_group", "cluster_name=c", doubtful},
		{"azurerm_mssql_server", server, "azurerm_made_up", "id=" + inGroup + "Microsoft.Sql/servers/db/things/a/parts/b", lost},
		{"azurerm_mssql_server", server, "azurerm_made_up", "id=" + inGroup + "Microsoft.Web/sites/db/things/a", ""},
		{"azurerm_mssql_server", server, "azurerm_made_up", "id=" + inGroup + "Microsoft.Sql/servers/db2/things/a", ""},
		{"azurerm_resource_group", "name=rg id=/subscriptions/1/resourceGroups/rg", "azurerm_dns_zone", "resource_group_name=RG id=" + inGroup + "n/zones/z", doubtful},
		{"azurerm_resource_group", "name=rg id=/subscriptions/2/resourceGroups/rg", "azurerm_dns_zone", "resource_group_name=rg id=" + inGroup + "n/zones/z", ""},
		{"kubernetes_namespace", "metadata=[{'name':'ns'}]", "helm_release", "namespace=ns", lost},
		{"kubernetes_namespace", "metadata=[{'name':'ns'}]", "kubernetes_secret_v1", "metadata=[{'name':'ns','namespace':'other'}]", ""},
	} {
		t.Run(c.parent+"/"+c.child, func(t *testing.T) {
			child := keep(c.child+".x", c.has)
			scenario{changes: []*plan.Change{replace(c.parent+".x", c.is), child}}.expect(t, c.want)
			scenario{changes: []*plan.Change{update(c.parent+".x", c.is, "note=new"), child}}.expect(t)
			scenario{changes: []*plan.Change{change(c.parent+".x", c.is, "", "create", "delete"), child}}.expect(t)
			scenario{changes: []*plan.Change{replace(c.parent+".x", c.is), replace(c.child+".x", c.has)}}.expect(t)
		})
	}
}

func TestEveryChildFollowsItsParentPackedOrNot(t *testing.T) {
	for _, row := range provider.AllChildren() {
		tie, kind := row.ObjectRefs[0], strings.Replace(row.Child.Types[0], "*", "thing", 1)
		if tie.Nested || strings.Contains(tie.From+tie.Name, ".") {
			continue
		}
		before, want := tie.Prefix, "child-lost error"
		if tie.Under != "" {
			before += "holder/"
		}
		if row.Spelling == provider.GooglePath {
			before = "projects/demo/things/"
		}
		if tie.Guard != nil || row.Source == "" {
			want = "child-lost warning"
		}
		t.Run(kind+"/"+tie.Types[0], func(t *testing.T) {
			parent := replace(tie.Types[0]+".x", tie.Name+"=orders")
			for _, packed := range []bool{false, true} {
				scenario{packed: packed, changes: []*plan.Change{parent, keep(kind+".x", tie.From+"="+before+"orders")}}.expect(t, want)
				scenario{packed: packed, changes: []*plan.Change{parent, keep(kind+".x", tie.From+"="+before+"others")}}.expect(t)
			}
		})
	}
}

func TestAnUpdateBringsBackOnlyASetting(t *testing.T) {
	const bucket, logging = "aws_s3_bucket.b", "aws_s3_bucket_logging.l"
	changes := []*plan.Change{replace(bucket, "bucket=b id=b"), update(logging, "bucket=b target_prefix=old", "target_prefix=new")}
	scenario{changes: changes, main: resource(bucket, "") + resource(logging, "bucket = "+bucket+".bucket")}.expect(t)
	scenario{changes: changes, main: resource(bucket, "") + resource(logging, `bucket = "b"`)}.expect(t, "child-lost error")
	scenario{
		changes: []*plan.Change{replace(function, "function_name=f id=f"), update(alias, aliasValues+" function_version=1", "function_version=?")},
		main:    resource(function, "") + resource(alias, "function_version = "+function+".version"),
	}.expect(t, "child-lost error")
	scenario{changes: []*plan.Change{
		replace("aws_autoscaling_group.a", "name=a"), update("aws_autoscaling_lifecycle_hook.h", "autoscaling_group_name=a", "autoscaling_group_name=b"),
	}}.expect(t)
}

func TestNothingIsRecreatedWhereThatDoesHarm(t *testing.T) {
	for name, c := range map[string]struct {
		alias, more string
		change      *plan.Change
		reason      string
	}{
		"the parent cannot be replaced": {alias: "lifecycle { prevent_destroy = true }", reason: "has to be re-created first"},
		"it forces a replacement": {
			more: resource("aws_sns_topic_subscription.s", "endpoint = "+alias+".arn"), change: keep("aws_sns_topic_subscription.s", "endpoint=e"),
			reason: "would also replace aws_sns_topic_subscription.s",
		},
		"it fires a trigger": {
			more: resource("aws_instance.i", "lifecycle { replace_triggered_by = ["+alias+"] }"), change: keep("aws_instance.i", "id=i"),
			reason: "would also replace aws_instance.i",
		},
		"it makes keys unknown": {
			more:   resource("aws_ssm_parameter.p", "for_each = toset(["+alias+".arn])"),
			change: keep(`aws_ssm_parameter.p["arn:aws:lambda:r:1:function:f:live"]`, "id=p"), reason: "instances of aws_ssm_parameter.p unknown",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := chainOfThree(c.alias)
			if s.main += c.more; c.change != nil {
				s.changes = append(s.changes, c.change)
			}
			var reasons []string
			for _, f := range s.check(t, s.source()).Findings {
				if reasons = append(reasons, f.Withheld); f.Fix != nil || f.Flags != nil || f.Withheld == "" {
					t.Errorf("%s has the fix %v, the flags %v and the reason %q", f.Rule, f.Fix, f.Flags, f.Withheld)
				}
			}
			if !strings.Contains(strings.Join(reasons, "\n"), c.reason) {
				t.Errorf("got the reasons %q, want %q", reasons, c.reason)
			}
		})
	}
}

func chainOfThree(inAlias string) scenario {
	return scenario{
		main: resource(function, `function_name = "f"`) + resource(alias, `name = "live"; function_name = `+function+".function_name; "+inAlias) +
			resource(permission, "function_name = "+function+".function_name; qualifier = "+alias+".name"),
		changes: []*plan.Change{
			replace(function, "function_name=f id=f"), keep(alias, aliasValues), keep(permission, "function_name=f qualifier=live principal=p action=a"),
		},
	}
}

func TestAGrantIsMendedOnlyTogetherWithItsLostParent(t *testing.T) {
	s := chainOfThree("")
	report := s.check(t, s.source())
	if grant, child := only(t, report, "grant-lost"), only(t, report, "child-lost"); grant.Fix == nil || grant.Fix != child.Fix {
		t.Errorf("got the fixes %v and %v, want one for both", grant.Fix, child.Fix)
	}
	expectFix(t, s, "replace_triggered_by = ["+function+".id]", "replace_triggered_by = ["+alias+".id]")

	s.main = ""
	if flags := only(t, s.check(t, nil), "grant-lost").Flags; !slices.Equal(flags, []string{"-replace='" + alias + "'", "-replace='" + permission + "'"}) {
		t.Errorf("got the flags %v", flags)
	}
}

func TestAProtectedParentKeepsItsChild(t *testing.T) {
	const cluster, pool = "google_container_cluster.c", "google_container_node_pool.p"
	parent, before := replace(cluster, "name=c"), parse("name=c")
	before["deletion_protection"] = true
	parent.Before = before.value()
	s := scenario{main: resource(cluster, "") + resource(pool, "cluster = "+cluster+".name"), changes: []*plan.Change{parent, keep(pool, "cluster=c")}}
	if f := only(t, s.check(t, s.source()), "child-lost"); f.Fix != nil || f.Flags != nil || !strings.Contains(f.Withheld, "deletion protection") {
		t.Errorf("got the fix %v, the flags %v and the reason %q", f.Fix, f.Flags, f.Withheld)
	}
}

func TestASystemIdentityEndsOnlyWhenItIsSwitchedOff(t *testing.T) {
	const factory, assignment, assigned = "azurerm_data_factory.f", "azurerm_role_assignment.a", "scope=s role_definition_name=Reader principal_id=p"
	const identity, lost = "identity=[{'principal_id':'p','type':'SystemAssigned'}]", "lost error: p, Reader, s"
	for after, want := range map[string]string{
		"identity=[]": lost,
		"identity=[{'principal_id':'p','type':'UserAssigned'}]":                lost,
		"identity=[{'principal_id':'p','type':'SystemAssigned,UserAssigned'}]": "",
		"identity=?": "",
	} {
		scenario{changes: []*plan.Change{update(factory, identity, after), keep(assignment, assigned)}}.expect(t, want)
	}
	scenario{changes: []*plan.Change{update(factory, identity, "identity=[]"), replace(assignment, assigned, "principal_id=q")}}.
		expect(t, "revoked notice: p, Reader, s")
}

func TestAWindowIsClosedInAWayThatTheServiceAllows(t *testing.T) {
	const member, role = "google_project_iam_member.m", "scope=s role_definition_name=Reader principal_id=p condition=old"
	const conditional = "project=p role=r member=a condition=[{'title':'old'}]"
	for want, replaced := range map[string]*plan.Change{
		"it is safe because the two grants differ": replace(member, conditional, "condition=[{'title':'new'}]"),
		"cannot be there at once":                  replace(member, conditional),
		"do not set create_before_destroy":         replace("azurerm_role_assignment.a", role, "condition=new"),
	} {
		if advice := only(t, scenario{changes: []*plan.Change{replaced}}.check(t, nil), "grant-window").Advice.String(); !strings.Contains(advice, want) {
			t.Errorf("got %q, want %q in it", advice, want)
		}
	}
}
