package match_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"steadyplan/checks/match"
	"steadyplan/checks/plan"
)

// recordedWithout returns a recorded plan, less the changes at some addresses.
func recordedWithout(t *testing.T, name string, addresses ...string) *plan.Plan {
	t.Helper()
	files, _ := filepath.Glob("../../testdata/cases/*/" + name + "/plan.json")
	p := readPlan(t, files[0])
	p.Changes = slices.DeleteFunc(p.Changes, func(c *plan.Change) bool { return slices.Contains(addresses, c.Address.String()) })
	return p
}

// referring writes a plan's configuration from entries such as "a.b argument c.d.id".
func referring(entries ...string) string {
	var resources []string
	for _, entry := range entries {
		words := strings.Fields(entry)
		kind, name, _ := strings.Cut(words[0], ".")
		var expressions []string
		for pair := range slices.Chunk(words[1:], 2) {
			expressions = append(expressions, fmt.Sprintf(`%q:{"references":[%q]}`, pair[0], pair[1]))
		}
		resources = append(resources, fmt.Sprintf(`{"address":%q,"mode":"managed","type":%q,"name":%q,"expressions":{%s}}`,
			words[0], kind, name, strings.Join(expressions, ",")))
	}
	return `{"root_module":{"resources":[` + strings.Join(resources, ",") + "]}}"
}

func TestEachStepFindsAPairThatNoOtherDoes(t *testing.T) {
	const twin = `{"length":8,"result":"?"}`
	tests := map[string]struct {
		plan *plan.Plan
		pair string
	}{
		"by name": {recordedWithout(t, "rename-module-unknown-names", "module.db.google_sql_user.app"),
			"module.db.random_password.app -> module.orders_db.random_password.app"},
		"by dependents": {recordedWithout(t, "rename-twins-by-consumer"), "random_password.pw1 -> random_password.writer"},
		"by module": {recordedWithout(t, "rename-module-unknown-names", "module.db.google_sql_user.app"),
			"module.db.random_password.app -> module.orders_db.random_password.app"},
		"counted along": {recordedWithout(t, "aws-zones-shift-gateways", "aws_nat_gateway.this[0]"), "aws_eip.nat[1] -> aws_eip.nat[0]"},
		"without a name": {written(t, "", destroy("random_password.a", `{"length":8}`), create("random_password.b", twin)),
			"random_password.a -> random_password.b"},
		"by address": {written(t, "", destroy("random_password.a", `{"length":8}`), destroy("random_password.b", `{"length":8}`),
			create(`random_password.c["b"]`, twin), create(`random_password.c["a"]`, twin)), `random_password.a -> random_password.c["a"]`},
		"staying": {written(t, referring("aws_instance.web", "terraform_data.new triggers_replace aws_instance.web[0].public_ip"),
			update("aws_instance.web[0]", `{"ami":"x","instance_type":"s","public_ip":"192.0.2.1"}`, `{"ami":"x","instance_type":"m","public_ip":"?"}`),
			destroy("aws_instance.gone", `{"ami":"y"}`), create("aws_instance.fresh", `{"ami":"z"}`),
			destroy("terraform_data.old", `{"triggers_replace":"192.0.2.1"}`), create("terraform_data.new", `{"triggers_replace":"?"}`)),
			"terraform_data.old -> terraform_data.new"},
		// The queue tells which module has moved, but waits for a new key. The twins must not be given up meanwhile.
		"unmatched": {written(t, `{"root_module":{"module_calls":{"c":{"module":`+strings.TrimSuffix(strings.TrimPrefix(
			referring("aws_kms_key.k", "aws_sqs_queue.q kms_master_key_id aws_kms_key.k.id", "random_password.p"), `{"root_module":`), "}")+`}}}}`,
			destroy("module.a.random_password.p", `{"length":8}`), destroy("module.b.random_password.p", `{"length":8}`), create("module.c.random_password.p", twin),
			destroy("module.a.aws_kms_key.k", `{"id":"key-0000","key_usage":"SIGN_VERIFY"}`), create("module.c.aws_kms_key.k", `{"id":"?","key_usage":"ENCRYPT_DECRYPT"}`),
			destroy("module.a.aws_sqs_queue.q", `{"name":"q","kms_master_key_id":"key-0000"}`), create("module.c.aws_sqs_queue.q", `{"name":"q","kms_master_key_id":"?"}`)),
			"module.a.random_password.p -> module.c.random_password.p"},
		"undecided": {written(t, referring("random_password.c", "random_password.d", "aws_ssm_parameter.new value random_password.c.result"),
			destroy("random_password.x", `{"length":8,"result":"one-11111"}`), destroy("random_password.y", `{"length":8,"result":"two-22222"}`),
			create("random_password.c", twin), create("random_password.d", twin),
			destroy("aws_ssm_parameter.old", `{"name":"a","value":"typed in"}`), create("aws_ssm_parameter.new", `{"name":"a","value":"?"}`)),
			"aws_ssm_parameter.old -> aws_ssm_parameter.new"},
	}
	for _, name := range match.StepNames() {
		test := tests[name]
		if test.plan == nil {
			t.Fatalf("the step %q has no test", name)
		}
		with, without := moves(match.Compute(test.plan, nil, nil)), moves(match.ComputeWithout(name, test.plan, nil, nil))
		if !slices.Contains(with, test.pair) || slices.Contains(without, test.pair) {
			t.Errorf("%s: got %q, and without it %q", name, with, without)
		}
	}
}
