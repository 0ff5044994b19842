package permissions

import (
	"cmp"
	"slices"
	"strings"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
)

const mostNames = 2

// grouped collects the items that have one key, in the order in which the keys first occur.
func grouped[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	at := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := at[k]; !seen {
			at[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[at[k]] = append(groups[at[k]], item)
	}
	return groups
}

// distinct returns a name for each item, each once, in order.
func distinct[T any](items []T, name func(T) string) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func addressesOf(changes ...*plan.Change) []string {
	return distinct(changes, func(change *plan.Change) string { return change.Address.String() })
}

// subject names the instances of one block: one by its address, and several by their block's.
func subject(changes []*plan.Change) finding.Text {
	addresses := addressesOf(changes...)
	if blocks := distinct(changes, func(c *plan.Change) string { return c.Address.Block().String() }); len(addresses) > len(blocks) {
		return finding.Textf("%s (%d instances)", finding.Names(blocks, mostNames), len(addresses))
	}
	return finding.Names(addresses, mostNames)
}

// accessRows is the access table for some entries.
func accessRows(grantEntries []grantEntry, effect finding.Effect) []finding.Access {
	rows := make([]finding.Access, 0, len(grantEntries))
	for _, h := range grantEntries {
		if !h.denies {
			rows = append(rows, h.access(h.entry, effect))
		}
	}
	slices.SortFunc(rows, func(a, b finding.Access) int {
		return cmp.Or(strings.Compare(a.Who, b.Who), strings.Compare(a.On, b.On), strings.Compare(a.Role, b.Role))
	})
	return slices.Compact(rows)
}

// whoLoses says "A loses R on T" and then when. With a modal verb such as "can", it says "A can lose".
func whoLoses(rows []finding.Access, modal, when string) finding.Text {
	if len(rows) == 0 {
		return finding.Textf("A policy is not in force %s.", when)
	}
	who := distinct(rows, func(row finding.Access) string { return row.Who })
	roles := distinct(rows, func(row finding.Access) string { return row.Role })
	on := distinct(rows, func(row finding.Access) string { return row.On })
	if len(rows) < len(who)*len(roles)*len(on) {
		// Three lists would claim every combination.
		more := len(rows) - 1
		return finding.Sentences(whoLoses(rows[:1], modal, when), finding.Textf("The same goes for %d more %s.", more, finding.Plural(more, "grant", "grants")))
	}
	verb := finding.Plural(len(who), "loses", "lose")
	if modal != "" {
		verb = modal + " lose"
	}
	where := finding.Names(on, mostNames)
	if len(on) == 1 && strings.HasPrefix(on[0], "the ") && !strings.ContainsAny(on[0], "/.:") {
		where = finding.Textf("%s", on[0])
	}
	return finding.Textf("%s %s %s on %s %s.", finding.Names(who, mostNames), verb, finding.Names(roles, mostNames), where, when)
}

// locate points at a grant's block. For one in a downloaded module, it points at the line that chooses the module.
func (a *analysis) locate(address addrs.Address) finding.Location {
	if call := a.Head.Nearest(address); call != nil && call.Syntax.Type == "module" {
		if a.Head.Scope(address.Module[:max(0, slices.Index(a.Head.Blocks(addrs.PathOf(address)), call))]).Downloads(call) {
			if line := cmp.Or(call.Arguments["version"], call.Arguments["source"]); line != nil {
				return rule.At(line.SrcRange)
			}
		}
	}
	return a.Locate(address)
}

// locations points at the changes' blocks, each once.
func (a *analysis) locations(changes ...*plan.Change) []finding.Location {
	var found []finding.Location
	for _, group := range grouped(changes, func(change *plan.Change) graph.Node { return a.graph.Node(change.Address) }) {
		if at := a.locate(group[0].Address); at.File != "" && !slices.Contains(found, at) {
			found = append(found, at)
		}
	}
	return found
}

func warnIf(doubtful bool) finding.Severity {
	if doubtful {
		return finding.Warning
	}
	return ""
}

// savedBy returns the state addresses of the changes if a move would save every one of them.
func (a *analysis) savedBy(changes []*plan.Change) []string {
	if slices.ContainsFunc(changes, func(change *plan.Change) bool { return !a.isSaved(change) }) {
		return nil
	}
	var movers []*plan.Change
	seen := map[*plan.Change]bool{}
	for queue := slices.Clone(changes); len(queue) > 0; queue = queue[1:] {
		switch change := queue[0]; {
		case seen[change]:
		case a.Matches.MovedTo(change) != nil:
			movers = append(movers, change)
		case a.Matches.Spared(change):
			for _, parent := range a.Matches.Sources(change, "") {
				queue = append(queue, cmp.Or(a.Matches.MovedFrom(parent), parent))
			}
		}
		seen[queue[0]] = true
	}
	return distinct(movers, func(change *plan.Change) string { return change.StateAddress().String() })
}

// isSaved reports whether a move, of the object or of its parents, would keep it from being destroyed.
func (a *analysis) isSaved(change *plan.Change) bool {
	return a.Matches.MovedTo(change) != nil || a.Matches.Spared(change)
}

// replaceFlag quotes an address for a POSIX shell.
func replaceFlag(address string) string {
	return "-replace='" + strings.ReplaceAll(address, "'", `'\''`) + "'"
}
