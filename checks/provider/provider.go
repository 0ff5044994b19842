// Package provider holds facts about resource types: what names an object, what replaces it, what holds data,
// and how one value can be spelled in several ways.
//
// It is part of the steadyplan program and is no public API.
package provider

import "strings"

// IsIdentity reports whether an attribute, given as a dotted path, names an object, its place or its parent.
// Such values are compared across spellings, which a digest would prevent.
func IsIdentity(_, path string) bool {
	name := path[strings.LastIndexByte(path, '.')+1:]
	switch name {
	case "id", "arn", "name", "self_link", "project", "region", "zone", "location", "namespace", "bucket", "network", "subnetwork":
		return true
	}
	return strings.HasSuffix(name, "_name") || strings.HasSuffix(name, "_arn")
}
