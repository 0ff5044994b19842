package pack

import (
	"slices"
	"strings"

	"steadyplan/checks/provider"
)

// use is what the rules do with the texts in a place.
type use uint8

const (
	// compared texts are only tested for equality, which a digest allows.
	compared use = iota
	// setting is tested against a table, or across spellings.
	setting
	// reference names a place, a parent, a principal or a role, and ownName the object itself.
	reference
	ownName
	policy
)

// place is where a value stands. All elements of a list, and all objects of a type, share theirs.
type place struct {
	// kind is nil outside objects and providers' settings.
	kind *kind
	// path has 0 for each index, and bare has none.
	path, bare string
	use        use
	risk       risk
	// schema is set where the names of an object's attributes are the provider's, and not the keys of a user's map.
	schema bool
	// inMap is set at and below such a key.
	inMap bool

	children map[string]*place
	elements *place
}

type kind struct {
	name string
	*provider.Type
	read provider.Read
}

// places holds the tops, from which all others are worked out once.
type places struct {
	objects map[string]*place
	// settings is a provider's configuration, and free is where no name says what a text is: in variables and constants.
	settings, free *place
}

func newPlaces() *places {
	return &places{objects: map[string]*place{}, settings: &place{kind: &kind{Type: provider.For("")}, schema: true}, free: &place{}}
}

func (p *places) of(resourceType string) *place {
	if p.objects[resourceType] == nil {
		p.objects[resourceType] = &place{kind: &kind{resourceType, provider.For(resourceType), provider.ReadOf(resourceType)}, schema: true}
	}
	return p.objects[resourceType]
}

func (p *place) child(name string) *place {
	if known := p.children[name]; known != nil {
		return known
	}
	child := &place{
		kind: p.kind, path: strings.TrimPrefix(p.path+"."+name, "."), bare: strings.TrimPrefix(p.bare+"."+name, "."), inMap: !p.schema,
	}
	if child.use = child.findUse(); child.use == compared {
		child.risk = max(min(p.risk, suspect), riskOfName(name))
	}
	if p.children == nil {
		p.children = map[string]*place{}
	}
	p.children[name] = child
	return child
}

// element takes the objects in a list for blocks, as which a plan writes them.
func (p *place) element() *place {
	if p.elements == nil {
		p.elements = &place{kind: p.kind, path: p.path + ".0", bare: p.bare, use: p.use, risk: p.risk, inMap: p.inMap, schema: !p.inMap}
	}
	return p.elements
}

func (p *place) findUse() use {
	switch k := p.kind; {
	case k == nil, k.Generated: // What identifies a generated secret is often the secret.
		return compared
	case slices.Contains(k.read.Documents, p.bare):
		return policy
	case slices.Contains(k.read.Names, p.bare):
		return ownName
	case slices.Contains(k.read.Refs, p.bare), !p.inMap && (provider.IsIdentity(k.name, p.path) || provider.IsInImportID(k.name, p.path)):
		return reference
	case slices.Contains(k.read.Settings, p.bare), !p.inMap && provider.IsRespelled(p.path):
		return setting
	default:
		return compared
	}
}

func (p *place) isNaming() bool { return p.use == reference || p.use == ownName }

// isHandle is true of what a provider gives out for others to refer to an object by.
func (p *place) isHandle() bool {
	return p.kind != nil && (p.kind.Generated || p.isNaming() && p.kind.Role(p.path) == provider.Output)
}
