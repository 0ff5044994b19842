package plan_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"steadyplan/checks/plan"
)

func providerError(resourceType, summary, detail string) string {
	line, _ := json.Marshal(map[string]any{"@level": "error", "diagnostic": map[string]any{
		"severity": "error", "summary": summary, "detail": detail, "address": resourceType + ".this",
	}})
	return string(line) + "\n"
}

// providerErrors are as real providers word them. VALUE stands where they put a value of the plan.
var providerErrors = []struct{ resourceType, summary, detail, want string }{
	{"google_compute_firewall", "one of source_tags, source_ranges, or source_service_accounts must be defined", "",
		"one of source_tags, source_ranges, or source_service_accounts must be defined"},
	{"aws_iam_role", "Conflicting configuration arguments", `"name_prefix": conflicts with name`, `"name_prefix": conflicts with name`},
	{"aws_instance", "Missing required argument", "\"ami\": one of `ami,launch_template` must be specified", "one of `ami,launch_template` must be specified"},
	{"aws_sqs_queue", "content-based deduplication can only be set for FIFO queue", "", "content-based deduplication can only be set for FIFO queue"},
	{"aws_iam_role", "expected max_session_duration to be in the range (3600 - 43200), got VALUE", "",
		"expected max_session_duration to be in the range (3600 - 43200), got …"},
	{"google_compute_address", `expected address_type to be one of ["INTERNAL" "EXTERNAL" ""], got VALUE`, "",
		`expected address_type to be one of ["INTERNAL" "EXTERNAL" ""], got …`},
	{"tls_private_key", "Invalid Attribute Value Match", `Attribute algorithm value must be one of: ["RSA" "ECDSA"], got: "VALUE"`,
		`Attribute algorithm value must be one of: ["RSA" "ECDSA"], got: …`},
	{"google_service_account", `"account_id" ("VALUE") must be between 6 and 30 characters long`, "", `"account_id" … must be between 6 and 30 characters long`},
	{"aws_ebs_volume", "'iops' must be set when 'type' is 'VALUE'", "", "'iops' must be set when 'type' is …"},
	{"aws_vpc", "expected cidr_block to contain a valid Value, got: VALUE with err: invalid CIDR address: VALUE", "", "expected cidr_block to contain a valid Value, got: …"},
	{"aws_db_instance", `"VALUE" is not valid for master_user_secret_kms_key_id`, "", "… is not valid for master_user_secret_kms_key_id"},
	{"aws_db_instance", "db_name is not valid: VALUE", "", "db_name is not valid: …"},
	{"aws_db_instance", "Invalid value", "VALUE", ""},
}

func TestAProvidersErrorIsShownWithoutItsValues(t *testing.T) {
	// The last of them are made of nothing but words that an error may be shown in.
	values := []string{"hunter2", "swordfish", "correct horse battery", "zq_db_pass", "open-door-policy", "481516", "open private zone", "password", "true"}
	for _, c := range providerErrors {
		for _, value := range values {
			fill := strings.NewReplacer("VALUE", value)
			found := plan.ParseLog([]byte(providerError(c.resourceType, fill.Replace(c.summary), fill.Replace(c.detail))))
			if len(found) != 1 || found[0].Message != c.want || found[0].Safe() != found[0] {
				t.Errorf("%s with %q: got %+v, want %s", c.summary, value, found, c.want)
			}
		}
	}
}

func TestAClauseWithAnUnknownWordIsWithheldWhole(t *testing.T) {
	for summary, want := range map[string]string{
		"db_name open private sesame is not allowed with snapshot_identifier": "… db_name … snapshot_identifier …",
		"db_name is not valid. The name open private sesame is in use":        "db_name is not valid. …",
		"source_ranges must be set":                                           "", // It is an argument of another type.
		`db_name must not be "open private`:                                   "db_name must not be …",
		"expected engine to be one of [sesame] or [a], got x":                 "expected engine to be one of … or …, got …",
	} {
		if got := plan.ParseLog([]byte(providerError("aws_db_instance", summary, "")))[0].Message; got != want {
			t.Errorf("%s: got %q, want %q", summary, got, want)
		}
	}
}

func TestErrorsAtOnePlaceKeepEachMessage(t *testing.T) {
	log := ""
	for _, name := range []string{"ami", "launch_template"} {
		log += providerError("aws_instance", "Missing required argument", fmt.Sprintf("%q: one of `ami,launch_template` must be specified", name))
	}
	log += providerError("aws_instance", "Missing required argument", "instance_type is required")
	if got := plan.ParseLog([]byte(log)); len(got) != 1 || got[0].Message != "one of `ami,launch_template` must be specified\ninstance_type is required" {
		t.Errorf("got %+v", got)
	}
}

func TestAConditionsOrAPackedMessageIsNotTrusted(t *testing.T) {
	if got := plan.ParseLog([]byte(providerError("aws_instance", "Resource precondition failed", "the key is open"))); got[0].Message != "" {
		t.Errorf("got %+v", got)
	}
	if got := (plan.Diagnostic{Summary: "Invalid value", Address: "aws_instance.a", Message: "ami must be hunter2"}).Safe(); got.Message != "" {
		t.Errorf("got %+v", got)
	}
}
