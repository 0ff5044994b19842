package churn

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/fstest"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// madeUp is a change whose objects are JSON with ' for its quotes, in which an attribute that is "?" is unknown.
func madeUp(t *testing.T, address, actions, before, after string, forcing ...string) *plan.Change {
	t.Helper()
	object := func(text string) plan.Value {
		if text == "" {
			return plan.Value{}
		}
		var fields map[string]any
		if err := json.Unmarshal([]byte(strings.ReplaceAll(text, "'", `"`)), &fields); err != nil {
			t.Fatal(err)
		}
		unknown := map[string]any{}
		for name, value := range fields {
			if value == "?" {
				unknown[name] = true
				delete(fields, name)
			}
		}
		return plan.NewValue(fields, unknown, nil)
	}
	parsed, err := addrs.ParseAddress(address)
	if err != nil {
		t.Fatal(err)
	}
	change := &plan.Change{Address: parsed, Before: object(before), After: object(after), ReplacePaths: forcing}
	for action := range strings.FieldsSeq(actions) {
		change.Actions = append(change.Actions, tfjson.Action(action))
	}
	if change.Actions.Read() {
		change.Reason = tfjson.ActionReasonReadBecauseDependencyPending
	}
	return change
}

// verdictOf returns the severities of a rule's findings. An empty head or base is one that is not there.
func verdictOf(r *rule.Rule, head, base string, changes ...*plan.Change) string {
	in := inputAmong(&plan.Plan{Root: ".", Changes: changes})
	repo := func(text string) *source.Repo {
		if text == "" {
			return nil
		}
		return source.NewRepo(fstest.MapFS{"main.tf": {Data: []byte(text)}})
	}
	in.HeadRepo, in.BaseRepo = repo(head), repo(base)
	in.Head = in.HeadRepo.Root(".", in.Plan)
	in.Base = in.Head.In(in.BaseRepo)
	var severities []string
	for _, f := range r.Run(in) {
		if f.Severity == "" {
			f.Severity = r.Severity
		}
		severities = append(severities, string(f.Severity))
	}
	return strings.Join(severities, " ")
}

func TestWhenADeferredLookupAnswersTheSame(t *testing.T) {
	const read, plain = "data.aws_subnet.x.id", "resource \"aws_sqs_queue\" \"y\" {}"
	queue := madeUp(t, "aws_sqs_queue.y", "create", "", "{'name':'q'}")
	subnet := func(after string) *plan.Change {
		return madeUp(t, "aws_subnet.y", "update", "{'id':'s','tags':{'Tier':'a','Team':'a'}}", "{'id':'s','tags':"+after+"}")
	}
	for name, c := range map[string]struct {
		kind, is, was, block string
		awaited              *plan.Change
		want                 string
	}{
		"nothing else changes":    {"aws_subnet", read, read, plain, queue, "error"},
		"an element of a list":    {"aws_subnets", "sort(data.aws_subnets.x.ids)[0]", "sort(data.aws_subnets.x.ids)[0]", plain, queue, "error"},
		"another element":         {"aws_subnets", "data.aws_subnets.x.ids[1]", "data.aws_subnets.x.ids[0]", plain, queue, ""},
		"no base":                 {"aws_subnet", read, "", plain, queue, "warning"},
		"it was written out":      {"aws_subnet", read, `"s"`, plain, queue, ""},
		"what is newest":          {"aws_ssm_parameter", "data.aws_ssm_parameter.x.value", "data.aws_ssm_parameter.x.value", plain, queue, "warning"},
		"a provisioner":           {"aws_subnet", read, read, "resource \"aws_sqs_queue\" \"y\" {\nprovisioner \"local-exec\" {}\n}", queue, "warning"},
		"a new one to find":       {"aws_subnet", read, read, `resource "aws_subnet" "y" {}`, madeUp(t, "aws_subnet.y", "create", "", "{'id':'?'}"), ""},
		"the tag that it goes by": {"aws_subnet", read, read, `resource "aws_subnet" "y" {}`, subnet("{'Tier':'b','Team':'a'}"), ""},
		"another tag":             {"aws_subnet", read, read, `resource "aws_subnet" "y" {}`, subnet("{'Tier':'a','Team':'b'}"), "error"},
	} {
		text := func(expr string) string {
			if expr == "" {
				return ""
			}
			return c.block + "\ndata \"" + c.kind + "\" \"x\" {\ntags = { Tier = \"a\" }\ndepends_on = [" + c.awaited.Address.String() + "]\n}\n" +
				"resource \"aws_instance\" \"z\" {\nsubnet_id = " + expr + "\n}\n"
		}
		got := verdictOf(NeedlessReplace, text(c.is), text(c.was), c.awaited,
			madeUp(t, "data."+c.kind+".x", "read", "", "{'tags':{'Tier':'a'},'id':'?','ids':'?','value':'?'}"),
			madeUp(t, "aws_instance.z", "delete create", "{'subnet_id':'s'}", "{'subnet_id':'?'}", "subnet_id"))
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhichReplacementsClash(t *testing.T) {
	for _, c := range []struct{ kind, actions, before, after, want string }{
		{"aws_iam_role", "create delete", "{'name':'a','path':'/'}", "{'name':'a','path':'/x/'}", "error"},
		{"aws_iam_role", "delete create", "{'name':'a'}", "{'name':'a'}", ""},
		{"aws_iam_role", "create delete", "{'name':'a'}", "{'name':'b'}", ""},
		{"aws_security_group", "create delete", "{'name':'a','vpc_id':'v'}", "{'name':'a','vpc_id':'?'}", ""},
		{"aws_sqs_queue", "create delete", "{'name':'a','region':'r'}", "{'name':'a','region':'s'}", ""},
		{"aws_athena_workgroup", "create delete", "{'name':'a'}", "{'name':'a'}", "warning"},
		{"aws_s3_bucket_versioning", "create delete", "{'bucket':'a'}", "{'bucket':'a'}", "error"},
		{"aws_s3_bucket_versioning", "create delete", "{'bucket':'a'}", "{'bucket':'b'}", ""},
		{"azurerm_public_ip", "create delete", "{'name':'a','resource_group_name':'g','location':'x'}", "{'name':'a','resource_group_name':'G','location':'y'}", "error"},
		{"azurerm_public_ip", "create delete", "{'name':'a','resource_group_name':'g'}", "{'name':'a','resource_group_name':'h'}", ""},
		{"azurerm_container_registry", "create delete", "{'name':'a','resource_group_name':'g'}", "{'name':'a','resource_group_name':'h'}", "error"},
		{"kubernetes_job_v1", "create delete", "{'metadata':[{'name':'a','namespace':'n'}]}", "{'metadata':[{'name':'a','namespace':'n'}]}", "error"},
		{"kubernetes_job_v1", "create delete", "{'metadata':[{'name':'a','namespace':'n'}]}", "{'metadata':[{'name':'a','namespace':'m'}]}", ""},
	} {
		if got := verdictOf(NameClash, "", "", madeUp(t, c.kind+".x", c.actions, c.before, c.after)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestWhichOwnersConflict(t *testing.T) {
	const block, item = "aws_s3_bucket_public_access_block", "google_compute_project_metadata_item"
	const closed, open = "{'bucket':'b','block_public_acls':true}", "{'bucket':'b','block_public_acls':false}"
	for _, c := range []struct{ kind, kept, actions, before, after, want string }{
		{block, closed, "create", "", open, "error"},
		{block, closed, "create", "", closed, "warning"},
		{block, closed, "update", closed, open, "warning"},
		{block, closed, "update", "{'bucket':'c'}", open, "error"},
		{block, closed, "no-op", closed, closed, ""},
		{block, closed, "delete", open, "", ""},
		{item, "{'project':'p','key':'a','value':'1'}", "create", "", "{'project':'p','key':'a','value':'2'}", "error"},
		{item, "{'project':'p','key':'a','value':'1'}", "create", "", "{'project':'p','key':'b','value':'2'}", ""},
		{item, "{'project':'p','key':'a','value':'1'}", "create", "", "{'project':'q','key':'a','value':'2'}", ""},
		{"aws_route_table_association", "{'gateway_id':'a'}", "create", "", "{'gateway_id':'b'}", ""},
	} {
		got := verdictOf(SingletonConflict, "", "", madeUp(t, c.kind+".x", "no-op", c.kept, c.kept), madeUp(t, c.kind+".y", c.actions, c.before, c.after))
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAClaimLosesDataUnlessItsVolumeIsRetained(t *testing.T) {
	volume := func(policy string) string {
		return "{'metadata':[{'name':'v'}],'spec':[{'persistent_volume_reclaim_policy':'" + policy + "'}]}"
	}
	const claim, class = "{'spec':[{'volume_name':'v','storage_class_name':'c'}]}", "{'metadata':[{'name':'c'}],'reclaim_policy':'Retain'}"
	for _, c := range []struct{ kind, actions, before, after, want string }{
		{volumeType, "no-op", volume("Retain"), volume("Retain"), ""},
		{volumeType, "no-op", volume("Delete"), volume("Delete"), "error"},
		{volumeType, "update", volume("Retain"), volume("Delete"), "error"},
		{classType + "_v1", "no-op", class, class, ""},
		{"kubernetes_service", "no-op", class, class, "error"},
	} {
		got := verdictOf(DataLoss, "", "", madeUp(t, c.kind+".x", c.actions, c.before, c.after), madeUp(t, "kubernetes_persistent_volume_claim_v1.y", "delete", claim, ""))
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
