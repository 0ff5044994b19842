package provider

const azureIssues = "https://github.com/hashicorp/terraform-provider-azurerm/issues/"

func azureGrants() []Grant {
	scope := func(from string, fate Fate, types ...string) ObjectRef {
		return ObjectRef{
			Types: types, From: from, Name: "name", Spelling: AzureID, Within: [][2]string{{"", "resource_group_name"}},
			Fate: fate, NamesFromID: carriedByPath("name"),
		}
	}
	principals := func(from string) []ObjectRef {
		return []ObjectRef{
			{Principal: true, From: from, Types: []string{"azurerm_user_assigned_identity"}, Name: "principal_id", Spelling: AzureID},
			{Principal: true, From: from, Types: []string{"azuread_service_principal", "azuread_group", "azuread_user"}, Name: "object_id", Spelling: AzureID},
			{
				Principal: true, From: from, Types: []string{"azurerm_*"}, Name: "identity.0.principal_id", Spelling: AzureID,
				While: [2]string{"identity.0.type", "SystemAssigned"},
			},
		}
	}
	policy := Grant{
		Type: "azurerm_key_vault_access_policy", Family: "azurerm_key_vault", Target: "key_vault_id", Spelling: AzureID,
		Who: []string{"object_id"}, Condition: []string{"application_id"},
		Role: []string{
			"secret {secret_permissions}", "key {key_permissions}", "certificate {certificate_permissions}", "storage {storage_permissions}",
		},
		Source: azureIssues + "13977",
	}
	inline := policy
	inline.Type, inline.Target, inline.Owns, inline.Inline, inline.Each = "azurerm_key_vault", "id|name", OwnsTarget, "access_policy", "access_policy"
	policy.Unique, policy.ObjectRefs = true, append(principals("object_id"), scope("key_vault_id", GrantMayBeLost, "azurerm_key_vault"))
	return []Grant{policy, inline, {
		Type: "azurerm_role_assignment", Family: "azurerm_role_assignment", Unique: true, OnePerRole: true, Target: "scope", Spelling: AzureID,
		Who: []string{"principal_id"}, Role: []string{"role_definition_name|role_definition_id"}, Condition: []string{"condition"},
		ObjectRefs: append(principals("principal_id"),
			scope("scope", GrantSurvives, "azurerm_storage_container"),
			scope("scope", GrantMayBeLost, "azurerm_storage_share", "azurerm_storage_queue", "azurerm_storage_table", "azurerm_key_vault_*"),
			scope("scope", GrantLost, "azurerm_*")),
		Source: azureIssues + "15557",
	}}
}

func kubernetesGrants() []Grant {
	var rows []Grant
	for _, version := range []string{"", "_v1"} {
		binding := Grant{
			Type: "kubernetes_cluster_role_binding" + version, Family: "kubernetes_cluster_role_binding", Unique: true,
			Everywhere: "the cluster", Who: []string{"subject.*.name"}, Role: []string{"role_ref.0.name"},
			Condition: []string{"metadata.0.name"}, Source: "Kubernetes' documentation",
		}
		rows = append(rows, binding)
		binding.Type, binding.Family, binding.Target = "kubernetes_role_binding"+version, "kubernetes_role_binding", "metadata.0.namespace"
		binding.ObjectRefs = []ObjectRef{{
			Types: []string{"kubernetes_namespace", "kubernetes_namespace_v1"}, From: "metadata.0.namespace", Name: "metadata.0.name",
			NamesFromID: []NameFromID{{"metadata[0].name", "%s.id"}, {"metadata.0.name", "%s.id"}},
		}}
		rows = append(rows, binding)
	}
	return rows
}

func githubGrants() []Grant {
	const source = "GitHub's page on deleting a repository"
	repository := ObjectRef{Types: []string{"github_repository"}, From: "repository", Name: "name", NamesFromID: carriedByID("name")}
	team := func(from string, principal bool) ObjectRef {
		return ObjectRef{Principal: principal, Types: []string{"github_team"}, From: from, Name: "slug", Fate: GrantMayBeLost}
	}
	access := func(resourceType, family, who string, objectRefs ...ObjectRef) Grant {
		return Grant{
			Type: resourceType, Family: family, Owns: OwnsPrincipal, Target: "repository", Who: []string{who}, Role: []string{"permission"},
			ObjectRefs: append(objectRefs, repository), Source: source,
		}
	}
	teams := access("github_repository_collaborators", "github_repository_team", "team {team_id}")
	teams.Owns, teams.Each = OwnsTarget, "team"
	users := access("github_repository_collaborators", "github_repository_user", "username")
	users.Owns, users.Each = OwnsTarget, "user"
	return []Grant{
		access("github_team_repository", "github_repository_team", "team {team_id}", team("team_id", true)),
		access("github_repository_collaborator", "github_repository_user", "username"),
		users, teams,
		{
			Type: "github_team_membership", Family: "github_team", Owns: OwnsPrincipal, Target: "team_id",
			Who: []string{"username"}, Role: []string{"role"}, ObjectRefs: []ObjectRef{team("team_id", false)}, Source: "the provider's schema",
		},
		{
			Type: "github_team_members", Family: "github_team", Owns: OwnsTarget, Destroy: RemovesListed, Target: "team_id", Each: "members",
			Who: []string{"username"}, Role: []string{"role"}, ObjectRefs: []ObjectRef{team("team_id", false)},
			Source: "https://github.com/integrations/terraform-provider-github/issues/2068",
		},
	}
}

// groupGrants are a directory's whole lists of members, and the single memberships that they undo.
func groupGrants() []Grant {
	const source = "the provider's documentation"
	return []Grant{
		{
			Type: "azuread_group", Family: "azuread_group", Owns: OwnsTarget, Inline: "members", Target: "object_id|display_name", Spelling: AzureID,
			Who: []string{"members"}, Source: source,
		},
		{
			Type: "azuread_group_member", Family: "azuread_group", Unique: true, Target: "group_object_id", Spelling: AzureID,
			Who: []string{"member_object_id"}, Source: source,
		},
	}
}

func ibmGrants() []Grant {
	instance := func(from string) ObjectRef {
		return ObjectRef{Types: []string{"ibm_resource_instance", "ibm_database"}, From: from, Name: "guid", Fate: GrantMayBeLost}
	}
	rows := []Grant{{
		Type: "ibm_iam_authorization_policy", Family: "ibm_authorization", Unique: true, CreateFirst: true,
		Target: "target_service_name", Everywhere: "the IBM Cloud account",
		Within: []string{"target_resource_instance_id", "target_resource_type", "target_resource_group_id", "source_resource_instance_id"},
		Who:    []string{"source_service_name|subject_attributes.*.value"}, Role: []string{"roles"},
		Condition:  []string{"resource_attributes.*.value"},
		ObjectRefs: []ObjectRef{instance("target_resource_instance_id"), instance("source_resource_instance_id")},
		Source:     "https://github.com/terraform-ibm-modules/terraform-ibm-cos/pull/764",
	}}
	for _, holder := range []struct{ kind, who, principal string }{
		{"access_group", "access_group_id", "ibm_iam_access_group"},
		{"service", "iam_service_id|iam_id", "ibm_iam_service_id"},
		{"trusted_profile", "profile_id|iam_id", "ibm_iam_trusted_profile"},
		{"user", "ibm_id", ""},
	} {
		row := Grant{
			Type: "ibm_iam_" + holder.kind + "_policy", Family: "ibm_access", Unique: true, CreateFirst: true,
			Target: "resources.0.service", Everywhere: "the IBM Cloud account",
			Within: []string{"resources.0.resource_instance_id", "resources.0.resource_group_id", "resources.0.resource"},
			Who:    []string{holder.who}, Role: []string{"roles"}, Condition: []string{"resource_attributes.*.value"},
			ObjectRefs: []ObjectRef{instance("resources.0.resource_instance_id")}, Source: "the provider's documentation",
		}
		if holder.principal != "" {
			row.ObjectRefs = append(row.ObjectRefs, ObjectRef{Principal: true, Types: []string{holder.principal}, From: holder.who, Name: "id", Fate: GrantMayBeLost})
		}
		rows = append(rows, row)
	}
	return rows
}
