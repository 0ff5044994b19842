package provider

import (
	_ "embed" // For the table.
	"strings"
)

//go:embed unique_names.tsv
var uniqueNames string

// UniqueName says what no two objects of a type can share.
type UniqueName struct {
	// Name and Scope are dotted paths. Objects that differ in any of them can exist side by side.
	Name  string
	Scope []string
	// Source is where the fact comes from. It is empty for one that was not checked.
	Source string
}

// UniqueNameOf fails for a type whose names may repeat, and for one that it does not know.
func UniqueNameOf(resourceType string) (UniqueName, bool) {
	columns, found := rowOfKind(uniqueNames, resourceType)
	if !found {
		return UniqueName{}, false
	}
	paths := column(columns, 0)
	return UniqueName{Name: paths[0], Scope: paths[1:], Source: strings.Join(column(columns, 1), " ")}, true
}

// rowOfKind is row for a table that has the kubernetes provider's types once, without their _v1.
func rowOfKind(table, resourceType string) ([]string, bool) {
	columns, found := row(table, resourceType)
	if !found && strings.HasPrefix(resourceType, "kubernetes_") {
		return row(table, strings.TrimSuffix(resourceType, "_v1"))
	}
	return columns, found
}
