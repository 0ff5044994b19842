package churn

import (
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/rule"
)

// MissingMove reports objects that are destroyed at one address and created at another.
var MissingMove = &rule.Rule{ID: "missing-move", Severity: finding.Error, Run: findMissingMoves}

func findMissingMoves(in *rule.Run) []finding.Finding {
	var findings []finding.Finding
	for _, c := range rule.Shared(in, analyse).moves {
		first, routes := c.pairs[0], routesOf(c.pairs)
		f := c.finding(func(f *finding.Finding) {
			advice := finding.Plural(len(routes), "Keep %s with a %s block.", "Keep %s with %s blocks.")
			f.Advice = finding.Textf(advice, finding.Plural(len(c.pairs), "it", "them"), finding.Code("moved"))
		})
		if len(c.pairs) == 1 {
			f.Summary = finding.Textf("%s would be destroyed and created again as %s.", code(first.Old.StateAddress()), code(first.New.Address))
			f.Detail = finding.Textf("It is the same object, but Terraform goes by address.")
		} else {
			f.Summary = finding.Textf("%d objects of %s would be destroyed and created again.", len(c.pairs), finding.Names(formerBlocks(routes), 2))
			f.Detail = finding.Textf("Only their addresses change: %s.", firstFew(routes, func(r route) finding.Text {
				return finding.Textf("%s is now %s", finding.Code(r.from.String()), finding.Code(r.to.String()))
			}))
		}
		f.Detail = finding.Sentences(f.Detail, misdirection(c.pairs), dataAtStake(c.pairs))
		findings = append(findings, f)
	}
	return slices.Concat(findings, handoverFindings(in), transferredFindings(in))
}

// route is the part in which an object's old and new address differ.
type route struct{ from, to addrs.Path }

// routesOf returns each route once, so that a renamed module has one, whatever it holds.
func routesOf(pairs []match.Pair) []route {
	var routes []route
	seen := map[[2]string]bool{}
	for _, pair := range pairs {
		from, to := addrs.PathOf(pair.Old.StateAddress()), addrs.PathOf(pair.New.Address)
		for min(len(from), len(to)) > 1 && from[0] == to[0] {
			from, to = from[1:], to[1:]
		}
		for min(len(from), len(to)) > 1 && from.Last() == to.Last() {
			from, to = from[:len(from)-1], to[:len(to)-1]
		}
		if id := [2]string{from.String(), to.String()}; !seen[id] {
			routes, seen[id] = append(routes, route{from, to}), true
		}
	}
	return routes
}

// formerBlocks names the resources and module calls at which the routes start.
func formerBlocks(routes []route) []string {
	names := make([]string, len(routes))
	for i, r := range routes {
		names[i] = r.from[0].Name
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// misdirection points out a moved block that leads nowhere, or to the wrong object.
func misdirection(pairs []match.Pair) finding.Text {
	for _, pair := range pairs {
		if pair.Old.Previous != nil && pair.Old.Actions.Delete() {
			return finding.Textf("A %s block sends %s to %s, which is not declared.", finding.Code("moved"), code(*pair.Old.Previous), code(pair.Old.Address))
		}
		// Where only a key was added or dropped, the move may be Terraform's own.
		if from := pair.Old.Previous; from != nil && !from.Key.IsZero() && !pair.Old.Address.Key.IsZero() {
			return finding.Textf("A %s block sends %s to %s, which is another object.", finding.Code("moved"), code(*from), code(pair.Old.Address))
		}
	}
	return nil
}
