package churn

import (
	"cmp"

	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/refactor"
	"steadyplan/checks/rule"
)

// transfer is an object that a plan lets go of, and that no moved block can take to where it is wanted.
type transfer struct {
	match.Pair
	// to is nil for a root that has no plan here, and New then stands for its import block.
	from, to *rule.Run
	// root names where the object goes, and block is that import block.
	root  string
	block finding.Location
	// importID takes over the object, unless noImportID says why there is none. Both are empty where it is imported already.
	importID   string
	noImportID error
	// refusal says why no fix can save the object.
	refusal error
}

// transfers are those that the plans leave in doubt, by their old objects.
type transfers map[*plan.Change]*transfer

// crossings is what the plans of a review hand to one another.
type crossings struct {
	doubtful  transfers
	handovers []*handover
	// byRun holds the handovers in which a plan has a part.
	byRun map[*rule.Run][]*handover
}

// FindTransfers pairs objects across types and states, and enters them in each plan's Matches.
// It reads the source of every plan, so it must be called before rules run side by side.
func FindTransfers(review *rule.Review) { rule.Overall(review, findCrossings) }

func findTransfers(in *rule.Run) transfers { return rule.Overall(in.Review, findCrossings).doubtful }

func findCrossings(review *rule.Review) *crossings {
	sides, runs := make([]*match.Side, len(review.Runs)), map[*match.Side]*rule.Run{}
	for i, run := range review.Runs {
		sides[i] = &match.Side{Plan: run.Plan, Head: run.Head, Base: run.Base, Matches: run.Matches}
		runs[sides[i]] = run
	}
	found := &crossings{doubtful: transfers{}, byRun: map[*rule.Run][]*handover{}}
	var certain []*transfer
	add := func(t *transfer, isCertain bool) {
		if !t.New.Importing {
			t.importID, t.noImportID = refactor.ImportID(t.Old, t.New, t.to.Head)
		}
		switch {
		case !t.Old.Deletes() && t.New.Importing: // Both halves are written.
		case isCertain:
			certain = append(certain, t)
		case t.Old.Deletes():
			found.doubtful[t.Old] = t
		}
	}
	for _, t := range match.Across(sides) {
		add(&transfer{Pair: t.Pair, from: runs[t.From], to: runs[t.To], root: nameOf(runs[t.To])}, t.Certain)
	}
	findUnplannedImports(review, sides, add)
	found.handovers = handoversOf(certain)
	for _, h := range found.handovers {
		for _, run := range h.runs() {
			found.byRun[run] = append(found.byRun[run], h)
		}
	}
	return found
}

func nameOf(run *rule.Run) string { return cmp.Or(run.Plan.Root, run.Plan.Origin) }

func (t *transfer) explain(p *plan.Plan) (detail, advice finding.Text) {
	target, root := finding.Code(t.New.Address.String()), finding.Code(t.root)
	if t.New.Importing {
		return finding.Textf("%s imports an object with its id as %s, but it is not certain that this is the same one.", root, target),
			finding.Textf("If it is, %s here.", howToForget(p, t.Old))
	}
	return finding.Textf("%s creates one like it as %s, but it is not certain that this is meant to be the same object.", root, target),
		finding.Textf("If it is, %s here. In %s, %s.", howToForget(p, t.Old), root, howToImport(t))
}

// transferredFindings are missing-move's warnings for doubtful transfers that lose no data, one for each block and root.
// They do not block, since two roots may use one name in accounts that their plans do not show.
func transferredFindings(in *rule.Run) []finding.Finding {
	all := rule.Shared(in, findTransfers)
	if len(all) == 0 {
		return nil
	}
	var findings []finding.Finding
	positions := map[[2]string]int{}
	for _, change := range in.Plan.Changes {
		t, found := all[change]
		if !found {
			continue
		}
		if store, _ := provider.HoldsData(change.Address.Type); losesData(store, change.Before) {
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
		f.Summary = finding.Textf("%s will be destroyed, and may be on %s way to another root.",
			finding.Names(f.Addresses, 3), finding.Plural(len(f.Addresses), "its", "their"))
	}
	return findings
}
