package permissions

import (
	"cmp"
	"slices"
	"strings"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// grant is one resource instance, read by one of its type's rows.
type grant struct {
	*plan.Change
	analysis *analysis
	row      *provider.Grant
	old, new *state
}

// state is what a grant gives, before or after the apply.
type state struct {
	grant *grant
	read  reader
	// name is the target as it is written, and target its identity.
	name    term
	target  ref
	entries []entry
	// presumed is set when an unknown value is taken to stay as it was, without proof.
	presumed bool
}

// entry is one principal's role on a state's target.
type entry struct {
	who, role term
	condition string
	// denies marks a statement that gives no access, but is overwritten like one that does.
	denies bool
	// opaque marks the stand-in for a list that cannot be read.
	opaque bool
}

func (e entry) unknown() bool {
	return e.opaque || e.who.unknown || e.role.unknown || e.condition == unknownKey
}

// before returns nil for a grant that is not in the state.
func (g *grant) before() *state {
	if g.old == nil && g.Before.Raw() != nil {
		g.old = g.read(g.Before.Attr)
	}
	return g.old
}

// after returns nil for a grant that goes. An unknown value that will come back the same is read as it was.
func (g *grant) after() *state {
	switch {
	case g.new != nil || !stays(g.Change):
		return g.new
	case g.Actions.NoOp():
		g.new = g.before()
		return g.new
	}
	kept, presumed := map[string]bool{}, false
	row := g.row
	for _, attribute := range attributesIn(slices.Concat(row.Within, row.Condition, g.contents(), []string{row.Target})...) {
		if g.Before.Raw() != nil && g.After.Attr(attribute).HasUnknown() {
			prediction := g.analysis.foresee(g.Change, attribute)
			kept[attribute] = prediction != changes && !g.overruled(attribute)
			presumed = presumed || kept[attribute] && prediction == unforeseeable
		}
	}
	g.new = g.read(func(attribute string) plan.Value {
		if kept[attribute] {
			return g.Before.Attr(attribute)
		}
		return g.After.Attr(attribute)
	})
	g.new.presumed = presumed
	return g.new
}

// overruled reports whether the attribute is one of two ways to name a role, and the other one changes.
func (g *grant) overruled(attribute string) bool {
	return slices.ContainsFunc(g.row.Role, func(path string) bool {
		ways := attributesIn(path)
		return slices.Contains(ways, attribute) && slices.ContainsFunc(ways, func(way string) bool {
			return !g.After.Attr(way).HasUnknown() && !same(g.Before.Attr(way), g.After.Attr(way))
		})
	})
}

// contents are the attributes that say who gets what.
func (g *grant) contents() []string {
	if g.isChild() {
		return slices.DeleteFunc(g.After.Names(), func(name string) bool { return provider.IsCosmetic(name) || name == "tags_all" })
	}
	if whole := cmp.Or(g.row.Each, g.row.Document); whole != "" {
		return []string{whole}
	}
	return attributesIn(slices.Concat(g.row.Who, g.row.Role)...)
}

func (g *grant) read(read reader) *state {
	row := g.row
	s := &state{grant: g, read: read, name: read.one(row.Target)}
	s.target = parseName(row.Spelling, s.name.text)
	if s.name.unknown {
		s.target = g.analysis.namedByReference(g)
	}
	for _, path := range row.Within {
		value := read.one(path)
		if !value.unknown {
			s.target.add(path, parseName(row.Spelling, value.text).name)
		} else if fallback, known := g.analysis.providerSetting(g.Address, path); known {
			s.target.add(path, fallback)
		}
	}
	switch {
	case row.Document != "":
		s.entries = documentEntries(read.one(row.Document))
	case row.Each != "" && !read(row.Each).IsList() && !read(row.Each).IsNull():
		s.entries = opaqueEntries(read.one(row.Each))
	case row.Each != "":
		for _, block := range read(row.Each).Elements() {
			for _, e := range listedEntries(row, block.Attr) {
				e.who.attribute, e.role.attribute = row.Each, row.Each
				s.entries = append(s.entries, e)
			}
		}
	default:
		s.entries = listedEntries(row, read)
	}
	return s
}

func listedEntries(row *provider.Grant, read reader) []entry {
	var roles []term
	for _, path := range row.Role {
		roles = append(roles, read.terms(path)...)
	}
	// No role is an entry of its own only where the type has such entries; elsewhere it is an empty list.
	if len(roles) == 0 && (row.Owns == provider.Additive || row.Each != "" || len(row.Role) == 0) {
		roles = []term{{}}
	}
	condition := read.one(row.Condition...).key()
	var entries []entry
	for _, path := range row.Who {
		for _, who := range read.terms(path) {
			for _, role := range roles {
				role.text = cmp.Or(row.Aliases[role.text], role.text)
				entries = append(entries, entry{who: who, role: role, condition: condition})
			}
		}
	}
	return entries
}

// show returns a term as a report may print it. A mark on either side of the change hides it.
func (s *state) show(t term) string {
	hides := func(object plan.Value) bool {
		if t.attribute == s.grant.row.Document { // What packing hides of its conditions leaves the principals readable.
			return object.Attr(t.attribute).Excerpt(t.text).IsSensitive() && t.text != unreadablePolicy
		}
		return t.sensitive || object.Attr(t.attribute).HasMarked()
	}
	switch {
	case t.attribute != "" && (hides(s.grant.Before) || hides(s.grant.After)):
		return "(sensitive)"
	case t.unknown:
		return "(known after apply)"
	default:
		return t.label + t.text
	}
}

// on is the target's short name.
func (s *state) on() string {
	name := s.name
	if s.target.name == "" {
		return s.grant.row.Everywhere
	}
	if !strings.HasPrefix(s.target.name, unknownKey) {
		name.text, name.unknown = s.target.name, false
	}
	shown := s.show(name)
	for _, path := range s.grant.row.Parts {
		if part := s.read.one(path); part.text != "" {
			shown += "." + s.show(part)
		}
	}
	return shown
}

func (s *state) access(e entry, effect finding.Effect) finding.Access {
	return finding.Access{Who: s.show(e.who), Role: cmp.Or(s.show(e.role), "access"), On: s.on(), Effect: effect}
}
