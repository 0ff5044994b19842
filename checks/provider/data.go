package provider

import (
	_ "embed" // For the table.
	"slices"
	"strings"
)

//go:embed data.tsv
var dataTable string

// Store describes a type whose objects hold data that their configuration cannot bring back.
type Store struct {
	// Noun is what such an object is called, such as bucket.
	Noun string
	// Expendable is set for what teams often mean to throw away: caches, logs and backups.
	Expendable bool
	// Unless lists the settings under which destroying an object loses nothing.
	Unless []Condition
}

// Condition holds when the attribute at a dotted path has the value or, if Value is empty, is set at all.
type Condition struct{ Attribute, Value string }

// abandoning are the ways in which providers let go of an object without deleting it.
var abandoning = []Condition{{"deletion_policy", "ABANDON"}, {"skip_destroy", "true"}, {"archive_on_destroy", "true"}}

// HoldsData reports whether destroying an object of the type can lose data. It says no for a type that it does not know.
func HoldsData(resourceType string) (Store, bool) {
	columns, found := rowOfKind(dataTable, resourceType)
	if !found {
		return Store{}, false
	}
	noun := columns[0]
	store := Store{Noun: noun, Expendable: noun == "cache" || noun == "log store" || noun == "backup", Unless: slices.Clone(abandoning)}
	for _, condition := range column(columns, 1) {
		attribute, value, _ := strings.Cut(condition, "=")
		store.Unless = append(store.Unless, Condition{attribute, value})
	}
	return store, true
}

// ReclaimPolicyOf returns the dotted path at which a Kubernetes volume or storage class says whether data outlives a claim.
func ReclaimPolicyOf(resourceType string) string {
	switch strings.TrimSuffix(resourceType, "_v1") {
	case "kubernetes_persistent_volume":
		return "spec.0.persistent_volume_reclaim_policy"
	case "kubernetes_storage_class":
		return "reclaim_policy"
	default:
		return ""
	}
}
