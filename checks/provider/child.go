package provider

import (
	"slices"
	"strings"
	"sync"
)

// Child marks a row of the grants' table whose types are no grants, but go with their parent as a grant goes with its target.
// Such a row has a Target, its ObjectRefs and a Source, and no entries.
type Child struct {
	// Types are the children's resource types, less those in Except. One that ends in * is a prefix.
	Types, Except []string
	Update        UpdateEffect
	// Detached is set when the child is not deleted, but is of no use to the new parent.
	Detached bool
}

// UpdateEffect is what an update in place does for a child that is gone.
type UpdateEffect int

// The effects of an update.
const (
	UpdateFails UpdateEffect = iota
	UpdateRestores
	UpdateMayRestore
)

// Guard is what makes the delete of a parent fail while it has children. Where it holds, the apply stops and they stay.
type Guard struct {
	// Unless is the parent's flag that lifts the guard. UnlessFeature is a path in the provider's block, and lifts it when false.
	Unless, UnlessFeature string
}

// These sources show that the service addresses a child only through its parent, which it therefore cannot outlast.
const (
	byImportID     = "import id"
	byAPIModel     = "API model"
	byProviderCode = "provider code"
)

// childRow builds a row. Each method returns the row with one more fact.
type childRow Grant

// child makes the row of some types whose attribute from holds the name that the parent has in its attribute name.
// The types are separated by spaces. Without a source, the row only warns.
func child(style NameStyle, types, from, parents, name, source string) childRow {
	tie := ObjectRef{Types: strings.Fields(parents), From: from, Name: name, Spelling: style, NamesFromID: carriedByPath(name)}
	if style == AWSARN {
		tie.NamesFromID = append(carriedByID(name), tie.NamesFromID...)
	}
	if source == "" {
		tie.Fate = GrantMayBeLost
	}
	return childRow{Child: &Child{Types: strings.Fields(types)}, Target: from, Spelling: style, ObjectRefs: []ObjectRef{tie}, Source: source}
}

// within adds attributes that tell apart parents of one name: "a" if both have it as a, or else "child's=parent's".
func (r childRow) within(pairs ...string) childRow {
	for _, pair := range pairs {
		own, parents, differs := strings.Cut(pair, "=")
		if !differs {
			parents = own
		}
		r.ObjectRefs[0].Within = append(r.ObjectRefs[0].Within, [2]string{own, parents})
	}
	return r
}

func (r childRow) onUpdate(effect UpdateEffect) childRow {
	r.Child.Update = effect
	return r
}

func (r childRow) guarded(guard Guard) childRow {
	r.ObjectRefs[0].Guard = &guard
	return r
}

// written says that the parent's name follows a prefix, and then the parent's attribute under, if that is given, and a slash.
func (r childRow) written(prefix, under string) childRow {
	r.ObjectRefs[0].Prefix, r.ObjectRefs[0].Under = prefix, under
	return r
}

// each puts a prefix before every name in a list that is separated by spaces.
func each(prefix, names string) string {
	return prefix + strings.Join(strings.Fields(names), " "+prefix)
}

// AllChildren returns the row of every kind of child.
var AllChildren = sync.OnceValue(func() []*Grant {
	var rows []*Grant
	for _, row := range slices.Concat(awsChildren(), googleChildren(), azureChildren(), platformChildren()) {
		rows = append(rows, (*Grant)(&row))
	}
	return rows
})

// ParentsOf returns a row for each way in which a type is a child. A type that is only a grant has none.
func ParentsOf(resourceType string) []*Grant {
	if slices.ContainsFunc(GrantsOf(resourceType), func(row *Grant) bool { return row.Inline == "" }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(AllChildren()), func(row *Grant) bool {
		return !listsType(row.Child.Types, resourceType) || listsType(row.Child.Except, resourceType)
	})
}

// Abandoning returns the settings under which a provider lets go of an object without deleting it.
func Abandoning() []Condition { return slices.Clone(abandoning) }

// DeletionProtections returns the flags under which the delete of an object fails.
func DeletionProtections() []string {
	return []string{"deletion_protection", "deletion_protection_enabled", "settings.0.deletion_protection_enabled"}
}
