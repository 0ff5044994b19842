package match_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"steadyplan/checks/match"
)

func TestRenamedObject(t *testing.T) {
	tests := []struct {
		about, resourceType, before, after string
		same                               bool
	}{
		{"zero values are null", "google_pubsub_topic", `{"name":"a","kms_key_name":"","labels":{}}`, `{"name":"a","kms_key_name":null,"labels":null}`, true},
		{"a self link is its name", "google_compute_firewall", `{"name":"a","network":"https://www.googleapis.com/compute/v1/projects/p/global/networks/n"}`, `{"name":"a","network":"n"}`, true},
		{"a network of another project", "google_compute_firewall", `{"name":"a","network":"projects/p/global/networks/n"}`, `{"name":"a","network":"projects/q/global/networks/n"}`, false},
		{"a path is not its last part", "aws_ssm_parameter", `{"name":"/prod/db"}`, `{"name":"db"}`, false},
		{"a custom role is not the predefined one", "google_project_iam_member", `{"role":"projects/p/roles/viewer","member":"m"}`, `{"role":"roles/viewer","member":"m"}`, false},
		{"a condition makes another grant", "google_project_iam_member", `{"role":"r","member":"m","condition":[{"title":"t"}]}`, `{"role":"r","member":"m","condition":[]}`, false},
		{"an unknown member may be anybody", "google_project_iam_member", `{"role":"r","member":"m"}`, `{"role":"r","member":"?"}`, false},
		{"a small edit", "aws_sqs_queue", `{"name":"a","delay_seconds":1,"tags":{}}`, `{"name":"a","delay_seconds":2,"tags":{"a":"b"}}`, true},
		{"another region", "aws_sqs_queue", `{"name":"a","region":"us-east-1"}`, `{"name":"a","region":"us-west-2"}`, false},
		{"another resource group", "azurerm_key_vault", `{"name":"a","resource_group_name":"x"}`, `{"name":"a","resource_group_name":"y"}`, false},
		{"another namespace", "kubernetes_secret", `{"metadata":[{"name":"a","namespace":"x"}]}`, `{"metadata":[{"name":"a","namespace":"y"}]}`, false},
		{"a nested label", "kubernetes_secret", `{"metadata":[{"name":"a","labels":{"a":"1"},"uid":"u"}]}`, `{"metadata":[{"name":"a","labels":{"a":"2"},"uid":"?"}]}`, true},
		{"a nested attribute that replaces", "google_sql_database_instance", `{"name":"a","settings":[{"disk_type":"PD_HDD"}]}`, `{"name":"a","settings":[{"disk_type":"PD_SSD"}]}`, false},
		{"a nested attribute that does not", "google_sql_database_instance", `{"name":"a","settings":[{"tier":"s"}]}`, `{"name":"a","settings":[{"tier":"m"}]}`, true},
		{"a disk grows", "google_compute_disk", `{"name":"a","size":10}`, `{"name":"a","size":20}`, true},
		{"a disk shrinks", "google_compute_disk", `{"name":"a","size":20}`, `{"name":"a","size":10}`, false},
		{"a table's key", "aws_dynamodb_table", `{"name":"a","hash_key":"x"}`, `{"name":"a","hash_key":"y"}`, false},
		{"a name that can be updated is still a name", "github_repository", `{"name":"a"}`, `{"name":"b"}`, false},
		{"another Name tag", "aws_instance", `{"ami":"x","tags":{"Name":"a"}}`, `{"ami":"x","tags":{"Name":"b"}}`, false},
		{"the same Name tag", "aws_instance", `{"ami":"x","instance_type":"s","tags":{"Name":"a"}}`, `{"ami":"x","instance_type":"m","tags":{"Name":"a"}}`, true},
		{"no name and other settings", "aws_ebs_volume", `{"size":1,"tags":{"App":"a"}}`, `{"size":1,"tags":{"App":"b"}}`, false},
		{"a bucket's policy is edited", "aws_s3_bucket_policy", `{"bucket":"a","policy":"{}"}`, `{"bucket":"a","policy":"{\"a\":1}"}`, true},
		{"a subnet gets another route table", "aws_route_table_association", `{"subnet_id":"s","route_table_id":"a"}`, `{"subnet_id":"s","route_table_id":"b"}`, false},
		{"an unlisted type with new tags", "acme_widget", `{"name":"a","size":1,"tags":["x"]}`, `{"name":"a","size":1,"tags":["y"]}`, true},
		{"an unlisted type with a setting that may replace it", "acme_widget", `{"name":"a","shape":"x"}`, `{"name":"a","shape":"y"}`, false},
		{"a set in another order", "acme_widget", `{"name":"a","zones":["x","y"]}`, `{"name":"a","zones":["?","x"]}`, true},
	}
	for _, test := range tests {
		p := written(t, "", destroy(test.resourceType+".old", test.before), create(test.resourceType+".new", test.after))
		if got := len(match.Compute(p, nil, nil).Pairs) == 1; got != test.same {
			t.Errorf("%s: paired = %v, want %v", test.about, got, test.same)
		}
	}
}

func TestPairs(t *testing.T) {
	const twin, a, b = `{"length":8}`, `{"name":"a"}`, `{"name":"b"}`
	tests := []struct {
		about   string
		changes []change
		want    []string
	}{
		{"twins with nothing to tell them apart", []change{
			destroy("random_password.a", twin), destroy("random_password.b", twin), create("random_password.c", twin), create("random_password.d", twin),
		}, nil},
		{"twins whose labels become keys", []change{
			destroy("random_password.a", twin), destroy("random_password.b", twin), create(`random_password.c["b"]`, twin), create(`random_password.c["a"]`, twin),
		}, []string{`random_password.a -> random_password.c["a"]`, `random_password.b -> random_password.c["b"]`}},
		{"twins whose count is renamed and lowered", []change{
			destroy("random_password.a[0]", twin), destroy("random_password.a[1]", twin), create("random_password.b[0]", twin),
		}, nil},
		{"a deposed object", []change{destroy("aws_sqs_queue.a 00000001", a), create("aws_sqs_queue.b", a)}, nil},
		{"a forgotten object", []change{{"aws_sqs_queue.a", "forget", a, "null"}, create("aws_sqs_queue.b", a)}, nil},
		{"another type", []change{destroy("aws_sqs_queue.a", a), create("aws_sns_topic.a", a)}, nil},
		{"two blocks swap names", []change{replace("aws_sqs_queue.x", a, b), replace("aws_sqs_queue.y", b, a)}, []string{
			"aws_sqs_queue.x -> aws_sqs_queue.y", "aws_sqs_queue.y -> aws_sqs_queue.x",
		}},
		{"keys with a position in them", []change{replace(`aws_sqs_queue.x["q-0"]`, a, b), destroy(`aws_sqs_queue.x["q-1"]`, b)}, []string{
			`aws_sqs_queue.x["q-1"] -> aws_sqs_queue.x["q-0"] shifted`,
		}},
		{"numeric keys that are no positions", []change{destroy(`aws_sqs_queue.x["80"]`, a), create(`aws_sqs_queue.x["443"]`, a)}, []string{
			`aws_sqs_queue.x["80"] -> aws_sqs_queue.x["443"]`,
		}},
		{"sizes go up a step", []change{
			update("aws_ebs_volume.x[0]", `{"size":1,"tags":{}}`, `{"size":2,"tags":{}}`), update("aws_ebs_volume.x[1]", `{"size":2,"tags":{}}`, `{"size":3,"tags":{}}`),
		}, nil},
		{"a VM gets a new image while another gets its old one", []change{
			replace("aws_instance.x", `{"ami":"1","tags":{}}`, `{"ami":"2","tags":{}}`), create("aws_instance.y", `{"ami":"1","tags":{}}`),
		}, nil},
	}
	for _, test := range tests {
		var got []string
		for _, pair := range match.Compute(written(t, "", test.changes...), nil, nil).Pairs {
			got = append(got, fmt.Sprint(pair.Old.Address, " -> ", pair.New.Address, map[bool]string{true: " shifted"}[pair.Shifted]))
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.about, diff)
		}
	}
}

func TestProviderInNoTable(t *testing.T) {
	stored := func(id, description, role, target string) string {
		return fmt.Sprintf(`{"id":%q,"description":%q,"roles":[%q],"source_service_name":"databases-for-postgresql","target_service_name":%q,
			"source_service_account":"acct","source_resource_instance_id":"","target_resource_type":"","transaction_id":"t-%[1]s","version":"1-%[1]s",
			"resource_attributes":[{"name":"serviceName","operator":"stringEquals","value":%[4]q},{"name":"accountId","operator":"stringEquals","value":"acct"}],
			"subject_attributes":[{"name":"serviceName","value":"databases-for-postgresql"}]}`, id, description, role, target)
	}
	const planned = `{"id":"?","description":"Write backups","roles":["Writer"],"source_service_name":"databases-for-postgresql",
		"target_service_name":"cloud-object-storage","source_service_account":"?","source_resource_instance_id":"?","target_resource_type":"?",
		"transaction_id":"?","version":"?","resource_attributes":"?","subject_attributes":"?"}`
	const configuration = `{"root_module":{"resources":[{"address":"ibm_iam_authorization_policy.auth_policies",
		"count_expression":{"references":["var.service_map"]},"expressions":{
		"description":{"references":["var.service_map","count.index"]},"roles":{"references":["var.service_map","count.index"]},
		"source_service_name":{"references":["var.service_map","count.index"]},"target_service_name":{"references":["var.service_map","count.index"]},
		"source_resource_instance_id":{"references":["var.service_map","count.index"]}}}]}}`
	for _, configuration := range []string{"", configuration} {
		p := written(t, configuration,
			replace("ibm_iam_authorization_policy.auth_policies[0]", stored("a", "Read keys", "Reader", "kms"), planned),
			destroy("ibm_iam_authorization_policy.auth_policies[1]", stored("b", "Write backups", "Writer", "cloud-object-storage")))
		p.Changes[0].ReplacePaths = []string{"resource_attributes", "source_resource_instance_id", "subject_attributes", "target_service_name"}
		result := match.Compute(p, nil, nil)
		if want := []match.Pair{{Old: p.Changes[1], New: p.Changes[0], Shifted: true}}; !slices.Equal(result.Pairs, want) {
			t.Errorf("with configuration %v: moves = %v", configuration != "", moves(result))
		}
		if !result.Destroyed(p.Changes[0]) || result.Destroyed(p.Changes[1]) {
			t.Error("the object that goes must be the old [0]")
		}
	}
}

func TestOtherAccount(t *testing.T) {
	for _, test := range []struct {
		resourceType, before, after, setting string
	}{
		{"aws_iam_role", `{"name":"a","arn":"arn:aws:iam::111:role/a"}`, `{"name":"a","arn":"?"}`, `"assume_role":[{"role_arn":{"constant_value":"arn:aws:iam::%s:role/ci"}}]`},
		{"aws_sqs_queue", `{"name":"a","arn":"arn:aws:sqs:111:9:a"}`, `{"name":"a","arn":"?"}`, `"region":{"constant_value":"%s"}`},
		{"google_storage_bucket", `{"name":"a","project":"111"}`, `{"name":"a","project":"?"}`, `"project":{"constant_value":"%s"}`},
		{"azurerm_resource_group", `{"name":"a","id":"/subscriptions/111/resourceGroups/a"}`, `{"name":"a","id":"?"}`, `"subscription_id":{"constant_value":"%s"}`},
	} {
		for account, want := range map[string]int{"111": 1, "222": 0} {
			name, _, _ := strings.Cut(test.resourceType, "_")
			configuration := fmt.Sprintf(`{"provider_config":{"first":{"name":%q},"second":{"name":%[1]q,"expressions":{%s}}},
				"root_module":{"resources":[{"address":"%s.new","provider_config_key":"second"}]}}`, name, fmt.Sprintf(test.setting, account), test.resourceType)
			p := written(t, configuration, destroy(test.resourceType+".old", test.before), create(test.resourceType+".new", test.after))
			if got := len(match.Compute(p, nil, nil).Pairs); got != want {
				t.Errorf("%s in %s: %d pairs, want %d", test.resourceType, account, got, want)
			}
		}
	}
}

// crowds are plans with too many objects of a type to compare each with each. Each function adds the i-th of n.
var crowds = map[string]struct {
	configuration string
	pairsEach     int
	add           func(i, n int) []change
}{
	"names": {"", 1, func(i, _ int) []change {
		object := fmt.Sprintf(`{"name":"b-%d","location":"EU","labels":{"team":"a"}}`, i)
		return []change{destroy(fmt.Sprintf("google_storage_bucket.a[%d]", i), object), create(fmt.Sprintf(`google_storage_bucket.b["k%d"]`, i), object)}
	}},
	"twins that keep their keys": {"", 1, func(i, _ int) []change {
		return []change{destroy(fmt.Sprintf(`random_id.a["k%d"]`, i), `{"byte_length":2}`), create(fmt.Sprintf(`random_id.b["k%d"]`, i), `{"byte_length":2}`)}
	}},
	"twins that do not": {"", 0, func(i, _ int) []change {
		return []change{destroy(fmt.Sprintf(`random_id.a[%d]`, i), `{"byte_length":2}`), create(fmt.Sprintf(`random_id.b["k%d"]`, i), `{"byte_length":2}`)}
	}},
	"children and consumed twins": {`{"root_module":{"resources":[{"address":"aws_subnet.b"},{"address":"aws_eip.b"},
		{"address":"aws_nat_gateway.b","expressions":{"subnet_id":{"references":["aws_subnet.b","each.key"]},"allocation_id":{"references":["aws_eip.b","each.key"]}}}]}}`,
		3, func(i, n int) []change {
			from, to := fmt.Sprintf(".a[%d]", i), fmt.Sprintf(`.b["k%d"]`, n-i)
			return []change{
				destroy("aws_subnet"+from, fmt.Sprintf(`{"id":"subnet-%d","cidr_block":"%[1]d/24"}`, i)),
				create("aws_subnet"+to, fmt.Sprintf(`{"id":"?","cidr_block":"%d/24"}`, i)),
				destroy("aws_eip"+from, fmt.Sprintf(`{"id":"eip-%d","tags":{}}`, i)), create("aws_eip"+to, `{"id":"?","tags":{}}`),
				destroy("aws_nat_gateway"+from, fmt.Sprintf(`{"subnet_id":"subnet-%d","allocation_id":"eip-%[1]d","tags":{}}`, i)),
				create("aws_nat_gateway"+to, `{"subnet_id":"?","allocation_id":"?","tags":{}}`),
			}
		}},
}

func crowd(add func(i, n int) []change, n int) (changes []change) {
	for i := range n {
		changes = append(changes, add(i, n)...)
	}
	return changes
}

func TestCrowds(t *testing.T) {
	const n = 300
	for about, test := range crowds {
		p := written(t, test.configuration, crowd(test.add, n)...)
		result := match.Compute(p, nil, nil)
		if len(result.Pairs) != n*test.pairsEach {
			t.Errorf("%s: %d pairs, want %d", about, len(result.Pairs), n*test.pairsEach)
		}
		for _, pair := range result.Pairs {
			if next := p.Changes[slices.Index(p.Changes, pair.Old)+1]; pair.New != next {
				t.Fatalf("%s: %s went to %s, want %s", about, pair.Old.Address, pair.New.Address, next.Address)
			}
		}
	}
}

func BenchmarkCompute(b *testing.B) {
	for about, test := range crowds {
		b.Run(about, func(b *testing.B) {
			p := written(b, test.configuration, crowd(test.add, 10_000)...)
			b.ReportAllocs()
			for b.Loop() {
				match.Compute(p, nil, nil)
			}
		})
	}
}

func TestACopyOfAnObjectThatStaysIsNoMove(t *testing.T) {
	const (
		call = `{"module":{"resources":[
			{"address":"aws_iam_role.r","type":"aws_iam_role","name":"r","expressions":{}},
			{"address":"aws_iam_role_policy_attachment.a","type":"aws_iam_role_policy_attachment","name":"a",
			 "expressions":{"role":{"references":["aws_iam_role.r[0]"]},"policy_arn":{"constant_value":"p"}}}]}}`
		role, attachment = `{"id":"monitor","name":"monitor"}`, `{"role":"monitor","policy_arn":"p"}`
	)
	p := written(t, `{"root_module":{"module_calls":{"one":`+call+`,"two":`+call+`}}}`,
		change{"module.one.aws_iam_role.r[0]", "no-op", role, role},
		change{"module.one.aws_iam_role_policy_attachment.a[0]", "no-op", attachment, attachment},
		create("module.two.aws_iam_role.r[0]", `{"id":"?","name":"monitor"}`),
		create("module.two.aws_iam_role_policy_attachment.a[0]", attachment),
		destroy("aws_sqs_queue.other", `{"name":"a"}`),
	)
	if got := moves(match.Compute(p, nil, nil)); len(got) > 0 {
		t.Errorf("paired %v", got)
	}
}
