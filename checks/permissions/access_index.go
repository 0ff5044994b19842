package permissions

import (
	"slices"
	"strings"

	"steadyplan/checks/provider"
)

// accessIndex indexes the entries that are wanted after the apply, one family at a time.
type accessIndex struct {
	*analysis
	families map[string][]*grant
	indexes  map[view]map[slot][]grantEntry
}

// grantEntry is one entry of one grant.
type grantEntry struct {
	*state
	entry
}

// slot is a part of one target's list of entries. The fields that a grain leaves out are empty.
type slot struct{ target, who, role, condition string }

// keyFields says which fields of an entry go into a slot.
type keyFields struct{ who, role, condition bool }

var (
	exactEntry = keyFields{who: true, role: true, condition: true}
	// sameAccess is one principal's role, under whichever condition.
	sameAccess = keyFields{who: true, role: true}
)

// owned is the part of a target's entries that a row decides alone.
func owned(row *provider.Grant) keyFields {
	switch row.Owns {
	case provider.OwnsRole:
		return keyFields{role: true, condition: true}
	case provider.OwnsPrincipal:
		return keyFields{who: true}
	case provider.OwnsTarget:
		return keyFields{}
	default:
		return exactEntry
	}
}

func (h grantEntry) slot(by keyFields) slot {
	s := slot{target: h.target.name}
	if by.who {
		s.who = principalKey(h.grant.row.Spelling, h.who.key())
	}
	if by.role {
		s.role = h.role.key()
	}
	if by.condition {
		s.condition = h.condition
	}
	return s
}

func (s slot) unknown() bool {
	return slices.Contains([]string{s.target, s.who, s.role, s.condition}, unknownKey)
}

type view struct {
	family string
	by     keyFields
}

func (l *accessIndex) index(v view) map[slot][]grantEntry {
	if l.families == nil {
		l.families, l.indexes = map[string][]*grant{}, map[view]map[slot][]grantEntry{}
		for _, g := range l.grants {
			l.families[g.row.Family] = append(l.families[g.row.Family], g)
		}
	}
	if l.indexes[v] == nil {
		index := map[slot][]grantEntry{}
		for _, g := range l.families[v.family] {
			s := g.after()
			if g.Actions.Forget() {
				s = g.before()
			}
			for _, h := range s.grantEntries() {
				index[h.slot(v.by)] = append(index[h.slot(v.by)], h)
			}
		}
		l.indexes[v] = index
	}
	return l.indexes[v]
}

func (s *state) grantEntries() []grantEntry {
	if s == nil {
		return nil
	}
	grantEntries := make([]grantEntry, len(s.entries))
	for i, e := range s.entries {
		grantEntries[i] = grantEntry{s, e}
	}
	return grantEntries
}

// claims returns a holding for each slot that the state owns. An empty list owns its slot too.
func (s *state) claims() []grantEntry {
	row := s.grant.row
	grantEntries := s.grantEntries()
	if len(grantEntries) == 0 && row.Owns != provider.Additive {
		blank := entry{who: s.read.one(row.Who...), role: s.read.one(row.Role...), condition: s.read.one(row.Condition...).key()}
		return []grantEntry{{s, blank}}
	}
	seen := map[slot]bool{}
	return slices.DeleteFunc(grantEntries, func(h grantEntry) bool {
		repeated := seen[h.slot(owned(row))]
		seen[h.slot(owned(row))] = true
		return repeated
	})
}

// wanted returns the entries after the apply that share a holding's slot. An unknown is equal to nothing.
func (l *accessIndex) wanted(h grantEntry, by keyFields) []grantEntry {
	if h.slot(by).unknown() {
		return nil
	}
	return l.at(h, by, h.slot(by))
}

func (l *accessIndex) at(h grantEntry, by keyFields, s slot) []grantEntry {
	var found []grantEntry
	for _, other := range l.index(view{h.grant.row.Family, by})[s] {
		if other.grant == h.grant || !l.apart(h.grant, other.grant.Change) {
			if h.target.agrees(other.target) {
				found = append(found, other)
			}
		}
	}
	return found
}

// mayBeWanted reports whether an entry that is not wholly known yet could turn out to give the same access.
func (l *accessIndex) mayBeWanted(h grantEntry) bool {
	known := h.slot(sameAccess)
	index := l.index(view{h.grant.row.Family, sameAccess})
	for _, target := range []string{known.target, unknownKey} {
		for _, who := range []string{known.who, unknownKey} {
			for _, role := range []string{known.role, unknownKey} {
				if s := (slot{target: target, who: who, role: role}); s != known && len(index[s]) > 0 {
					return true
				}
			}
		}
	}
	return h.grant.after() != nil && strings.HasPrefix(h.grant.after().target.name, unknownKey)
}
