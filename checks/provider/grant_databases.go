package provider

import "strings"

func postgresGrants() []Grant {
	const repository = "https://github.com/cyrilgdn/terraform-provider-postgresql"
	role := func(from string, principal bool, fate Fate) ObjectRef {
		return ObjectRef{Principal: principal, Types: []string{"postgresql_role"}, From: from, Name: "name", Fate: fate, NamesFromID: carriedByID("name")}
	}
	privileges := Grant{
		Type: "postgresql_grant", Family: "postgresql_grant", Owns: OwnsPrincipal,
		Target: "database", Within: []string{"object_type", "schema", "objects", "columns"}, Parts: []string{"schema", "objects"},
		Who: []string{"role"}, Role: []string{"privileges"},
		ObjectRefs: []ObjectRef{
			{Types: []string{"postgresql_database"}, From: "database", Name: "name", NamesFromID: carriedByID("name")},
			{
				Types: []string{"postgresql_schema"}, From: "schema", Name: "name", Within: [][2]string{{"database", "database"}},
				NamesFromID: []NameFromID{{"name", `split(".", %s.id)[1]`}},
			},
			role("role", true, GrantLost),
		},
		Source: repository + "/blob/main/postgresql/resource_postgresql_grant.go",
	}
	defaults := privileges
	defaults.Type, defaults.Family, defaults.Source = "postgresql_default_privileges", "postgresql_default_privileges", "the provider's schema"
	defaults.Within, defaults.Parts = []string{"object_type", "schema", "owner"}, []string{"schema"}
	membership := Grant{
		Type: "postgresql_grant_role", Family: "postgresql_membership", Everywhere: "the server",
		Who: []string{"role"}, Role: []string{"grant_role"},
		ObjectRefs: []ObjectRef{role("grant_role", false, GrantMayBeLost), role("role", true, GrantMayBeLost)}, Source: repository + "/issues/285",
	}
	return []Grant{privileges, defaults, membership, {
		Type: "postgresql_role", Family: membership.Family, Owns: OwnsPrincipal, Inline: "roles", EvenUnset: true,
		Everywhere: membership.Everywhere, Who: []string{"name"}, Role: []string{"roles"}, Source: membership.Source,
	}}
}

func snowflakeGrants() []Grant {
	const issues = "https://github.com/snowflakedb/terraform-provider-snowflake/issues/"
	const object, schema, account = "on_schema_object.0.object_name", "on_schema.0.schema_name", "on_account_object.0.object_name"
	objectRef := func(from string, types ...string) ObjectRef {
		return ObjectRef{Types: types, From: from, Name: "name", Spelling: SQLName, Within: [][2]string{{"", "database"}, {"", "schema"}}}
	}
	holder := func(from string) ObjectRef {
		return ObjectRef{
			Principal: true, Types: []string{"snowflake_role", "snowflake_account_role", "snowflake_database_role"},
			From: from, Name: "name", Spelling: SQLName, Fate: GrantMayBeLost,
		}
	}
	// No source says how two resources for one privilege interact, so each counts as an entry of its own.
	var rows []Grant
	for kind, who := range map[string]string{"account_role": "account_role_name", "database_role": "database_role_name", "role": "role_name"} {
		rows = append(rows, Grant{
			Type: "snowflake_grant_privileges_to_" + kind, Family: "snowflake", Unique: true,
			Target: strings.Join([]string{object, schema, account}, "|"), Everywhere: "the Snowflake account", Spelling: SQLName,
			Who: []string{who}, Role: []string{"privileges"},
			ObjectRefs: []ObjectRef{
				objectRef(object, "snowflake_view", "snowflake_materialized_view", "snowflake_table", "snowflake_procedure*", "snowflake_function*"),
				objectRef(schema, "snowflake_schema"), objectRef(account, "snowflake_database"), holder(who),
			},
			Source: issues + "4392",
		})
	}
	for _, kind := range []string{"database", "schema", "table", "view", "materialized_view", "procedure", "function", "stage"} {
		target := objectRef(kind+"_name", "snowflake_"+kind)
		target.Within = [][2]string{{"database_name", "database"}, {"schema_name", "schema"}}
		rows = append(rows, Grant{
			Type: "snowflake_" + kind + "_grant", Family: "snowflake_" + kind, Unique: true,
			Target: kind + "_name", Everywhere: "the Snowflake account", Within: []string{"database_name", "schema_name"},
			Who: []string{"roles"}, Role: []string{"privilege"}, ObjectRefs: []ObjectRef{target, holder("roles")}, Source: issues + "867",
		})
	}
	return rows
}

func databricksGrants() []Grant {
	objectRef := func(from string, within ...string) ObjectRef {
		t := ObjectRef{Types: []string{"databricks_" + from, "databricks_sql_" + from}, From: from, Name: "name", Spelling: SQLName, Fate: GrantMayBeLost}
		for _, attribute := range within {
			t.Within = append(t.Within, [2]string{"", attribute})
		}
		return t
	}
	return []Grant{{
		Type: "databricks_grants", Family: "databricks", Owns: OwnsTarget, KindInTarget: true,
		Target: "table|view|materialized_view|volume|function|model|schema|catalog|external_location|storage_credential|credential|" +
			"foreign_connection|share|recipient|pipeline|metastore",
		Each: "grant", Who: []string{"principal"}, Role: []string{"privileges"},
		ObjectRefs: []ObjectRef{objectRef("catalog"), objectRef("schema", "catalog_name"), objectRef("table", "catalog_name", "schema_name")},
		Source:     "https://github.com/databricks/terraform-provider-databricks/issues/2705",
	}}
}
