package permissions

import (
	"slices"
	"strings"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
)

// objectIndex finds the objects that a grant names among those that the plan deletes, creates or keeps.
type objectIndex struct {
	*analysis
	// gone holds what is lost although the plan keeps it, with the deletion that starts the chain. It counts as replaced.
	gone    map[*plan.Change]*deletion
	byType  map[string][]*plan.Change
	indexes map[*provider.ObjectRef]*population
}

// population holds the objects of a tie's types by name.
type population struct{ deleted, created, kept map[string]*namesakes }

type object struct {
	*plan.Change
	ref ref
}

// deletion is the end of an object that a grant was stored on or given to.
type deletion struct {
	objectRef *provider.ObjectRef
	old       *plan.Change
	// successor takes the old object's name. It is nil when nothing does.
	successor *plan.Change
	// doubtful is set when it may be another object of that name, or the new name is not known yet.
	doubtful bool
	// entries are those of the grant that it touches.
	entries []entry
	// root is set when the plan keeps the object, but it is lost through another deletion.
	root *deletion
	// switchedOff is set when the object stays, and an update ends its being a principal.
	switchedOff bool
}

// cause returns the deletion that the plan shows.
func (u deletion) cause() deletion {
	if u.root != nil {
		return *u.root
	}
	return u
}

// switchesOff reports whether an update takes away what makes the object a principal.
func switchesOff(objectRef *provider.ObjectRef, change *plan.Change) bool {
	path, word := objectRef.While[0], objectRef.While[1]
	if path == "" || !change.Actions.Update() {
		return false
	}
	was, is := reader(change.Before.Attr).one(path), reader(change.After.Attr).one(path)
	return strings.Contains(was.text, word) && !is.unknown && !strings.Contains(is.text, word) && !strings.Contains(is.text, plan.DigestPrefix)
}

// population returns nil when the plan deletes no object of the tie's types.
func (l *objectIndex) population(objectRef *provider.ObjectRef) *population {
	if p, seen := l.indexes[objectRef]; seen {
		return p
	}
	if l.indexes == nil {
		l.indexes, l.byType = map[*provider.ObjectRef]*population{}, map[string][]*plan.Change{}
		for _, change := range l.Plan.Changes {
			if !change.Address.Data && change.Deposed == "" {
				l.byType[change.Address.Type] = append(l.byType[change.Address.Type], change)
			}
		}
	}
	var changes []*plan.Change
	for resourceType, ofType := range l.byType {
		if objectRef.Covers(resourceType) {
			changes = append(changes, ofType...)
		}
	}
	ends := func(change *plan.Change) bool {
		return change.Deletes() || l.gone[change] != nil || switchesOff(objectRef, change)
	}
	if l.indexes[objectRef] = nil; !slices.ContainsFunc(changes, ends) {
		return nil
	}
	p := &population{deleted: map[string]*namesakes{}, created: map[string]*namesakes{}, kept: map[string]*namesakes{}}
	add := func(index map[string]*namesakes, change *plan.Change, value plan.Value) {
		if r := l.objectRef(objectRef, change, value); r.name != "" {
			if index[r.name] == nil {
				index[r.name] = &namesakes{byKind: map[string]*placed{}}
			}
			index[r.name].all = append(index[r.name].all, object{change, r})
		}
	}
	for _, change := range changes {
		if ends(change) {
			add(p.deleted, change, change.Before)
		}
		switch {
		case change.Creates():
			add(p.created, change, change.After)
		case l.gone[change] != nil:
			add(p.created, change, change.Before)
		case !ends(change):
			add(p.kept, change, change.Before)
		}
	}
	l.indexes[objectRef] = p
	return p
}

func (l *objectIndex) objectRef(objectRef *provider.ObjectRef, change *plan.Change, value plan.Value) ref {
	read := reader(value.Attr)
	r := parseName(objectRef.Spelling, read.one(objectRef.Name).text)
	for _, pair := range objectRef.Within {
		place := read.one(pair[1])
		if place.unknown && !change.Deletes() {
			place.text, _ = l.providerSetting(change.Address, pair[1])
		}
		if place.text != "" {
			r.add(pair[1], placeName(objectRef, pair[1], place.text))
		}
	}
	if objectRef.Under != "" {
		if place := read.one(objectRef.Under); place.text != "" {
			r.add(objectRef.Under, placeName(objectRef, objectRef.Under, place.text))
		}
	}
	if objectRef.Spelling == provider.GooglePath {
		r.add("location", read.one("zone|region|location").text)
	}
	// The full name says more of the place than the arguments do.
	for _, p := range parseName(objectRef.Spelling, read.one(fullNameIn(objectRef.Spelling)).text).places {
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

func placeName(objectRef *provider.ObjectRef, kind, text string) string {
	if kind == "path" {
		return text
	}
	return parseName(objectRef.Spelling, text).name
}

// named returns the object that a grant's term names through a tie.
func named(objectRef *provider.ObjectRef, s *state, t term) (ref, bool) {
	text, prefixed := strings.CutPrefix(t.text, objectRef.Prefix)
	if !prefixed || text == "" || objectRef.Principal && objectRef.Spelling == provider.AWSARN && !strings.HasPrefix(text, "arn:") {
		return ref{}, false
	}
	r := parseName(objectRef.Spelling, text)
	if holder, name := cutLast(text, "/"); objectRef.Under != "" {
		r = ref{name, []place{{objectRef.Under, holder}}}
	}
	if s.grant.isChild() && objectRef.Spelling == provider.AzureID {
		// Only its own id says which subscription a child's parent is in.
		if subscription, known := parseName(provider.AzureID, s.read.one("id").text).place("subscription"); known {
			r.add("subscription", subscription)
		}
	}
	for _, pair := range objectRef.Within {
		if place := s.read.one(pair[0]); place.text != "" {
			r.add(pair[1], placeName(objectRef, pair[1], place.text))
		}
	}
	return r, true
}

// deletions returns what the plan deletes of the objects that a grant in the state names.
func (l *objectIndex) deletions(g *grant) []deletion {
	var found []deletion
	for i := range g.row.ObjectRefs {
		objectRef := &g.row.ObjectRefs[i]
		if l.population(objectRef) == nil || g.before() == nil {
			continue
		}
		s := g.before()
		if !objectRef.Principal {
			for _, name := range namesIn(objectRef, s.read.one(objectRef.From)) {
				if u, ok := l.fate(g, i, name); ok {
					u.entries = s.entries
					found = append(found, u)
				}
			}
			continue
		}
		for _, e := range s.entries {
			if e.who.path != objectRef.From || e.denies {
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

// namesIn returns the term itself or, for a nested id, the id of each thing that it lies in.
func namesIn(objectRef *provider.ObjectRef, t term) []term {
	if !objectRef.Nested {
		return []term{t}
	}
	var names []term
	steps := strings.Split(t.text, "/")
	// Such an id starts with a slash, and goes on in pairs of a kind and a name.
	for end := len(steps) - 2; end > 1 && steps[0] == "" && len(steps)%2 == 1; end -= 2 {
		t.text = strings.Join(steps[:end], "/")
		names = append(names, t)
	}
	return names
}

// fate tells what becomes of the object that a term names through the grant's tie at an index.
func (l *objectIndex) fate(g *grant, index int, t term) (deletion, bool) {
	objectRef := &g.row.ObjectRefs[index]
	wanted, ok := named(objectRef, g.before(), t)
	if !ok {
		return deletion{}, false
	}
	p := l.population(objectRef)
	fitting := func(byName map[string]*namesakes) []object {
		var fits []object
		for _, o := range byName[wanted.name].agreeing(wanted) {
			spokenFor := slices.ContainsFunc(g.row.ObjectRefs[:index], func(earlier provider.ObjectRef) bool {
				return earlier.From == objectRef.From && earlier.Name == objectRef.Name && earlier.Covers(o.Address.Type)
			})
			if !spokenFor && o.Change != g.Change {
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
		return deletion{}, false
	}
	u := deletion{objectRef: objectRef, old: deleted[0].Change}
	if u.switchedOff = switchesOff(objectRef, u.old); !u.switchedOff {
		u.root = l.gone[u.old]
	}
	_, located := wanted.place("account")
	if competitors := fitting(p.kept); len(competitors) > 0 || !located && l.apart(g, u.old) {
		waits, _ := l.graph.DependsOn(l.graph.Node(g.Address), l.graph.Node(u.old.Address))
		if !waits || len(competitors) > 0 && l.apart(g, u.old) {
			return deletion{}, false
		}
		u.doubtful = true
	}
	if u.switchedOff {
		return u, true
	}
	for _, o := range fitting(p.created) {
		// Without its id, only its type says what kind of Azure resource a new one is.
		if (u.successor == nil || o.Change == u.old) && (objectRef.Spelling != provider.AzureID || o.Address.Type == u.old.Address.Type) {
			u.successor = o.Change
		}
	}
	if u.successor == nil && u.old.Creates() && reader(u.old.After.Attr).one(objectRef.Name).unknown {
		u.successor, u.doubtful = u.old, true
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
	for i := range g.row.ObjectRefs {
		if objectRef := &g.row.ObjectRefs[i]; !objectRef.Principal && objectRef.Covers(target.Address.Type) {
			if r := a.objectIndex.objectRef(objectRef, target, target.After); r.name != "" && !holdsSecret(target.After.At(objectRef.Name)) {
				return r
			}
			return ref{name: unknownKey + origins[0].Address}
		}
	}
	return ref{name: unknownKey}
}
