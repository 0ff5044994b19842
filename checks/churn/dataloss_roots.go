package churn

import (
	"cmp"

	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
)

// transfer is an object that this plan destroys while the plan of another root creates or imports it.
type transfer struct {
	match.Pair
	root string
}

type transfers map[*plan.Change]transfer

func findTransfers(in *rule.Input) transfers {
	found := transfers{}
	if len(in.Peers) == 0 {
		return found
	}
	var doomed []*plan.Change
	for _, change := range in.Plan.Changes {
		if !change.Creates() && in.Matches.Destroyed(change) {
			doomed = append(doomed, change)
		}
	}
	for _, peer := range in.Peers {
		// The workspaces of one root have the same configuration, and so hand nothing to each other.
		if len(doomed) == 0 || peer.Plan.Root == in.Plan.Root && in.Plan.Root != "" {
			continue
		}
		for _, pair := range match.Across(doomed, peer.Plan, peer.Matches) {
			if _, taken := found[pair.Old]; !taken {
				found[pair.Old] = transfer{pair, cmp.Or(peer.Plan.Root, peer.Plan.Origin)}
			}
		}
	}
	return found
}

func (t transfer) explain(p *plan.Plan) (detail, advice finding.Text) {
	target, root := finding.Code(t.New.Address.String()), finding.Code(t.root)
	if t.New.Importing {
		return finding.Textf("%s imports it as %s, but this root still destroys it.", root, target),
			finding.Textf("Here, %s.", howToForget(p, t.Old))
	}
	return finding.Textf("%s creates the same object as %s, and a moved block cannot cross states.", root, target),
		finding.Textf("Here, %s. In %s, add an %s block for it.", howToForget(p, t.Old), root, finding.Code("import"))
}

// transferredFindings are missing-move's warnings for transfers that lose no data, one for each block and root.
// They do not block, since two roots may use one name in accounts that their plans do not show.
func transferredFindings(in *rule.Input) []finding.Finding {
	all := rule.Shared(in, findTransfers)
	if len(all) == 0 {
		return nil
	}
	var findings []finding.Finding
	positions := map[[2]string]int{}
	for _, change := range in.Plan.Changes {
		t, found := all[change]
		if store, _ := provider.HoldsData(change.Address.Type); !found || losesData(store, change.Before) {
			continue
		}
		key := [2]string{change.Address.Block().String(), t.root}
		if _, started := positions[key]; !started {
			positions[key] = len(findings)
			f := finding.Finding{Severity: finding.Warning, Location: in.Locate(change.Address), Subject: "to " + t.root}
			f.Detail, f.Advice = t.explain(in.Plan)
			findings = append(findings, f)
		}
		f := &findings[positions[key]]
		f.Addresses = append(f.Addresses, change.StateAddress().String())
	}
	for i := range findings {
		f := &findings[i]
		f.Summary = finding.Textf("%s will be destroyed on %s way to another root.",
			finding.Names(f.Addresses, 3), finding.Plural(len(f.Addresses), "its", "their"))
	}
	return findings
}
