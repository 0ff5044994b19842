package provider

import (
	"cmp"
	"slices"
	"strings"
)

// googleFamily is what the provider's schema says of one set of _iam_member, _iam_binding and _iam_policy types.
// grantgen writes the list of them.
type googleFamily struct {
	name string
	// target is the grant's attribute that names the target, and within lists its other arguments.
	target, within string
	// targetName is the same name on the type google_NAME, or empty if there is no such type.
	targetName string
}

// googleException corrects what the schema suggests for a family.
type googleException struct {
	// family is set when the grants land in another family's policy.
	family     string
	targets    []string
	targetName string
	fate       Fate
	source     string
}

const googleIssues = "https://github.com/hashicorp/terraform-provider-google/issues/"

func googleExceptionFor(family string) googleException {
	machines := []string{"google_compute_instance", "google_compute_instance_from_template", "google_compute_instance_from_machine_image"}
	services := []string{"google_cloud_run_service", "google_cloud_run_v2_service"}
	guessed := func(name string, targets ...string) googleException {
		return googleException{targets: targets, targetName: name, fate: GrantMayBeLost, source: "the provider's schema"}
	}
	switch family {
	case "compute_instance":
		return googleException{targets: machines, source: "https://github.com/hashicorp/terraform/issues/26050"}
	case "iap_tunnel_instance":
		return googleException{targets: machines, targetName: "name", source: googleIssues + "5727"}
	case "cloud_run_service", "cloud_run_v2_service":
		return googleException{
			family: "cloud_run_service", targets: append(services, "google_cloudfunctions2_function"), source: googleIssues + "18831",
		}
	case "cloudfunctions_function", "cloudfunctions2_function":
		return googleException{source: googleIssues + "11650"}
	case "pubsub_topic", "pubsub_subscription":
		return googleException{source: googleIssues + "2301"}
	case "kms_crypto_key", "kms_key_ring":
		return googleException{fate: GrantSurvives, source: googleIssues + "7067"}
	case "project":
		return googleException{targetName: "project_id", source: googleIssues + "6308"}
	case "service_account":
		return googleException{targetName: "account_id"}
	case "dataproc_job":
		return guessed("reference.0.job_id", "google_dataproc_job")
	case "iap_tunnel_dest_group":
		return googleException{targetName: "group_name"}
	case "iap_web_backend_service":
		return googleException{targets: []string{"google_compute_backend_service"}, targetName: "name"}
	case "iap_web_region_backend_service":
		return googleException{targets: []string{"google_compute_region_backend_service"}, targetName: "name"}
	case "iap_web_cloud_run_service":
		return googleException{targets: services, targetName: "name"}
	case "iap_web_forwarding_rule_service":
		return googleException{targets: []string{"google_compute_global_forwarding_rule"}, targetName: "name"}
	case "iap_web_region_forwarding_rule_service":
		return googleException{targets: []string{"google_compute_forwarding_rule"}, targetName: "name"}
	case "iap_app_engine_version":
		return guessed("version_id", "google_app_engine_standard_app_version", "google_app_engine_flexible_app_version")
	case "iap_tunnel", "iap_web", "iap_web_type_compute":
		return guessed("project_id", "google_project")
	case "endpoints_service_consumers":
		return guessed("service_name", "google_endpoints_service")
	default:
		return googleException{}
	}
}

func googleIAMGrant(resourceType string) *Grant {
	rest, google := strings.CutPrefix(resourceType, "google_")
	cut := strings.LastIndex(rest, "_iam_")
	if !google || cut < 0 {
		return nil
	}
	at, found := slices.BinarySearchFunc(googleFamilies, rest[:cut], func(f googleFamily, name string) int {
		return strings.Compare(f.name, name)
	})
	if !found {
		return nil
	}
	family, exception := googleFamilies[at], googleExceptionFor(rest[:cut])
	row := &Grant{
		Type: resourceType, Family: "google_" + cmp.Or(exception.family, family.name),
		Target: family.target, Within: strings.Fields(family.within), Spelling: GooglePath,
		Role: []string{"role"}, Condition: []string{"condition.0.title", "condition.0.description", "condition.0.expression"},
		ObjectRefs: family.targetTies(exception), Source: cmp.Or(exception.source, googleIssues+"14343"),
	}
	switch rest[cut:] {
	case "_iam_member":
		row.Who = []string{"member"}
		row.ObjectRefs = append(row.ObjectRefs, googlePrincipals("member", NameFromID{"email", "basename(%s.id)"},
			NameFromID{"member", `"serviceAccount:${basename(%s.id)}"`})...)
	case "_iam_binding":
		row.Owns, row.Who, row.ForceNewArgument = OwnsRole, []string{"members"}, "role"
		row.ObjectRefs = append(row.ObjectRefs, googlePrincipals("members")...)
	case "_iam_policy":
		row.Owns, row.Document, row.Role, row.Condition = OwnsTarget, "policy_data", nil, nil
		row.ForceNewArgument, row.ObjectRefs = family.target, append(row.ObjectRefs, googlePrincipals("policy_data")...)
	default:
		return nil
	}
	switch family.name {
	case "project", "folder", "organization":
		switch row.Owns {
		case OwnsTarget:
			row.Vital = []string{"*"}
		case OwnsRole:
			row.Vital = []string{
				"roles/owner", "roles/iam.securityAdmin", "roles/resourcemanager.projectIamAdmin", "roles/resourcemanager.folderAdmin",
				"roles/resourcemanager.folderIamAdmin", "roles/resourcemanager.organizationAdmin",
			}
		default:
		}
	case "bigquery_dataset":
		row.Aliases, row.DropsRoleless = bigQueryRoles(), true
		if row.Owns == Additive {
			row.DropsRolelessBefore = "6.39.0"
		}
	case "storage_managed_folder":
		// A folder's name has slashes of its own.
		row.Spelling, row.ObjectRefs[0].Spelling, row.ObjectRefs[0].NamesFromID = PlainName, PlainName, nil
	}
	return row
}

func (f googleFamily) targetTies(exception googleException) []ObjectRef {
	name := cmp.Or(exception.targetName, f.targetName)
	if name == "" {
		return nil
	}
	objectRef := ObjectRef{
		Types: exception.targets, From: f.target, Name: name, Spelling: GooglePath, Fate: exception.fate,
		NamesFromID: carriedByPath(name),
	}
	if objectRef.Types == nil {
		objectRef.Types = []string{"google_" + f.name}
	}
	if f.name == "endpoints_service_consumers" {
		objectRef.From = "service_name"
	}
	for _, attribute := range strings.Fields(f.within) {
		objectRef.Within = append(objectRef.Within, [2]string{attribute, attribute})
	}
	if !slices.Contains(strings.Fields(f.within), "project") && f.target != "project" {
		// The project may still be part of a path.
		objectRef.Within = append(objectRef.Within, [2]string{"project", "project"})
	}
	return []ObjectRef{objectRef}
}

func googlePrincipals(from string, namesFromID ...NameFromID) []ObjectRef {
	objectRef := func(prefix, resourceType, name string) ObjectRef {
		return ObjectRef{Principal: true, Types: []string{resourceType}, From: from, Prefix: prefix, Name: name, Spelling: GooglePath}
	}
	account := objectRef("serviceAccount:", "google_service_account", "account_id")
	account.Within, account.FullName, account.NamesFromID = [][2]string{{"", "project"}}, "email", namesFromID
	return []ObjectRef{
		account,
		objectRef("group:", "google_cloud_identity_group", "group_key.0.id"),
		objectRef("group:", "googleworkspace_group", "email"),
		objectRef("user:", "googleworkspace_user", "primary_email"),
	}
}

func bigQueryRoles() map[string]string {
	return map[string]string{
		"OWNER": "roles/bigquery.dataOwner", "WRITER": "roles/bigquery.dataEditor", "READER": "roles/bigquery.dataViewer",
	}
}

func googleOtherGrants() []Grant {
	access := Grant{
		Type: "google_bigquery_dataset_access", Family: "google_bigquery_dataset",
		Target: "dataset_id", Within: []string{"project"}, Spelling: GooglePath,
		Who: []string{
			"user_by_email", "group_by_email", "domain", "special_group", "iam_member",
			"view {view.0.table_id}", "routine {routine.0.routine_id}", "dataset {dataset.0.dataset.0.dataset_id}",
		},
		Role: []string{"role"}, Aliases: bigQueryRoles(),
		Source: "https://github.com/hashicorp/terraform-provider-google/blob/main/website/docs/r/bigquery_dataset_iam.html.markdown",
	}
	inline := access
	inline.Type, inline.Owns, inline.Inline, inline.Each = "google_bigquery_dataset", OwnsTarget, "access", "access"
	access.Unique = true
	access.ObjectRefs = []ObjectRef{
		{
			Types: []string{"google_bigquery_dataset"}, From: "dataset_id", Name: "dataset_id", Spelling: GooglePath,
			Within: [][2]string{{"project", "project"}}, NamesFromID: carriedByPath("dataset_id"),
		},
		{
			Principal: true, Types: []string{"google_service_account"}, From: "user_by_email", Name: "account_id", Spelling: GooglePath,
			Within: [][2]string{{"", "project"}}, NamesFromID: carriedByPath("email"),
		},
	}
	return []Grant{access, inline}
}
