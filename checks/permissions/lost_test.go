package permissions_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"steadyplan/checks"
	"steadyplan/checks/config"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

const (
	viewer  = " role=viewer member=group:a"
	account = "account_id=app project=demo id=projects/demo/serviceAccounts/app@demo.iam.gserviceaccount.com email=app@demo.iam.gserviceaccount.com"
	app     = "serviceAccount:app@demo.iam.gserviceaccount.com"
	ciARN   = "arn:aws:iam::1:role/ci"
	ciRole  = "name=ci path=/ id=ci unique_id=AROA1 arn=" + ciARN
	vault   = "/subscriptions/1/resourceGroups/rg/providers/Microsoft.KeyVault/vaults/kv"
)

func policyFor(principal string) string {
	return `{"Statement":[{"Action":"get","Effect":"Allow","Principal":{"AWS":"` + principal + `"}}]}`
}

func TestWhatIsLostWithAReplacedObject(t *testing.T) {
	const vm, network = "name=vm zone=z1 project=demo", "/subscriptions/1/resourceGroups/rg/providers/Microsoft.Network/virtualNetworks/n"
	const binding = "metadata=[{'name':'b','namespace':'ns'}] subject=[{'name':'dev'}] role_ref=[{'name':'edit'}]"
	const assigned, selects = " principal_id=p role_definition_name=Reader", " account_role_name=R privileges=['SELECT']"
	for _, c := range []struct{ object, is, grant, has, want string }{
		{"google_compute_instance", vm, "google_compute_instance_iam_member", "instance_name=projects/demo/zones/z1/instances/vm" + viewer, "error: group:a, viewer, vm"},
		{"google_compute_instance", vm, "google_compute_instance_iam_member", "instance_name=vm zone=z2" + viewer, ""},
		{"google_compute_instance", vm, "google_compute_instance_iam_member", "instance_name=vm project=other" + viewer, ""},
		{"google_compute_instance", vm, "google_compute_instance_iam_member", "instance_name=projects/4815/zones/z1/instances/vm" + viewer, "error: group:a, viewer, vm"},
		{"google_compute_instance_from_template", vm, "google_iap_tunnel_instance_iam_binding", "instance=projects/demo/iap_tunnel/zones/z1/instances/vm role=r members=['a','b']", "error: a, r, vm: b, r, vm"},
		{"google_compute_disk", vm, "google_compute_instance_iam_member", "instance_name=vm" + viewer, ""},
		{"google_compute_instance", vm, "google_project_iam_member", "project=demo" + viewer, ""},
		{"google_storage_bucket", "name=b location=EU", "google_storage_bucket_iam_policy", `bucket=b/b policy_data={"bindings":[{"role":"r","members":["a"]}]}`, "error: a, r, b"},
		{"google_cloud_run_service", "name=s location=l", "google_cloud_run_v2_service_iam_member", "name=s location=l" + viewer, "error: group:a, viewer, s"},
		{"google_cloudfunctions2_function", "name=s location=l", "google_cloud_run_service_iam_member", "service=v1/projects/p/locations/l/services/s" + viewer, "error: group:a, viewer, s"},
		{"google_cloudfunctions_function", "name=f region=r1", "google_cloudfunctions_function_iam_member", "cloud_function=f region=r2" + viewer, ""},
		{"google_bigquery_table", "table_id=t id=projects/p/datasets/d/tables/t", "google_bigquery_table_iam_member", "table_id=projects/p/datasets/e/tables/t" + viewer, ""},
		{"google_bigquery_dataset", "dataset_id=d", "google_bigquery_dataset_access", "dataset_id=d role=READER group_by_email=a", "error: a, roles/bigquery.dataViewer, d"},
		{"google_compute_backend_service", "name=web", "google_iap_web_backend_service_iam_member", "web_backend_service=projects/p/iap_web/compute/services/web" + viewer, "error: group:a, viewer, web"},
		{"google_kms_key_ring", "name=k", "google_kms_key_ring_iam_member", "key_ring_id=p/l/k" + viewer, ""},
		{"google_service_account", account, "google_organization_iam_member", "org_id=1 role=r member=" + app, "error: " + app + ", r, 1"},
		{"google_service_account", account, "google_project_iam_member", "project=demo role=r member=serviceAccount:app@other.iam.gserviceaccount.com", ""},
		{"google_service_account", account, "google_project_iam_member", "project=demo role=r member=deleted:" + app + "?uid=1", ""},
		{"google_service_account", account, "google_kms_crypto_key_iam_binding", "crypto_key_id=k role=r members=['group:a','" + app + "']", "error: " + app + ", r, k"},
		{"google_cloud_identity_group", "group_key=[{'id':'a'}]", "google_folder_iam_member", "folder=folders/1" + viewer, "error: group:a, viewer, 1"},

		{"aws_lambda_function", "function_name=f region=r1", "aws_lambda_permission", "function_name=arn:aws:lambda:r1:1:function:f principal=p action=a", "error: p, a, f"},
		{"aws_lambda_function", "function_name=f region=r1", "aws_lambda_permission", "function_name=f region=r2 principal=p action=a", ""},
		{"aws_iam_role", ciRole, "aws_lambda_permission", "function_name=f action=a principal=" + ciARN, "error: " + ciARN + ", a, f"},
		{"aws_iam_group", "name=g", "aws_iam_group_policy", "group=g name=p", "error: group/g, p, the AWS account"},
		{"aws_iam_user", "name=ci", "aws_iam_role_policy_attachment", "role=ci policy_arn=p", ""},
		{"aws_iam_user", "name=ci", "aws_iam_policy_attachment", "roles=['ci'] users=['ci'] policy_arn=p", "error: user/ci, p, the AWS account"},
		{"aws_iam_role", ciRole, "aws_iam_role_policy_attachments_exclusive", "role_name=ci policy_arns=['p']", "warning: role/ci, p, the AWS account"},
		{"aws_s3_bucket", "bucket=b", "aws_s3_bucket_policy", "bucket=b policy=" + policyFor("*"), "error: *, get, b"},
		{"aws_sns_topic", "name=t", "aws_sns_topic_policy", "arn=arn:aws:sns:r:1:t policy=" + policyFor("*"), "warning: *, get, t"},
		{"aws_iam_role", ciRole, "aws_s3_bucket_policy", "bucket=b policy=" + policyFor("arn:aws:iam::2:role/ci"), ""},
		{"aws_iam_role", ciRole, "aws_s3_bucket_policy", "bucket=b policy=" + policyFor("arn:aws:iam::1:user/ci"), ""},
		{"aws_iam_role", ciRole, "aws_s3_bucket_policy", "bucket=b policy={not-json", ""},
		{"aws_eks_cluster", "name=c", "aws_eks_access_entry", "cluster_name=c principal_arn=p", "error: p, access, c"},
		{"aws_iam_role", ciRole, "aws_kms_grant", "key_id=k operations=['Decrypt'] grantee_principal=" + ciARN, "error: " + ciARN + ", Decrypt, k"},
		{"aws_iam_role", ciRole, "aws_kms_grant", "key_id=k operations=['Decrypt'] grantee_principal=p retiring_principal=" + ciARN, ""},

		{"azurerm_key_vault", "name=kv id=" + vault, "azurerm_role_assignment", "scope=" + strings.ToUpper(vault) + assigned, "error: p, Reader, kv"},
		{"azurerm_virtual_network", "name=n id=" + network, "azurerm_role_assignment", "scope=" + strings.Replace(network, "/rg/", "/other/", 1) + assigned, ""},
		{"azurerm_virtual_network", "name=kv id=" + network[:len(network)-1] + "kv", "azurerm_role_assignment", "scope=" + vault + assigned, ""},
		{"azurerm_storage_container", "name=c id=/subscriptions/1/containers/c", "azurerm_role_assignment", "scope=/subscriptions/1/containers/c" + assigned, ""},
		{"azurerm_key_vault", "name=kv id=" + vault, "azurerm_key_vault_access_policy", "object_id=p key_permissions=['Get'] key_vault_id=" + vault, "warning: p, key Get, kv"},

		{"kubernetes_namespace", "metadata=[{'name':'ns'}]", "kubernetes_role_binding_v1", binding, "error: dev, edit, ns"},
		{"kubernetes_service_account", "metadata=[{'name':'dev'}]", "kubernetes_role_binding", binding, ""},
		{"github_team", "slug=t", "github_team_repository", "repository=r team_id=t permission=push", "warning: team t, push, r"},
		{"postgresql_role", "name=r", "postgresql_grant_role", "role=u grant_role=r", "warning: u, r, the server"},
		{"snowflake_view", "name=V database=D schema=S", "snowflake_grant_privileges_to_account_role", `on_schema_object=[{'object_name':'\"D\".\"S\".\"V\"'}]` + selects, "error: R, SELECT, V"},
		{"snowflake_view", "name=V database=D schema=T", "snowflake_grant_privileges_to_account_role", "on_schema_object=[{'object_name':'D.S.V'}]" + selects, ""},
		{"snowflake_schema", "name=S database=D", "snowflake_schema_grant", "schema_name=S database_name=D privilege=USAGE roles=['R']", "error: R, USAGE, S"},
		{"snowflake_account_role", "name=R", "snowflake_grant_privileges_to_account_role", "on_schema=[{'schema_name':'D.S'}]" + selects, "warning: R, SELECT, S"},
		{"databricks_schema", "name=s catalog_name=c", "databricks_grants", "schema=c.s grant=[{'principal':'p','privileges':['USE']}]", "warning: p, USE, c.s"},
		{"ibm_resource_instance", "guid=g", "ibm_iam_authorization_policy", "source_service_name=cos target_service_name=kms target_resource_instance_id=g roles=['Reader']", "warning: cos, Reader, kms"},
		{"ibm_iam_access_group", "id=g", "ibm_iam_access_group_policy", "access_group_id=g roles=['Viewer']", "warning: g, Viewer, the IBM Cloud account"},
	} {
		t.Run(c.object+"/"+c.grant, func(t *testing.T) {
			if c.want != "" {
				c.want = "lost " + c.want
			}
			scenario{changes: []*plan.Change{replace(c.object+".x", c.is), keep(c.grant+".x", c.has)}}.expect(t, c.want)
			scenario{changes: []*plan.Change{update(c.object+".x", c.is, "note=new"), keep(c.grant+".x", c.has)}}.expect(t)
		})
	}
}

func TestEveryGoogleFamilyFollowsItsTarget(t *testing.T) {
	for _, row := range provider.AllGrants() {
		if !strings.HasSuffix(row.Type, "_iam_member") || row.ObjectRefs[0].Principal || strings.Contains(row.ObjectRefs[0].Name, ".") {
			continue
		}
		objectRef := row.ObjectRefs[0]
		s := scenario{changes: []*plan.Change{
			replace(objectRef.Types[0]+".x", objectRef.Name+"=n"), keep(row.Type+".lost", row.Target+"=n "+objectRef.From+"=n"+viewer),
			keep(row.Type+".safe", row.Target+"=m "+objectRef.From+"=m"+viewer),
		}}
		t.Run(row.Type, func(t *testing.T) {
			s.expect(t, []string{"lost error: group:a, viewer, n", "lost warning: group:a, viewer, n", ""}[objectRef.Fate])
		})
	}
}

func TestOnlyAnObjectThatComesBackUnderItsNameIsRecreated(t *testing.T) {
	const bucket, lost = "google_storage_bucket.", "lost error: group:a, viewer, b"
	grant := keep("google_storage_bucket_iam_member.x", "bucket=b/b"+viewer)
	for name, c := range map[string]struct {
		objects []*plan.Change
		want    string
	}{
		"at another address": {[]*plan.Change{destroy(bucket+"old", "name=b"), create(bucket+"new", "name=b")}, lost},
		"in a shift":         {[]*plan.Change{replace(bucket+"x[0]", "name=a", "name=b"), destroy(bucket+"x[1]", "name=b")}, lost},
		"renamed":            {[]*plan.Change{replace(bucket+"x", "name=b", "name=c")}, "revoked notice: group:a, viewer, b"},
		"under a new suffix": {[]*plan.Change{replace(bucket+"x", "name=b", "name=?")}, "lost warning: group:a, viewer, b"},
		"forgotten":          {[]*plan.Change{change(bucket+"old", "name=b", "", "forget")}, ""},
	} {
		t.Run(name, func(t *testing.T) { scenario{changes: append(c.objects, grant)}.expect(t, c.want) })
	}
}

func TestAnUpdateRestoresAccessOnlyIfItIsRealAndComesLater(t *testing.T) {
	const policy = `bucket = "b"; policy = jsonencode({ Statement = [{ %s Effect = "Allow", Action = %q, Principal = { AWS = [%s] } }] })`
	const lost = "lost error: " + ciARN + ", get, b"
	for name, c := range map[string]struct{ sid, action, principal, role, planned, want string }{
		"the ARN comes back":       {"", "get", "aws_iam_role.ci.arn", "", "?", lost},
		"the ARN gets a path":      {"", "get", "aws_iam_role.ci.arn", "path=/new/", "?", ""},
		"the action changes too":   {"", "put", "aws_iam_role.ci.arn", "", "?", ""},
		"a unique id in the Sid":   {"Sid = aws_iam_role.ci.unique_id,", "get", "aws_iam_role.ci.arn", "", "?", ""},
		"a value we cannot follow": {"Sid = timestamp(),", "get", "aws_iam_role.ci.arn", "", "?", "lost warning: " + ciARN + ", get, b"},
		"known, after the role":    {`Sid = "S",`, "get", `"arn:aws:iam::1:role/${aws_iam_role.ci.name}"`, "", `{"Id":"S",` + policyFor(ciARN)[1:], ""},
		"known, in no order":       {`Sid = "S",`, "get", `"` + ciARN + `"`, "", `{"Id":"S",` + policyFor(ciARN)[1:], lost},
	} {
		t.Run(name, func(t *testing.T) {
			scenario{
				main: resource("aws_iam_role.ci", "") + resource("aws_s3_bucket_policy.x", fmt.Sprintf(policy, c.sid, c.action, c.principal)),
				changes: []*plan.Change{
					replace("aws_iam_role.ci", ciRole, "arn=? unique_id=?", c.role),
					update("aws_s3_bucket_policy.x", "bucket=b policy="+policyFor(ciARN), "policy="+c.planned),
				},
			}.expect(t, c.want)
		})
	}
}

func TestAnUpdateOfSomethingElseDoesNotRewriteATrustPolicy(t *testing.T) {
	scenario{changes: []*plan.Change{
		replace("aws_iam_role.ci", ciRole), update("aws_iam_role.deploy", "name=deploy assume_role_policy="+policyFor(ciARN), "description=new"),
	}}.expect(t, "lost error: "+ciARN+", get, deploy")
}

func TestAGrantOfAnUnknownTypeIsAWarning(t *testing.T) {
	for kind, want := range map[string]string{"mysql_grant": "lost warning", "mysql_table": ""} {
		s := scenario{
			main: resource("mysql_database.x", "count = 2") + resource(kind+".x", "count = 2; database = mysql_database.x[count.index].name"),
			changes: []*plan.Change{
				keep("mysql_database.x[0]", "name=a"), replace("mysql_database.x[1]", "name=b"),
				keep(kind+".x[0]", "database=a"), keep(kind+".x[1]", "database=b"),
			},
		}
		s.expect(t, want)
		for _, f := range s.check(t, s.source()).Findings {
			if slices.Contains(f.Addresses, kind+".x[0]") {
				t.Errorf("the safe instance is among %v", f.Addresses)
			}
		}
	}
}

func TestSensitiveValuesAreNeverShown(t *testing.T) {
	for _, grant := range []*plan.Change{
		keep("google_storage_bucket_iam_member.x", "!bucket=b/hush !role=hush !member=user:hush"),
		keep("google_storage_bucket_iam_binding.x", "!bucket=hush role=r !members=['user:hush']"),
		keep("google_storage_bucket_iam_policy.x", `!bucket=hush !policy_data={"bindings":[{"role":"hush","members":["hush"]}]}`),
		keep("google_storage_bucket_iam_policy.x", "!bucket=hush policy_data="+plan.DigestPrefix+"hush"),
		change("google_storage_bucket_iam_binding.x", "bucket=other role=r members=['user:hush']", "!members=['user:b']", "update"),
	} {
		report := scenario{changes: []*plan.Change{replace("google_storage_bucket.x", "!name=hush"), grant}}.check(t, nil)
		if text := fmt.Sprint(report.Findings); strings.Contains(text, "hush") || !strings.Contains(text, "(sensitive)") {
			t.Errorf("got %s", text)
		}
	}
}

func replacedBuckets(n int) scenario {
	s := scenario{main: resource("google_storage_bucket.x", fmt.Sprintf("count = %d", n)) +
		resource("google_storage_bucket_iam_member.x", fmt.Sprintf("count = %d; bucket = google_storage_bucket.x[count.index].name", n))}
	for i := range n {
		s.changes = append(s.changes, replace(fmt.Sprintf("google_storage_bucket.x[%d]", i), fmt.Sprintf("name=b%d id=b%[1]d", i)),
			keep(fmt.Sprintf("google_storage_bucket_iam_member.x[%d]", i), fmt.Sprintf("bucket=b/b%d role=r member=group:g%[1]d", i)))
	}
	return s
}

func TestManyInstancesAreOneShortFinding(t *testing.T) {
	s := replacedBuckets(300)
	f := only(t, s.check(t, s.source()), "grant-lost")
	if len(f.Access) != 300 || len(f.Message().String()) > 500 || f.Fix == nil {
		t.Errorf("got %d rows, the fix %v and %q", len(f.Access), f.Fix, f.Message())
	}
}

func BenchmarkLostGrants(b *testing.B) {
	for _, n := range []int{500, 5000} {
		s := replacedBuckets(n)
		b.Run(fmt.Sprint(2*n), func(b *testing.B) {
			for b.Loop() {
				only(b, s.check(b, s.source()), "grant-lost")
			}
		})
	}
}

func TestCausesLeadToTheRootOfTheReplacement(t *testing.T) {
	const dir = "../../testdata/cases/permissions/seed-iap-bastion/"
	p := must(plan.Read(bytes.NewReader(must(os.ReadFile(dir+"plan.json"))), "plan.json"))[0]
	p.Root = "."
	f := only(t, checks.Run(checks.Request{Plans: []*plan.Plan{p}, Head: os.DirFS(dir + "head"), Config: config.Default()}), "grant-lost")
	if len(f.Causes) != 2 || f.Causes[0].File != "modules/bastion/main.tf" || f.Causes[1].File != "modules/vm-template/main.tf" {
		t.Errorf("got %v", f.Causes)
	}
}

func TestTheSummaryClaimsNoGrantThatDoesNotExist(t *testing.T) {
	s := scenario{changes: []*plan.Change{
		replace(topic, topicA), keep(topicGrant+"[0]", "topic=a role=reader member=user:a"), keep(topicGrant+"[1]", "topic=a role=writer member=user:b"),
	}}
	want := "user:a loses reader on a until a second apply. The same goes for 1 more grant."
	if got := only(t, s.check(t, nil), "grant-lost").Summary.String(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
