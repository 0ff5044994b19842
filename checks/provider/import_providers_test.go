package provider

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var askProviders = flag.Bool("providers", false, "ask the recorder's offline providers about the import forms")

// samples are values that a provider takes for an attribute, by type and attribute or by attribute alone.
// NNN becomes a number, since Terraform's answer names the id and not the address.
var samples = map[string]string{
	"arn":                             "arn:aws:sns:us-east-1:123456789012:sampleNNN",
	"policy_arn":                      "arn:aws:iam::123456789012:policy/sampleNNN",
	"aws_iam_service_linked_role.arn": "arn:aws:iam::123456789012:role/aws-service-role/ecs.amazonaws.com/AWSServiceRoleForNNN",
	"aws_sqs_queue.id":                "https://sqs.us-east-1.amazonaws.com/123456789012/sampleNNN",
	"queue_url":                       "https://sqs.us-east-1.amazonaws.com/123456789012/sampleNNN",
	"aws_eip.id":                      "eipalloc-0123456789abcdNNN",
	"route_table_id":                  "rtb-0123456789abcdNNN",
	"destination_cidr_block":          "192.0.2.0/24",
	"destination_ipv6_cidr_block":     "2001:db8::/32",
	"destination_prefix_list_id":      "pl-0123456789abcdNNN",
	"type":                            "A",
	"email":                           "sample@sample.iam.gserviceaccount.com",
	"folder_id":                       "1NNN",
	"github_team.id":                  "1NNN",
	"b64_url":                         "qNNNEg",
	"google_project_service.service":  "iam.googleapis.com",
	"google_dns_record_set.name":      "www.example.com.",
}

// needCloud are the types whose importer calls the cloud, so that no offline provider can say whether it takes the form.
var needCloud = strings.Fields(`aws_cloudfront_distribution aws_kinesis_stream aws_route_table_association
	azurerm_linux_function_app azurerm_linux_web_app azurerm_mssql_database azurerm_windows_function_app azurerm_windows_web_app
	google_container_cluster google_container_node_pool google_project_iam_binding google_project_iam_member
	google_pubsub_topic_iam_binding google_pubsub_topic_iam_member google_service_account_iam_binding google_service_account_iam_member
	google_storage_bucket_iam_binding google_storage_bucket_iam_member
	kubernetes_default_service_account kubernetes_default_service_account_v1 kubernetes_service_account kubernetes_service_account_v1`)

var nonExistent = regexp.MustCompile(`(?s)import with ID (.+), the provider ?returned no`)

// TestProvidersAcceptImportForms imports a made-up object by each form. Offline, a provider that takes the id finds no object.
func TestProvidersAcceptImportForms(t *testing.T) {
	if !*askProviders {
		t.Skip("run it with -providers under recorder run")
	}
	byProvider := map[string][]string{}
	for line := range strings.Lines(importTable) {
		if resourceType, _, _ := strings.Cut(line, "\t"); !strings.HasPrefix(line, "#") && !slices.Contains(needCloud, resourceType) {
			name, _, _ := strings.Cut(resourceType, "_")
			byProvider[name] = append(byProvider[name], resourceType)
		}
	}
	for name, types := range byProvider {
		t.Run(name, func(t *testing.T) {
			config, targets := importsOf(name, types)
			accepted, log := planImports(t, config)
			for target, id := range targets {
				if !accepted[id] && !accepted[target] {
					t.Errorf("%s does not take the id %s", target, id)
				}
			}
			if t.Failed() {
				t.Log(log)
			}
		})
	}
}

func importsOf(name string, types []string) (config string, targets map[string]string) {
	targets = map[string]string{}
	config = map[string]string{
		"azurerm":    "provider \"azurerm\" {\n features {}\n}\n",
		"google":     "provider \"google\" {\n region = \"us-central1\"\n}\n",
		"github":     "terraform {\n required_providers {\n github = { source = \"integrations/github\" }\n}\n}\n",
		"postgresql": "terraform {\n required_providers {\n postgresql = { source = \"cyrilgdn/postgresql\" }\n}\n}\n",
	}[name]
	if name != "terraform" {
		config += fmt.Sprintf("provider %q {\n alias = \"unused\"\n%s}\n", name, map[string]string{"azurerm": "features {}\n"}[name])
	}
	for _, resourceType := range types {
		how, _ := ImportOf(resourceType)
		for i, form := range how.Forms {
			id, _ := fill(form, func(attribute string) string {
				for _, key := range []string{resourceType + "." + attribute, attribute} {
					if value, found := samples[key]; found {
						return value
					}
				}
				return "sampleNNN"
			}, false)
			target := fmt.Sprintf("%s.form%d", resourceType, i)
			targets[target] = strings.ReplaceAll(id, "NNN", fmt.Sprintf("%03d", len(targets)))
			config += fmt.Sprintf("import {\n to = %s\n id = %q\n}\n", target, targets[target])
		}
	}
	return config, targets
}

// planImports returns the ids that were taken, or their targets, and the other errors.
func planImports(t *testing.T, config string) (accepted map[string]bool, log string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(config), 0o644); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), "terraform", "-chdir="+dir, "init").CombinedOutput(); err != nil {
		t.Fatalf("init: %v\n%s", err, out)
	}
	// The plan fails for want of the objects.
	out, _ := exec.CommandContext(t.Context(), "terraform", "-chdir="+dir, "plan", "-json", "-generate-config-out=generated.tf").Output()
	accepted = map[string]bool{}
	for line := range bytes.Lines(out) {
		var message struct {
			Diagnostic struct{ Severity, Summary, Detail string }
			Change     struct{ Resource struct{ Addr string } }
		}
		if err := json.Unmarshal(line, &message); err != nil {
			t.Fatal(err)
		}
		accepted[message.Change.Resource.Addr] = true
		if found := nonExistent.FindStringSubmatch(message.Diagnostic.Detail); found != nil {
			accepted[found[1]] = true
		} else if message.Diagnostic.Severity == "error" {
			log += message.Diagnostic.Summary + ": " + message.Diagnostic.Detail + "\n"
		}
	}
	return accepted, log
}
