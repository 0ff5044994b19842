package provider

import (
	_ "embed" // Tables are searched where they lie in the binary, so starting up costs nothing.
	"slices"
	"strings"
)

var (
	// schemas is written by generate, while corrections is edited directly.
	//go:embed schemas.tsv
	schemas string
	//go:embed corrections.tsv
	corrections string
)

// row returns the columns that follow a key in a table of sorted lines. Comments sort first.
func row(table, key string) (columns []string, found bool) {
	for table != "" {
		start := strings.LastIndexByte(table[:len(table)/2], '\n') + 1
		line, after, _ := strings.Cut(table[start:], "\n")
		first, rest, _ := strings.Cut(line, "\t")
		switch {
		case first == key:
			return strings.Split(rest, "\t"), true
		case first < key:
			table = after
		default:
			table = table[:start]
		}
	}
	return nil, false
}

func column(columns []string, i int) []string {
	if i >= len(columns) {
		return nil
	}
	return strings.Fields(columns[i])
}

var (
	places = []string{
		"project", "region", "location", "resource_group_name", "namespace", "subscription_id", "account", "account_id",
		"organization", "org_id", "project_id", "catalog_id", "aws_account_id",
	}
	labels = []string{"display_name", "description", "title", "comment", "alias", "name_prefix", "friendly_name", "keepers", "triggers"}
	// outputs holds also for a type in no table.
	outputs = []string{
		"id", "arn", "crn", "self_link", "etag", "timeouts", "tags_all", "effective_labels", "terraform_labels", "effective_annotations",
	}
	generators = []string{"random", "tls", "time", "null", "terraform"}
)

func load(resourceType string) *Type {
	schema, listed := row(schemas, resourceType)
	// The kubernetes provider has every type twice, and corrections has it once.
	correction, corrected := row(corrections, strings.TrimSuffix(resourceType, "_v1"))
	prefix, _, _ := strings.Cut(resourceType, "_")
	t := &Type{
		Listed: listed || corrected, Generated: slices.Contains(generators, prefix),
		Forcing: append(column(schema, 0), column(correction, 1)...), required: column(schema, 2), byValue: byValue[resourceType], roles: map[string]Role{},
	}
	if len(column(correction, 1)) == 0 {
		t.Forcing = append(t.Forcing, slices.DeleteFunc(column(schema, 1), IsCosmetic)...)
	}
	readOnly := append(column(schema, 3), outputs...)
	switch t.Names = column(correction, 0); {
	case slices.Equal(t.Names, []string{"-"}):
		t.Names = nil
	case len(t.Names) == 0:
		t.Names = t.usualNames(resourceType, readOnly)
	}
	t.OnlyChildOf = OnlyChildOf(resourceType)

	t.assign(Label, labels, []string{"name", "triggers_replace"}, column(correction, 2))
	for _, place := range places {
		if !t.Listed || t.Forces(place) {
			t.roles[place] = Place
		}
	}
	t.assign(Output, readOnly)
	t.assign(Name, t.Names)
	return t
}

func (t *Type) assign(role Role, groups ...[]string) {
	for _, attribute := range slices.Concat(groups...) {
		t.roles[attribute] = role
	}
}

// usualNames follows the providers' habit of calling an aws_eks_node_group's name either name or node_group_name.
func (t *Type) usualNames(resourceType string, readOnly []string) []string {
	if t.Forces("metadata.name") {
		return []string{"metadata.0.name", "metadata.0.namespace"}
	}
	var names []string
	for _, kind, more := strings.Cut(resourceType, "_"); more && !t.Generated; _, kind, more = strings.Cut(kind, "_") {
		for _, name := range []string{kind + "_name", kind + "_id", kind + "_identifier"} {
			if !t.Listed || t.Forces(name) {
				names = append(names, name)
			}
		}
	}
	// Beside an identifier that cannot change, a name that can is only a label.
	if !slices.Contains(readOnly, "name") && (t.Forces("name") || !t.Listed || len(names) == 0 && !t.Generated) {
		names = append(names, "name")
	}
	return names
}
