// Package provider holds facts about resource types: what names an object, what replaces it, what holds data,
// and how one value can be spelled in several ways.
//
// It is part of the steadyplan program and is no public API.
package provider

import (
	"slices"
	"strings"
	"sync"
)

// Role is what a top-level attribute says about an object.
type Role uint8

// The roles.
const (
	// Setting may change while the object stays the same, unless it Forces a replacement.
	Setting Role = iota
	// Label is what people call an object that has no Name.
	Label
	// Name tells the object from the others in its place.
	Name
	// Place is the project, region or account that holds the object.
	Place
	// Output is set by the provider, or repeats another attribute.
	Output
)

// Type holds the facts about one resource type. It never changes, and is safe for concurrent use.
type Type struct {
	// Listed is false for a type in no table, of which any attribute might force a replacement.
	Listed bool
	// Generated is set for objects that exist only in the state, such as random_password.
	Generated bool
	// Names are the dotted paths of the attributes that name an object. Often there is none.
	Names []string
	// OnlyChildOf names the parent, for a type of which a parent can have only one.
	OnlyChildOf []string
	// Forcing are the paths, without indexes, at or below which a change replaces the object.
	Forcing []string

	roles    map[string]Role
	required []string
	byValue  map[string]func(old, next string) bool
}

var types sync.Map

// For returns the facts about a resource type. It has sound defaults for a provider that it does not know.
func For(resourceType string) *Type {
	if known, ok := types.Load(resourceType); ok {
		return known.(*Type)
	}
	facts := load(resourceType)
	// Only listed types are kept, so that a server's memory does not grow with the names that plans make up.
	if facts.Listed {
		types.Store(resourceType, facts)
	}
	return facts
}

// Role returns the role of a top-level attribute.
func (t *Type) Role(attribute string) Role { return t.roles[attribute] }

// Requires reports whether a top-level attribute must be set.
func (t *Type) Requires(attribute string) bool { return slices.Contains(t.required, attribute) }

// Forces reports whether a change at a dotted path, without indexes, is known to replace the object.
func (t *Type) Forces(path string) bool {
	return slices.ContainsFunc(t.Forcing, func(forcing string) bool { return within(path, forcing) })
}

// ForcesBelow reports whether a block holds an attribute that replaces the object.
func (t *Type) ForcesBelow(path string) bool {
	return slices.ContainsFunc(t.Forcing, func(forcing string) bool { return within(forcing, path) })
}

func within(inner, outer string) bool {
	return strings.HasPrefix(inner, outer) && (len(inner) == len(outer) || inner[len(outer)] == '.')
}

// IsCosmetic reports whether nearly every provider changes the attribute in place.
func IsCosmetic(attribute string) bool {
	return slices.Contains([]string{"tags", "labels", "description", "comment", "deletion_protection", "force_destroy"}, attribute)
}

// OnlyGrows reports whether lowering a number replaces the object, or fails, although raising it does not.
func OnlyGrows(path string) bool {
	return slices.Contains([]string{
		"size", "size_gb", "disk_size", "disk_size_gb", "volume_size", "allocated_storage", "storage_mb", "num_partitions",
	}, lastStep(path))
}

// IsIdentity reports whether an attribute, given as a dotted path, names an object, its place or its parent.
// Such values are compared across spellings, which a digest would prevent.
func IsIdentity(resourceType, path string) bool {
	facts := For(resourceType)
	if role := facts.Role(path); role == Name || role == Place || slices.Contains(facts.Names, path) {
		return true
	}
	name := lastStep(path)
	return slices.Contains([]string{
		"id", "arn", "name", "self_link", "project", "region", "zone", "location", "namespace", "bucket", "network", "subnetwork",
	}, name) || strings.HasSuffix(name, "_name") || strings.HasSuffix(name, "_arn")
}

func lastStep(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

// IsSlot reports whether an attribute is of the kind that is dealt out by position, such as an address range or a zone.
// An object that shifts may get another and still be meant as the same object.
func IsSlot(path string) bool {
	for word := range strings.SplitSeq(lastStep(path), "_") {
		switch word {
		case "cidr", "prefixes", "ip", "ips", "address", "port", "priority", "number", "subnet", "subnetwork", "zones":
			return true
		}
	}
	return path == "zone" || path == "availability_zone" || path == "availability_zone_id"
}

// IsContent reports whether a required attribute says what an object holds or allows, rather than which object it is.
func IsContent(attribute string) bool {
	return slices.Contains([]string{"policy", "value", "content", "data", "body", "document", "key", "permission", "status"},
		attribute[strings.LastIndexByte(attribute, '_')+1:])
}
