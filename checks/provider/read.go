package provider

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// Read lists the attributes whose texts the rules take apart or show, beyond those for which IsIdentity holds.
// Its paths have no indexes.
type Read struct {
	// Names are what the object is called, by itself or by the grants on it.
	Names []string
	// Refs name other objects, principals, roles and conditions.
	Refs []string
	// Settings are compared with a value from a table.
	Settings []string
	// Documents hold an access policy.
	Documents []string
}

var objectRefs = sync.OnceValue(func() (refs []ObjectRef) {
	for _, grant := range slices.Concat(AllGrants(), AllChildren()) {
		refs = append(refs, grant.ObjectRefs...)
	}
	return refs
})

// ReadOf gathers from all tables what is read of a resource type.
func ReadOf(resourceType string) Read {
	facts := For(resourceType)
	read := Read{Names: barePaths("", facts.Names...), Refs: OnlyChildOf(resourceType), Settings: facts.ValueDependent()}
	read.Settings = slices.AppendSeq(read.Settings, maps.Keys(defaults[resourceType]))
	for _, grant := range slices.Concat(GrantsOf(resourceType), ParentsOf(resourceType)) {
		read.Documents = append(read.Documents, barePaths("", grant.Document)...)
		entry := slices.Concat(grant.Who, grant.Role, grant.Condition)
		read.Refs = slices.Concat(read.Refs, barePaths(grant.Each, entry...), barePaths("", grant.Condition...),
			barePaths("", grant.Target), barePaths("", grant.Within...), barePaths("", grant.Parts...))
		for _, ref := range grant.ObjectRefs {
			read.Refs = append(read.Refs, barePaths("", ref.From)...)
			for _, pair := range ref.Within {
				read.Refs = append(read.Refs, barePaths("", pair[0])...)
			}
		}
	}
	for _, ref := range objectRefs() {
		if ref.Covers(resourceType) {
			read.Names = append(read.Names, barePaths("", ref.Name, ref.FullName)...)
			read.Refs = append(read.Refs, barePaths("", ref.Under)...)
			read.Settings = append(read.Settings, barePaths("", ref.While[0])...)
			for _, pair := range ref.Within {
				read.Refs = append(read.Refs, barePaths("", pair[1])...)
			}
		}
	}
	for _, singleton := range SingletonsOf(resourceType) {
		read.Refs = slices.Concat(read.Refs, barePaths("", singleton.Parent...))
		if singleton.Only != nil {
			read.Settings = append(read.Settings, barePaths("", singleton.Only.Attribute)...)
		}
	}
	if strings.HasPrefix(resourceType, "kubernetes_") {
		read.Refs = append(read.Refs, "metadata.uid") // It tells an imported object from a namesake in another cluster.
	}
	read.Settings = append(read.Settings, barePaths("", ReclaimPolicyOf(resourceType))...)
	store, _ := HoldsData(resourceType)
	for _, condition := range slices.Concat(abandoning, store.Unless) {
		if condition.Value != "" {
			read.Settings = append(read.Settings, barePaths("", condition.Attribute)...)
		}
	}
	return read
}

// barePaths spells out the paths of a table's row, below a block if one is given.
func barePaths(block string, written ...string) (paths []string) {
	for _, path := range written {
		for choice := range strings.SplitSeq(strings.TrimSuffix(path[strings.IndexByte(path, '{')+1:], "}"), "|") {
			steps := slices.DeleteFunc(strings.Split(block+"."+choice, "."), func(step string) bool { return strings.Trim(step, "*0123456789") == "" })
			if choice != "" {
				paths = append(paths, strings.Join(steps, "."))
			}
		}
	}
	return paths
}

// IsRespelled reports whether Same takes texts for equal, in an attribute that is no identity, of which neither is a part of the other.
func IsRespelled(path string) bool {
	return lastStep(path) == "protocol" || strings.HasSuffix(path, "image")
}

// IsFullName reports whether a text is an object's full name in a cloud, whose last part Same takes for the object too.
func IsFullName(text string) bool {
	switch {
	case strings.HasPrefix(text, "https://"):
		return isGooglePath(text) && strings.Contains(text, "/projects/") && !strings.ContainsAny(text, " \n=?")
	case strings.HasPrefix(text, "b/"):
		return text == strings.ToLower(text) && !strings.ContainsAny(text, " \n=?+") // Base64 may begin like a bucket's path.
	default:
		return (strings.HasPrefix(text, "arn:") || strings.HasPrefix(text, "/subscriptions/") || isGooglePath(text)) && !strings.ContainsAny(text, " \n=?")
	}
}
