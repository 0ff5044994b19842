package checks

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"steadyplan/checks/config"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
)

// configured applies the config's rules and ignore to one plan's findings.
func configured(findings []finding.Finding, settings config.Config, p *plan.Plan) []finding.Finding {
	var kept []finding.Finding
	for _, f := range findings {
		if !f.ReportsFailure() {
			severity, set := settings.Rules[f.Rule]
			if severity == config.Off || ignored(f, settings.Ignore, p.Root) {
				continue
			}
			if set {
				f.Severity = severity
			}
		}
		kept = append(kept, f)
	}
	return kept
}

// ignored asks that every address be covered, so that ignoring one resource never hides its neighbour.
func ignored(f finding.Finding, ignores []config.Ignore, root string) bool {
	var patterns []string
	for _, ignore := range ignores {
		rootMatches := ignore.Root == "" || root != "" && doublestar.MatchUnvalidated(ignore.Root, root)
		if !rootMatches || ignore.Rule != "" && ignore.Rule != f.Rule {
			continue
		}
		if ignore.Address == "" {
			return true
		}
		patterns = append(patterns, ignore.Address)
	}
	return len(f.Addresses) > 0 && !slices.ContainsFunc(f.Addresses, func(address string) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool { return coversAddress(pattern, address) })
	})
}

// coversAddress matches an address, or the block or module that holds it. Only * is special: brackets are keys here.
func coversAddress(pattern, address string) bool {
	return wildcard(pattern, address) || wildcard(pattern+"[*", address) || wildcard(pattern+".*", address)
}

func wildcard(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	text, ok := strings.CutPrefix(text, parts[0])
	if len(parts) == 1 || !ok {
		return ok && text == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, parts[len(parts)-1])
}
