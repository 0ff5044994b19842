package permissions

import (
	"slices"
	"strings"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// lives finds the objects that a grant names among those that the plan deletes, creates or keeps.
type lives struct {
	*analysis
	byType  map[string][]*plan.Change
	indexes map[*provider.Tie]*population
}

// population holds the objects of a tie's types by name.
type population struct{ deleted, created, kept map[string][]object }

type object struct {
	*plan.Change
	ref ref
}

// upheaval is the end of an object that a grant was stored on or given to.
type upheaval struct {
	tie *provider.Tie
	old *plan.Change
	// heir takes the old object's name. It is nil when nothing does.
	heir *plan.Change
	// doubtful is set when it may be another object of that name, or the new name is not known yet.
	doubtful bool
	// entries are those of the grant that it touches.
	entries []entry
}

// population returns nil when the plan deletes no object of the tie's types.
func (l *lives) population(tie *provider.Tie) *population {
	if p, seen := l.indexes[tie]; seen {
		return p
	}
	if l.indexes == nil {
		l.indexes, l.byType = map[*provider.Tie]*population{}, map[string][]*plan.Change{}
		for _, change := range l.Plan.Changes {
			if !change.Address.Data && change.Deposed == "" {
				l.byType[change.Address.Type] = append(l.byType[change.Address.Type], change)
			}
		}
	}
	var changes []*plan.Change
	for resourceType, ofType := range l.byType {
		if tie.Covers(resourceType) {
			changes = append(changes, ofType...)
		}
	}
	if l.indexes[tie] = nil; !slices.ContainsFunc(changes, (*plan.Change).Deletes) {
		return nil
	}
	p := &population{deleted: map[string][]object{}, created: map[string][]object{}, kept: map[string][]object{}}
	add := func(index map[string][]object, change *plan.Change, value plan.Value) {
		if r := l.objectRef(tie, change, value); r.name != "" {
			index[r.name] = append(index[r.name], object{change, r})
		}
	}
	for _, change := range changes {
		if change.Deletes() {
			add(p.deleted, change, change.Before)
		}
		if change.Creates() {
			add(p.created, change, change.After)
		} else if !change.Deletes() {
			add(p.kept, change, change.Before)
		}
	}
	for _, index := range []map[string][]object{p.deleted, p.created} {
		for _, namesakes := range index {
			slices.SortFunc(namesakes, func(a, b object) int { return a.Address.Compare(b.Address) })
		}
	}
	l.indexes[tie] = p
	return p
}

func (l *lives) objectRef(tie *provider.Tie, change *plan.Change, value plan.Value) ref {
	read := reader(value.Attr)
	r := parseName(tie.Spelling, read.one(tie.Name).text)
	for _, pair := range tie.Within {
		place := read.one(pair[1])
		if place.unknown && !change.Deletes() {
			place.text, _ = l.providerSetting(change.Address, pair[1])
		}
		if place.text != "" {
			r.add(pair[1], placeName(tie, pair[1], place.text))
		}
	}
	if tie.Spelling == provider.GooglePath {
		r.add("location", read.one("zone|region|location").text)
	}
	// The full name says more of the place than the arguments do.
	for _, p := range parseName(tie.Spelling, read.one(fullNameIn(tie.Spelling)).text).places {
		r.add(p.kind, p.value)
	}
	return r
}

func fullNameIn(style provider.NameStyle) string {
	switch style {
	case provider.AWSARN:
		return "arn"
	case provider.GooglePath, provider.AzureID:
		return "id"
	default:
		return ""
	}
}

func placeName(tie *provider.Tie, kind, text string) string {
	if kind == "path" {
		return text
	}
	return parseName(tie.Spelling, text).name
}

// named returns the object that a grant's term names through a tie.
func named(tie *provider.Tie, s *state, t term) (ref, bool) {
	text, prefixed := strings.CutPrefix(t.text, tie.Prefix)
	if !prefixed || text == "" || tie.Principal && tie.Spelling == provider.AWSARN && !strings.HasPrefix(text, "arn:") {
		return ref{}, false
	}
	r := parseName(tie.Spelling, text)
	for _, pair := range tie.Within {
		if place := s.read.one(pair[0]); place.text != "" {
			r.add(pair[1], placeName(tie, pair[1], place.text))
		}
	}
	return r, true
}

// upheavals returns what the plan deletes of the objects that a grant in the state names.
func (l *lives) upheavals(g *grant) []upheaval {
	var found []upheaval
	for i := range g.row.Ties {
		tie := &g.row.Ties[i]
		if l.population(tie) == nil || g.before() == nil {
			continue
		}
		s := g.before()
		if !tie.Principal {
			if u, ok := l.fate(g, i, s.read.one(tie.From)); ok {
				u.entries = s.entries
				found = append(found, u)
			}
			continue
		}
		for _, e := range s.entries {
			if e.who.path != tie.From || e.denies {
				continue
			}
			if u, ok := l.fate(g, i, e.who); ok {
				u.entries = []entry{e}
				found = append(found, u)
			}
		}
	}
	return found
}

// fate tells what becomes of the object that a term names through the grant's tie at an index.
func (l *lives) fate(g *grant, index int, t term) (upheaval, bool) {
	tie := &g.row.Ties[index]
	wanted, ok := named(tie, g.before(), t)
	if !ok {
		return upheaval{}, false
	}
	p := l.population(tie)
	fitting := func(namesakes map[string][]object) []object {
		var fits []object
		for _, o := range namesakes[wanted.name] {
			spokenFor := slices.ContainsFunc(g.row.Ties[:index], func(earlier provider.Tie) bool {
				return earlier.From == tie.From && earlier.Name == tie.Name && earlier.Covers(o.Address.Type)
			})
			if !spokenFor && o.Change != g.Change && wanted.agrees(o.ref) {
				fits = append(fits, o)
			}
		}
		// Of namesakes under several provider configurations, the grant's own is the one that is meant.
		if near := slices.DeleteFunc(slices.Clone(fits), func(o object) bool { return l.apart(g, o.Change) }); len(near) > 0 {
			return near
		}
		return fits
	}
	deleted := fitting(p.deleted)
	if len(deleted) == 0 {
		return upheaval{}, false
	}
	u := upheaval{tie: tie, old: deleted[0].Change}
	_, located := wanted.place("account")
	if rivals := fitting(p.kept); len(rivals) > 0 || !located && l.apart(g, u.old) {
		waits, _ := l.graph.DependsOn(l.graph.Node(g.Address), l.graph.Node(u.old.Address))
		if !waits || len(rivals) > 0 && l.apart(g, u.old) {
			return upheaval{}, false
		}
		u.doubtful = true
	}
	for _, o := range fitting(p.created) {
		// Without its id, only its type says what kind of Azure resource a new one is.
		if (u.heir == nil || o.Change == u.old) && (tie.Spelling != provider.AzureID || o.Address.Type == u.old.Address.Type) {
			u.heir = o.Change
		}
	}
	if u.heir == nil && u.old.Creates() && reader(u.old.After.Attr).one(tie.Name).unknown {
		u.heir, u.doubtful = u.old, true
	}
	return u, true
}

// apart reports whether two resources go through different provider configurations, and so perhaps to different
// servers or accounts. Google's and Azure's values say where they are.
func (a *analysis) apart(g *grant, other *plan.Change) bool {
	if g.row.Spelling == provider.GooglePath || g.row.Spelling == provider.AzureID {
		return false
	}
	mine, theirs := a.providerOf(g.Address), a.providerOf(other.Address)
	return mine != "" && theirs != "" && mine != theirs
}

// namedByReference identifies a target whose name is unknown by the one resource that the name comes from.
func (a *analysis) namedByReference(g *grant) ref {
	origins := a.origins(a.Head.Traced(), g.Address, attributesIn(g.row.Target)[0])
	if len(origins) != 1 || a.byAddress()[origins[0].Address] == nil {
		return ref{name: unknownKey}
	}
	target := a.byAddress()[origins[0].Address]
	for i := range g.row.Ties {
		if tie := &g.row.Ties[i]; !tie.Principal && tie.Covers(target.Address.Type) {
			if r := a.lives.objectRef(tie, target, target.After); r.name != "" && !holdsSecret(target.After.At(tie.Name)) {
				return r
			}
			return ref{name: unknownKey + origins[0].Address}
		}
	}
	return ref{name: unknownKey}
}
