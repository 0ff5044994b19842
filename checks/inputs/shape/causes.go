package shape

import (
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// CauseKind is a way in which people get a nested value wrong.
type CauseKind int

// The slips, each with what a LikelyCause's Site and Name then are.
const (
	NoSlip CauseKind = iota
	// ClosedLate: the site is a variable of its own that ended up inside the one before it.
	ClosedLate
	// TooDeep: the site is the ancestor that the faulty entry belongs in.
	TooDeep
	// Misspelt: the site is the entry, and the name what was meant.
	Misspelt
	// LevelMissing: the site is one object where a collection of them is read.
	LevelMissing
	// LevelExtra: the site is an entry that wraps what its parent should hold.
	LevelExtra
	// Unwrapped: the site holds by itself what belongs under the name.
	Unwrapped
	// OneForList: the site is a single element where a list is read.
	OneForList
	// ListForOne: the site is a list that holds what is read in its place.
	ListForOne
)

// LikelyCause is the likely mistake behind a fault.
type LikelyCause struct {
	Kind CauseKind
	Site *Site
	Name string
}

func (t *tracer) slipOf(mismatch *Mismatch) LikelyCause {
	site, attribute := mismatch.Site, mismatch.Constraint.Attribute
	if site.Secret() {
		return LikelyCause{}
	}
	if mismatch.Constraint.Key {
		if meant := misspeltChoice(mismatch.value, mismatch.choices); meant != "" {
			return LikelyCause{Kind: Misspelt, Site: site, Name: meant}
		}
	}
	if stray := t.strayVariable(site); stray != nil {
		return LikelyCause{Kind: ClosedLate, Site: stray}
	}
	if home := homeAbove(site); home != nil {
		return LikelyCause{Kind: TooDeep, Site: home}
	}
	if attribute != "" {
		return missingAttribute(mismatch)
	}
	if mismatch.Found.Primitive() && mismatch.Constraint.Kind == List {
		return LikelyCause{Kind: OneForList, Site: site}
	}
	// Where a list's element or a scalar is read, keys would not help.
	if items := mismatch.value.items; len(items) > 0 && items[0].kind() == mismatch.Constraint.Kind && (site.isElement() || len(items) == 1 && mismatch.Constraint.Kind.Primitive()) {
		return LikelyCause{Kind: ListForOne, Site: site}
	}
	return LikelyCause{}
}

func missingAttribute(mismatch *Mismatch) LikelyCause {
	site, attribute := mismatch.Site, mismatch.Constraint.Attribute
	entries := slices.SortedFunc(maps.Values(site.entries), compareSites)
	for _, entry := range entries {
		if !site.asked[entry.Name] && Closest(entry.Name, []string{attribute}) != "" {
			return LikelyCause{Kind: Misspelt, Site: entry, Name: attribute}
		}
	}
	for _, entry := range entries {
		if entry.has(attribute) {
			return LikelyCause{Kind: LevelExtra, Site: entry, Name: attribute}
		}
	}
	switch {
	case site.Parent.has(attribute):
		return LikelyCause{Kind: LevelMissing, Site: site.Parent, Name: attribute}
	case mismatch.Found == List && len(mismatch.value.items) > 0 && mismatch.value.items[0].site.has(attribute):
		return LikelyCause{Kind: LevelExtra, Site: mismatch.value.items[0].site, Name: attribute}
	case mismatch.Found != Map && mismatch.Found != Null:
		return LikelyCause{Kind: Unwrapped, Site: site, Name: attribute}
	default:
		return LikelyCause{}
	}
}

// strayVariable returns the entry around a site that is named like a variable which its file or call does not set.
func (t *tracer) strayVariable(site *Site) *Site {
	var chain []*Site
	for ; site.Parent != nil; site = site.Parent {
		chain = append(chain, site)
	}
	scope := t.receivers[site.Range]
	if scope == nil {
		return nil
	}
	for _, entry := range slices.Backward(chain) {
		// Deep in a value, a scalar that shares a variable's name is chance.
		variable := scope.Module.Variables[entry.Name]
		if variable != nil && (len(entry.entries) > 0 || entry.Parent == site) && scope.Given(entry.Name) == variable.Arguments["default"] {
			return entry
		}
	}
	return nil
}

// homeAbove returns the ancestor in which expressions look for an entry of this name, when its parent is not that.
func homeAbove(site *Site) *Site {
	if site.Name == "" || site.Parent == nil || site.Parent.asked[site.Name] {
		return nil
	}
	for above := site.Parent.Parent; above != nil; above = above.Parent {
		if above.asked[site.Name] && !above.has(site.Name) {
			return above
		}
	}
	return nil
}

// misspeltChoice returns the written key of a map that an entry's key narrowly misses.
func misspeltChoice(key, choices *locatedValue) string {
	if !key.isKey {
		return ""
	}
	var names []string
	for _, name := range choices.names() {
		if held := choices.fields[name].held; held != nil && held.Name == name && !held.Secret() && !key.site.Parent.has(name) {
			names = append(names, name)
		}
	}
	return Closest(key.site.Name, names)
}

// Closest returns the candidate that a name is most likely a misspelling of, or "".
func Closest(name string, candidates []string) string {
	const longest = 100
	fold := func(text string) string { return strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(text)) }
	best, least := "", 3
	for _, candidate := range candidates {
		a, b := []rune(fold(name)), []rune(fold(candidate))
		if candidate == name || max(len(a), len(b)) > longest {
			continue
		}
		distance := levenshtein.Distance(string(a), string(b), nil)
		// Two edits turn one short word into another, unless they only swap letters.
		shorter := min(len(a), len(b))
		slices.Sort(a)
		slices.Sort(b)
		if distance < least && (distance*3 <= shorter || slices.Equal(a, b)) {
			best, least = candidate, distance
		}
	}
	return best
}
