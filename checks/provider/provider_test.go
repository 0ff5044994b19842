package provider

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryRowIsFound(t *testing.T) {
	for _, table := range []string{schemas, corrections, dataTable} {
		for line := range strings.Lines(table) {
			key, _, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			if _, found := row(table, key); !found {
				t.Errorf("%q is out of order", key)
			}
		}
	}
}

func TestFacts(t *testing.T) {
	for _, test := range []struct{ resourceType, names, forces, updates string }{
		{"aws_eks_node_group", "node_group_name", "cluster_name", "scaling_config.desired_size"},
		{"aws_dynamodb_table", "name", "hash_key", "billing_mode"},
		{"azurerm_storage_account", "name", "account_tier", "min_tls_version"},
		{"google_service_account", "account_id", "project", "display_name"},
		{"google_compute_instance", "name", "boot_disk.initialize_params.image", "machine_type"},
		{"kubernetes_deployment_v1", "metadata.0.name metadata.0.namespace", "spec.selector.match_labels", "spec.replicas"},
		{"terraform_data", "", "triggers_replace.key", "input"},
	} {
		facts := For(test.resourceType)
		if !facts.Listed || !slices.Equal(facts.Names, strings.Fields(test.names)) || !facts.Forces(test.forces) || facts.Forces(test.updates) {
			t.Errorf("%s: names %v, forcing %v", test.resourceType, facts.Names, facts.Forcing)
		}
	}
	if facts := For("acme_big_widget"); facts.Listed || facts.Role("widget_name") != Name || facts.Role("region") != Place {
		t.Errorf("defaults for an unlisted type: %+v", facts)
	}
}

func TestHoldsData(t *testing.T) {
	for resourceType, want := range map[string]string{
		"aws_db_instance": "database", "kubernetes_persistent_volume_claim_v1": "volume claim", "google_kms_crypto_key": "key",
		"aws_instance": "", "google_pubsub_topic": "", "aws_s3_bucket_policy": "", "acme_bucket": "",
	} {
		if store, holds := HoldsData(resourceType); store.Noun != want || holds != (want != "") {
			t.Errorf("%s is a %q, want %q", resourceType, store.Noun, want)
		}
	}
}

func TestSpelling(t *testing.T) {
	for _, test := range []struct {
		attribute, a, b string
		same            bool
	}{
		{"policy", `{"Statement": [{"Sid": "", "Action": ["b", "a"], "Resource": ["x"]}]}`, `{"Statement":{"Resource":"x","Action":["a","b"]}}`, true},
		{"command", `["a","b"]`, `["b","a"]`, false},
		{"limit", `{"n":9007199254740993}`, `{"n":9007199254740992}`, false},
		{"bucket", "b/logs", "logs", true},
		{"bucket", "b/all-logs", "logs", false},
		{"network", "https://www.googleapis.com/compute/v1/projects/p/global/networks/n", "https://www.googleapis.com/compute/beta/projects/p/global/networks/n", true},
		{"function_name", "arn:aws:lambda:us-east-1:1:function:f", "f", true},
		{"location", "West Europe", "westeurope", true},
		{"name", "www.example.com.", "www.example.com", true},
		{"name", "Logs", "logs", false},
	} {
		if Same(test.attribute, test.a, test.b) != test.same || Same(test.attribute, test.b, test.a) != test.same {
			t.Errorf("Same(%s, %s) is not %v", test.a, test.b, test.same)
		}
		if test.same && Stem(test.a) != Stem(test.b) {
			t.Errorf("%s and %s would be indexed apart", test.a, test.b)
		}
	}
}
