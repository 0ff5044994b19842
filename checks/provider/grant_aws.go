package provider

import "slices"

const (
	awsIssues        = "https://github.com/hashicorp/terraform-provider-aws/issues/"
	awsPrincipalPage = "AWS's page on the Principal element"
	awsProviderDocs  = "the provider's documentation"
)

func awsGrants() []Grant {
	return slices.Concat(awsIdentityGrants("role"), awsIdentityGrants("user"), awsIdentityGrants("group"),
		awsRoleGrants(), awsResourcePolicies(), awsServiceGrants())
}

// awsIdentity ties a grant to the role, user or group that it names by its bare name.
func awsIdentity(kind, from string, fate Fate, namesFromID ...NameFromID) ObjectRef {
	return ObjectRef{Principal: true, Types: []string{"aws_iam_" + kind}, From: from, Name: "name", Fate: fate, NamesFromID: namesFromID}
}

// awsPrincipals ties a grant to the roles and users that it names by ARN, which AWS stores as their unique ids.
func awsPrincipals(from string, fate Fate, namesFromID ...NameFromID) ObjectRef {
	return ObjectRef{
		Principal: true, Types: []string{"aws_iam_role", "aws_iam_user"}, From: from, Name: "name", Spelling: AWSARN,
		Within: [][2]string{{"", "path"}}, Fate: fate, NamesFromID: namesFromID,
	}
}

func awsTarget(resourceType, from, name string, fate Fate) ObjectRef {
	return ObjectRef{
		Types: []string{resourceType}, From: from, Name: name, Spelling: AWSARN, Within: [][2]string{{"region", "region"}},
		Fate: fate, NamesFromID: carriedByID(name),
	}
}

func awsAccountGrant(resourceType, family, role, source string, who ...string) Grant {
	return Grant{Type: resourceType, Family: family, Everywhere: "the AWS account", Who: who, Role: []string{role}, Source: source}
}

func awsIdentityGrants(kind string) []Grant {
	prefix, who, named := "aws_iam_"+kind, kind+"/{"+kind+"}", kind+"/{"+kind+"_name}"
	rows := []Grant{
		awsAccountGrant(prefix+"_policy_attachment", "aws_attachment", "policy_arn", awsIssues+"46270", who),
		awsAccountGrant(prefix+"_policy", "aws_inline_policy", "name", awsIssues+"32529", who),
		awsAccountGrant(prefix+"_policy_attachments_exclusive", "aws_attachment", "policy_arns", awsProviderDocs, named),
		awsAccountGrant(prefix+"_policies_exclusive", "aws_inline_policy", "policy_names", awsProviderDocs, named),
	}
	for i := range rows[:2] {
		rows[i].ObjectRefs = []ObjectRef{awsIdentity(kind, kind, GrantLost, carriedByID("name")...)}
		exclusive := &rows[i+2]
		exclusive.Owns, exclusive.Destroy = OwnsPrincipal, RemovesNothing
		exclusive.ObjectRefs = []ObjectRef{awsIdentity(kind, kind+"_name", GrantMayBeLost)}
	}
	return rows
}

func awsRoleGrants() []Grant {
	const pull = "https://github.com/hashicorp/terraform-provider-aws/pull/5904"
	everywhere := awsAccountGrant("aws_iam_policy_attachment", "aws_attachment", "policy_arn",
		"https://github.com/hashicorp/terraform/issues/4165", "role/{roles}", "user/{users}", "group/{groups}")
	everywhere.Owns, everywhere.Destroy = OwnsRole, RemovesListed
	everywhere.ObjectRefs = []ObjectRef{
		awsIdentity("role", "roles", GrantLost), awsIdentity("user", "users", GrantLost), awsIdentity("group", "groups", GrantLost),
	}
	managed := awsAccountGrant("aws_iam_role", "aws_attachment", "managed_policy_arns", pull, "role/{name}")
	managed.Owns, managed.Inline = OwnsPrincipal, "managed_policy_arns"
	inline := awsAccountGrant("aws_iam_role", "aws_inline_policy", "inline_policy.*.name", pull, "role/{name}")
	inline.Owns, inline.Inline = OwnsPrincipal, "inline_policy"
	trust := Grant{
		Type: "aws_iam_role", Family: "aws_trust", Owns: OwnsTarget, Unique: true, Inline: "assume_role_policy", EvenUnset: true,
		Target: "name", Document: "assume_role_policy", ObjectRefs: []ObjectRef{awsPrincipals("assume_role_policy", GrantLost)},
		Source: awsPrincipalPage,
	}
	return []Grant{everywhere, managed, inline, trust}
}

func awsResourcePolicies() []Grant {
	policy := func(resourceType, document string, target ObjectRef) Grant {
		return Grant{
			Type: resourceType, Family: resourceType, Owns: OwnsTarget, Target: target.From, Within: []string{"region"},
			Spelling: AWSARN, Document: document, ObjectRefs: []ObjectRef{target, awsPrincipals(document, GrantLost)}, Source: awsPrincipalPage,
		}
	}
	bucket := policy("aws_s3_bucket_policy", "policy", awsTarget("aws_s3_bucket", "bucket", "bucket", GrantLost))
	// A bucket's name is the same in every region.
	bucket.Within, bucket.ObjectRefs[0].Within, bucket.Source = nil, nil, awsIssues+"43060"
	bucket.ForceNewArgument = "bucket"
	queue := awsTarget("aws_sqs_queue", "queue_url", "name", GrantLost)
	queue.NamesFromID = carriedByPath("name")
	rows := []Grant{
		bucket,
		policy("aws_ecr_repository_policy", "policy", awsTarget("aws_ecr_repository", "repository", "name", GrantLost)),
		policy("aws_sqs_queue_policy", "policy", queue),
		policy("aws_sns_topic_policy", "policy", awsTarget("aws_sns_topic", "arn", "name", GrantMayBeLost)),
		policy("aws_kms_key_policy", "policy", awsTarget("aws_kms_key", "key_id", "key_id", GrantMayBeLost)),
		policy("aws_secretsmanager_secret_policy", "policy", awsTarget("aws_secretsmanager_secret", "secret_arn", "arn", GrantMayBeLost)),
		policy("aws_efs_file_system_policy", "policy", awsTarget("aws_efs_file_system", "file_system_id", "id", GrantMayBeLost)),
		policy("aws_dynamodb_resource_policy", "policy", awsTarget("aws_dynamodb_table", "resource_arn", "name", GrantMayBeLost)),
		policy("aws_backup_vault_policy", "policy", awsTarget("aws_backup_vault", "backup_vault_name", "name", GrantMayBeLost)),
		policy("aws_cloudwatch_event_bus_policy", "policy", awsTarget("aws_cloudwatch_event_bus", "event_bus_name", "name", GrantMayBeLost)),
		policy("aws_opensearch_domain_policy", "access_policies", awsTarget("aws_opensearch_domain", "domain_name", "domain_name", GrantMayBeLost)),
	}
	// These targets take the same policy as an argument of their own.
	for _, row := range rows {
		target := row.ObjectRefs[0]
		if slices.Contains([]string{
			"aws_s3_bucket", "aws_sqs_queue", "aws_sns_topic", "aws_kms_key", "aws_secretsmanager_secret", "aws_opensearch_domain",
		}, target.Types[0]) {
			row.Type, row.Inline, row.Target, row.ForceNewArgument = target.Types[0], row.Document, target.Name, ""
			row.ObjectRefs, row.Source = row.ObjectRefs[1:], awsProviderDocs
			rows = append(rows, row)
		}
	}
	return rows
}

func awsServiceGrants() []Grant {
	const eksIssue = "https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3329"
	byARN := NameFromID{"name", "basename(%s.arn)"}
	alias := awsTarget("aws_lambda_alias", "qualifier", "name", GrantLost)
	alias.Within = append(alias.Within, [2]string{"function_name", "function_name"})
	alias.NamesFromID = []NameFromID{{"name", `element(split(":", %s.id), 7)`}}
	cluster := awsTarget("aws_eks_cluster", "cluster_name", "name", GrantLost)
	entrant := awsPrincipals("principal_arn", GrantLost, byARN)
	entrant.Unnoticed = true
	entry := ObjectRef{
		Principal: true, Types: []string{"aws_eks_access_entry"}, From: "principal_arn", Name: "principal_arn",
		Within: [][2]string{{"cluster_name", "cluster_name"}, {"region", "region"}},
	}
	// A dead grantee reads back as its old unique id, at which the provider's refresh fails.
	grantee := awsPrincipals("grantee_principal", GrantLost, byARN)
	grantee.Unnoticed = true
	return []Grant{
		{
			Type: "aws_lambda_permission", Family: "aws_lambda_permission", Unique: true,
			Target: "function_name", Within: []string{"region", "qualifier", "source_arn"}, Parts: []string{"qualifier"}, Spelling: AWSARN,
			Who: []string{"principal"}, Role: []string{"action"}, Condition: []string{"statement_id"},
			ObjectRefs: []ObjectRef{
				awsTarget("aws_lambda_function", "function_name", "function_name", GrantLost), alias,
				awsPrincipals("principal", GrantLost, byARN),
			},
			Source: awsIssues + "46632",
		},
		{
			Type: "aws_kms_grant", Family: "aws_kms_grant", Unique: true, Target: "key_id", Within: []string{"region"}, Spelling: AWSARN,
			Who: []string{"grantee_principal"}, Role: []string{"operations"}, Condition: []string{"name"},
			ObjectRefs: []ObjectRef{grantee}, Source: "the provider's source",
		},
		{
			Type: "aws_eks_access_entry", Family: "aws_eks_access_entry", Unique: true, Parent: true, Target: "cluster_name", Within: []string{"region"},
			Who: []string{"principal_arn"}, ObjectRefs: []ObjectRef{cluster, entrant}, Source: eksIssue,
		},
		{
			Type: "aws_eks_access_policy_association", Family: "aws_eks_access_policy", Target: "cluster_name", Within: []string{"region"},
			Who: []string{"principal_arn"}, Role: []string{"policy_arn"},
			ObjectRefs: []ObjectRef{cluster, entry, awsPrincipals("principal_arn", GrantMayBeLost)}, Source: eksIssue,
		},
	}
}
