package permissions

import (
	"strconv"

	"steadyplan/checks/source"
)

// dropsRoleless reports whether the provider of this plan removes a target's entries that have no role with each write.
func (g *grant) dropsRoleless() bool {
	until := g.row.DropsRolelessBefore
	return g.row.DropsRoleless && (until == "" || source.ProviderPredates(g.analysis.Plan, g.analysis.Head, g.Provider, until))
}

// spares reports whether an authoritative grant is told to leave a principal alone, and whether it may be:
// a team can be named by its id on one side and by its slug on the other.
func (s *state) spares(who term) (spared, maybe bool) {
	if s.grant.row.Except == "" {
		return false, false
	}
	isNumber := func(text string) bool {
		_, err := strconv.Atoi(text)
		return err == nil
	}
	for _, left := range s.read.terms(s.grant.row.Except) {
		spared = spared || !left.unknown && left.text == who.text
		maybe = maybe || left.unknown || who.unknown || isNumber(left.text) != isNumber(who.text)
	}
	return spared, maybe
}
