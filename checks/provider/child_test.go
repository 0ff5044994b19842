package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestEveryChildRowFitsTheProvidersSchema(t *testing.T) {
	has := func(resourceType, path string) bool {
		facts, path := For(resourceType), strings.ReplaceAll(path, ".0.", ".")
		columns, _ := row(schemas, resourceType)
		return facts.Forces(path) || facts.Requires(path) || slices.Contains(column(columns, 1), path)
	}
	// The table leaves out the helm provider, and an argument that is optional and can change in place.
	unlisted := strings.Fields(`helm_release kubernetes_manifest aws_db_instance azurerm_eventhub github_repository_ruleset
		azurerm_storage_container azurerm_storage_share azurerm_storage_queue azurerm_storage_table`)
	for _, child := range AllChildren() {
		tie := child.ObjectRefs[0]
		if (child.Source == "") != (tie.Fate == GrantMayBeLost) {
			t.Errorf("%v: only a row with a source may block", child.Child.Types)
		}
		for attribute, types := range map[string][]string{"child " + tie.From: child.Child.Types, "parent " + tie.Name: tie.Types} {
			for _, resourceType := range types {
				if !strings.HasSuffix(resourceType, "*") && !slices.Contains(unlisted, resourceType) && !has(resourceType, strings.Fields(attribute)[1]) {
					t.Errorf("%s, as %s, is not in the schema", resourceType, attribute)
				}
			}
		}
	}
}

func TestWhatHasNoParent(t *testing.T) {
	for _, resourceType := range []string{
		"aws_cloudwatch_log_group", "aws_cloudwatch_metric_alarm", "aws_lambda_event_source_mapping", "google_compute_disk",
		"kubernetes_labels", "kubernetes_role_binding", "azurerm_role_assignment", "aws_s3_bucket_policy",
	} {
		if rows := ParentsOf(resourceType); len(rows) > 0 {
			t.Errorf("%s is a child of %v", resourceType, rows[0].ObjectRefs[0].Types)
		}
	}
}

func childTable() string {
	var page strings.Builder
	names := func(types []string) string { return "`" + strings.Join(types, "`, `") + "`" }
	page.WriteString("\n## Children\n\n| Parent | Children | Named in | Source |\n|---|---|---|---|\n")
	for _, row := range AllChildren() {
		for _, tie := range row.ObjectRefs {
			parent, children := names(tie.Types), names(row.Child.Types)
			switch guard := tie.Guard; {
			case tie.Fate == GrantMayBeLost:
				parent += " (?)"
			case guard == nil:
			case guard.Unless != "":
				parent += ", with `" + guard.Unless + "`"
			case guard.UnlessFeature != "":
				parent += ", with `" + lastStep(guard.UnlessFeature) + "` off"
			default:
				parent += ", whose delete fails"
			}
			if row.Child.Except != nil {
				children += ", but not " + names(row.Child.Except)
			}
			fmt.Fprintf(&page, "| %s | %s | `%s` | %s |\n", parent, children, tie.From, cmp.Or(sourceOf(row), "none"))
		}
	}
	return page.String()
}
