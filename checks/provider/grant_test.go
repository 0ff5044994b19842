package provider

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryGoogleFamilyHasItsThreeForms(t *testing.T) {
	if len(googleFamilies) < 128 {
		t.Errorf("%d families, want at least 128", len(googleFamilies))
	}
	for _, family := range googleFamilies {
		for form, owns := range map[string]Ownership{"member": Additive, "binding": OwnsRole, "policy": OwnsTarget} {
			if rows := GrantsOf("google_" + family.name + "_iam_" + form); len(rows) != 1 || rows[0].Owns != owns || rows[0].Target == "" {
				t.Errorf("%s as %s: %+v", family.name, form, rows)
			}
		}
	}
	for _, other := range []string{"google_project_iam_audit_config", "google_project_iam_custom_role", "google_made_up_iam_member", "_iam_"} {
		if GrantsOf(other) != nil {
			t.Errorf("%s has a row", other)
		}
	}
}

func TestEveryGrantRowIsComplete(t *testing.T) {
	for _, row := range AllGrants() {
		if row.Source == "" || row.Family == "" || row.Target+row.Everywhere == "" || len(row.Who) == 0 == (row.Document == "") {
			t.Errorf("%s lacks a source, a family, a target or its principals", row.Type)
		}
		for _, objectRef := range row.ObjectRefs {
			isWho := func(path string) bool {
				return path == objectRef.From || strings.HasSuffix(path, "{"+objectRef.From+"}")
			}
			if len(objectRef.Types) == 0 || objectRef.Name == "" || objectRef.Principal && row.Document != objectRef.From && !slices.ContainsFunc(row.Who, isWho) {
				t.Errorf("%s has a tie that can match nothing: %+v", row.Type, objectRef)
			}
		}
	}
}

func TestLooksLikeGrant(t *testing.T) {
	for resourceType, want := range map[string]bool{
		"mysql_grant": true, "aws_cloudwatch_event_permission": true, "google_storage_bucket_acl": true, "google_new_iam_member": true,
		"azurerm_synapse_role_assignment": true, "aws_network_acl_rule": false, "aws_wafv2_web_acl": false, "aws_ecr_lifecycle_policy": false,
		"aws_ssoadmin_permission_set": false, "aws_cloudfront_origin_access_control": false, "google_compute_resource_policy": false,
	} {
		if LooksLikeGrant(resourceType) != want {
			t.Errorf("%s: got %t", resourceType, !want)
		}
	}
}

func TestGrantsPageIsCurrent(t *testing.T) {
	const page, marker = "../../docs/grants.md", "<!-- Generated from here on. -->\n"
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(strings.ReplaceAll(string(data), "\r\n", "\n"), marker)
	want := prose + marker + grantTables(plannedTypes(t)) + childTable()
	if os.Getenv("UPDATE_GRANTS_PAGE") != "" {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if strings.ReplaceAll(string(data), "\r\n", "\n") != want {
		t.Error("docs/grants.md is out of date; run UPDATE_GRANTS_PAGE=1 go test ./checks/provider")
	}
}

// plannedTypes returns the resource types that a real provider planned in the recorded cases on permissions.
func plannedTypes(t *testing.T) map[string]bool {
	plans, _ := filepath.Glob("../../testdata/cases/permissions/*/plan.json")
	types, pattern := map[string]bool{}, regexp.MustCompile(`"mode":\s*"managed",\s*"type":\s*"(\w+)"`)
	for _, name := range plans {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range pattern.FindAllSubmatch(data, -1) {
			types[string(match[1])] = true
		}
	}
	return types
}

func grantTables(planned map[string]bool) string {
	var page strings.Builder
	page.WriteString("\n## Types\n\n| Type | Owns | Lost with its target | Lost with its principal | Tried | Source |\n|---|---|---|---|---|---|\n")
	listed := map[string]bool{}
	for _, row := range AllGrants() {
		if googleIAMGrant(row.Type) != nil || listed[row.Type+row.Inline] {
			continue
		}
		listed[row.Type+row.Inline] = true
		tried := "never"
		if row.Type == "postgresql_grant" {
			tried = "real server"
		} else if planned[row.Type] && (row.Inline == "" || isWrittenInACase(row)) {
			tried = "planned"
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s | %s | %s | %s |\n", strings.TrimSuffix(row.Type+"."+row.Inline, "."),
			[]string{"additive", "a role", "a principal", "the target"}[row.Owns], tiesOf(row, false), tiesOf(row, true), tried, sourceOf(row))
	}
	fmt.Fprintf(&page, "\n## Google IAM\n\nEach of these %d families has three types: `google_FAMILY_iam_member` is additive, `_iam_binding` owns a role\n"+
		"under one condition, and `_iam_policy` owns the target. All are lost with their principal:\n%s.\n\n"+
		"| Family | Argument | Lost with its target | Planned as | Source |\n|---|---|---|---|---|\n",
		len(googleFamilies), tiesOf(googleIAMGrant("google_project_iam_member"), true))
	for _, family := range googleFamilies {
		prefix := "google_" + family.name + "_iam_"
		forms := slices.DeleteFunc([]string{"member", "binding", "policy"}, func(form string) bool { return !planned[prefix+form] })
		row := googleIAMGrant(prefix + "member")
		fmt.Fprintf(&page, "| `%s` | `%s` | %s | %s | %s |\n",
			family.name, row.Target, tiesOf(row, false), cmp.Or(strings.Join(forms, ", "), "never"), sourceOf(row))
	}
	return page.String()
}

func isWrittenInACase(row *Grant) bool {
	files, _ := filepath.Glob("../../testdata/cases/permissions/*/head/*.tf")
	setting := regexp.MustCompile(`(?m)^  (dynamic ")?` + row.Inline + `"? +[={]`)
	return row.EvenUnset || slices.ContainsFunc(files, func(name string) bool {
		data, _ := os.ReadFile(name)
		return setting.Match(data)
	})
}

func tiesOf(row *Grant, principal bool) string {
	var names []string
	for _, objectRef := range row.ObjectRefs {
		for _, resourceType := range objectRef.Types {
			name := fmt.Sprintf([]string{"`%s`", "`%s` (?)", "not `%s`"}[objectRef.Fate], resourceType)
			if objectRef.Principal == principal && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return strings.Join(names, ", ")
}

func sourceOf(row *Grant) string {
	if strings.HasPrefix(row.Source, "https://") {
		return "[link](" + row.Source + ")"
	}
	return row.Source
}
