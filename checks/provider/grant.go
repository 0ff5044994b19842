package provider

import (
	"slices"
	"strings"
	"sync"
)

// Grant says how one resource type gives access: who gets which role, on what, under which condition.
//
// Attributes are named by dotted paths, in which * stands for every element. "a|b" is the first of the two that is set,
// and "role/{a}" puts a label before the value.
type Grant struct {
	Type string
	// Child is set, in place of Type, in the rows of children.
	Child *Child
	// Family is shared by the types that write to the same list of entries.
	Family string
	Owns   Ownership
	// Destroy says what the provider removes along with the resource.
	Destroy Removal
	// Unique is set when the service refuses a duplicate, so that two resources never stand for one entry.
	Unique bool
	// OnePerRole is set when it is a duplicate under any other condition too.
	OnePerRole bool
	// Parent is set when other grants are stored on this one.
	Parent bool
	// CreateFirst is set when create_before_destroy is safe.
	CreateFirst bool
	// Inline names the argument that holds the grants, on a type that is much else besides. It counts only where
	// the configuration sets it, unless EvenUnset.
	Inline    string
	EvenUnset bool
	// ForceNewArgument names an attribute in which an unknown value replaces the grant, on a type that updates its principals in place.
	ForceNewArgument string
	// Vital lists the roles, or * for all, whose brief absence can take from the apply the right to put them back.
	Vital []string
	// DropsRoleless is set when every write also removes the target's entries that have no role.
	DropsRoleless bool

	// Target names what access is given to. Without one, Everywhere does.
	Target     string
	Everywhere string
	// Within tells apart targets of one name, and Parts are those of its attributes that reports add to the name.
	Within, Parts []string
	Spelling      NameStyle

	// Each is a nested block that Who and Role are read from, once for each of its repetitions.
	Each                 string
	Who, Role, Condition []string
	// Document holds a Google or AWS policy as JSON, in place of Who and Role.
	Document string
	// Aliases maps a role's other names to its usual one.
	Aliases map[string]string

	// ObjectRefs are the objects whose re-creation matters. The first tie that lists a type speaks for it, once for the
	// target and once for each attribute of the principal.
	ObjectRefs []ObjectRef
	// Source is where the row's facts come from.
	Source string
}

// Ownership is how much of a target's entries a resource decides alone.
type Ownership int

// The kinds of ownership. All but Additive are authoritative.
const (
	Additive Ownership = iota
	OwnsRole
	OwnsPrincipal
	OwnsTarget
)

// Removal is what destroying a resource takes away.
type Removal int

// The kinds of removal.
const (
	RemovesOwned Removal = iota
	RemovesListed
	RemovesNothing
)

// NameStyle is a way of writing an object's name together with its place.
type NameStyle int

// The styles. Each also takes a bare name.
const (
	PlainName NameStyle = iota
	GooglePath
	AWSARN
	AzureID
	SQLName
)

// ObjectRef links a grant to an object that it is stored on, or that it is given to.
type ObjectRef struct {
	Principal bool
	// Types are the object's resource types. One that ends in * is a prefix.
	Types []string
	// From is the grant's attribute that names the object, after Prefix. Name is the object's own.
	From, Prefix, Name string
	// FullName is the attribute of the object that From really holds, where Name is only a part of it.
	FullName string
	// Under is the attribute of the object that From has before its name and a slash.
	Under string
	// Nested is set when From is a path that begins with the object's.
	Nested bool
	// While holds an attribute of the object and a word, if the object is only a principal while the one has the other.
	While [2]string
	Guard *Guard
	// Container is set for an object that can hold anything. The remedy is to keep it, so no edit ties its contents to it.
	Container bool
	// Within pairs further attributes of the grant with those of the object.
	Within   [][2]string
	Spelling NameStyle
	Fate     Fate
	// Unnoticed is set when the dead grant still looks right to the provider, so that a second apply does not help.
	Unnoticed bool
	// NamesFromID are set only where an unknown value in From replaces the grant.
	NamesFromID []NameFromID
}

// Covers reports whether the tie is about the resource type.
func (t *ObjectRef) Covers(resourceType string) bool { return listsType(t.Types, resourceType) }

func listsType(types []string, resourceType string) bool {
	return slices.ContainsFunc(types, func(listed string) bool {
		prefix, open := strings.CutSuffix(listed, "*")
		return listed == resourceType || open && strings.HasPrefix(resourceType, prefix)
	})
}

// Fate is what becomes of a grant when an object is deleted and created again.
type Fate int

// The fates. Only GrantLost ever blocks.
const (
	GrantLost Fate = iota
	GrantMayBeLost
	GrantSurvives
)

// NameFromID is a way to write an attribute's value so that it is unknown while its object is being replaced.
type NameFromID struct {
	// Attribute is HCL, such as metadata[0].name. In Expression, %s stands for the object.
	Attribute, Expression string
}

// carriedByID is for an object whose id is its name, and carriedByPath for one whose id ends in it.
func carriedByID(attribute string) []NameFromID { return []NameFromID{{attribute, "%s.id"}} }

func carriedByPath(attribute string) []NameFromID {
	return []NameFromID{{attribute, "basename(%s.id)"}}
}

var writtenGrants = sync.OnceValue(func() map[string][]*Grant {
	byType := map[string][]*Grant{}
	for _, row := range slices.Concat(googleOtherGrants(), awsGrants(), azureGrants(), kubernetesGrants(), githubGrants(), groupGrants(),
		postgresGrants(), snowflakeGrants(), databricksGrants(), ibmGrants()) {
		byType[row.Type] = append(byType[row.Type], &row)
	}
	return byType
})

// GrantsOf returns the rows of a resource type: none for most, and several for a type with several inline lists.
func GrantsOf(resourceType string) []*Grant {
	if row := googleIAMGrant(resourceType); row != nil {
		return []*Grant{row}
	}
	return writtenGrants()[resourceType]
}

// AllGrants returns every row, in order of type.
func AllGrants() []*Grant {
	var rows []*Grant
	for _, family := range googleFamilies {
		for _, form := range []string{"member", "binding", "policy"} {
			rows = append(rows, googleIAMGrant("google_"+family.name+"_iam_"+form))
		}
	}
	for _, written := range writtenGrants() {
		rows = append(rows, written...)
	}
	slices.SortStableFunc(rows, func(a, b *Grant) int { return strings.Compare(a.Type, b.Type) })
	return rows
}

// LooksLikeGrant reports whether a type's name suggests that it gives access.
func LooksLikeGrant(resourceType string) bool {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(resourceType+"_", "_"+word+"_") })
	}
	return has("grant", "grants", "permission", "permissions", "acl", "collaborator", "collaborators", "role_assignment",
		"account_assignment", "application_assignment", "role_binding", "role_member", "access_policy", "access_control",
		"resource_policy", "iam_member", "iam_binding", "group_member", "group_membership", "team_membership") &&
		!has("network_acl", "web_acl", "permission_set", "copy_grant", "origin_access_control", "context_manager",
			"compute_resource_policy", "shared_access_policy")
}

// IsPolicyBuilder reports whether a data source only writes its arguments out as a policy document.
func IsPolicyBuilder(dataType string) bool {
	return dataType == "aws_iam_policy_document" || dataType == "google_iam_policy"
}
