package churn

import (
	"cmp"
	"errors"
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/finding"
	"steadyplan/checks/match"
	"steadyplan/checks/provider"
	"steadyplan/checks/refactor"
	"steadyplan/checks/rule"
)

// handover is one finding: what one plan hands to another, or one block's change of type.
// What no fix can save has a handover of its own.
type handover struct {
	transfers []*transfer
	location  finding.Location
	remedy
}

func (t *transfer) crosses() bool { return t.from != t.to }

func handoversOf(all []*transfer) []*handover {
	refuse(all)
	type cause struct {
		from, to    *rule.Run
		root, block string
		refused     bool
	}
	var handovers []*handover
	byCause := map[cause]*handover{}
	for _, t := range all {
		key := cause{from: t.from, to: t.to, root: t.root, refused: t.refusal != nil}
		if !t.crosses() {
			key.block = t.New.Address.Block().String()
		}
		if byCause[key] == nil {
			byCause[key] = &handover{location: t.block, remedy: remedy{refusal: t.refusal}}
			handovers = append(handovers, byCause[key])
		}
		byCause[key].transfers = append(byCause[key].transfers, t)
	}
	for _, h := range handovers {
		slices.SortStableFunc(h.transfers, func(a, b *transfer) int { return a.Old.StateAddress().Compare(b.Old.StateAddress()) })
		t := h.transfers[0]
		if t.to == nil {
			continue
		}
		h.location = t.to.Locate(t.New.Address)
		// What came to the root is the outermost block.
		if blocks := t.to.Head.Blocks(addrs.PathOf(t.New.Address)); t.crosses() && len(blocks) > 0 && !blocks[0].File.ReadOnly {
			h.location = rule.At(blocks[0].Syntax.DefRange())
		}
	}
	return handovers
}

func (h *handover) runs() []*rule.Run {
	t := h.transfers[0]
	if t.to == nil || !t.crosses() {
		return []*rule.Run{t.from}
	}
	return []*rule.Run{t.from, t.to}
}

// handoverFindings gives both plans of a handover the same finding, so that the report has it once, under both roots.
func handoverFindings(in *rule.Run) []finding.Finding {
	var findings []finding.Finding
	for _, h := range rule.Overall(in.Review, findCrossings).byRun[in] {
		f := h.describe()
		f.Mend = func(f *finding.Finding) {
			rule.Overall(in.Review, mendHandovers)
			if f.Fix = h.fix; h.refusal != nil {
				f.Withhold(h.refusal)
			}
		}
		findings = append(findings, f)
	}
	return findings
}

func (h *handover) describe() finding.Finding {
	f, first := finding.Finding{Location: h.location}, h.transfers[0]
	var addresses []addrs.Address
	var pairs []match.Pair
	var olds []string
	var destroyed, created bool
	for _, t := range h.transfers {
		addresses, pairs = append(addresses, t.Old.StateAddress(), t.New.Address), append(pairs, t.Pair)
		olds, destroyed, created = append(olds, t.Old.StateAddress().String()), destroyed || t.Old.Deletes(), created || !t.New.Importing
		if !t.crosses() {
			f.Moves = append(f.Moves, finding.Move{From: t.Old.StateAddress().String(), To: t.New.Address.String()})
		}
	}
	slices.SortFunc(addresses, addrs.Address.Compare)
	for _, address := range addresses {
		f.Addresses = append(f.Addresses, address.String())
	}
	f.Addresses = slices.Compact(f.Addresses)
	w := wording{
		names: finding.Names(olds, shownPairs), them: finding.Plural(len(olds), "it", "them"), destroyed: destroyed, created: created,
		howToImport: howToImport(h.transfers...), same: finding.Plural(len(olds), "It is the same object", "They are the same objects"),
	}
	if first.crosses() {
		f.Subject = nameOf(first.from) + " to " + first.root
		w.acrossStates(&f, first)
	} else {
		w.inOneState(&f, first, len(olds))
	}
	f.Detail = finding.Sentences(f.Detail, dataAtStake(pairs))
	return f
}

// wording is what the sentences about a handover have in common.
type wording struct {
	names, howToImport finding.Text
	them, same         string
	// destroyed and created say which halves are missing.
	destroyed, created bool
}

func (w wording) acrossStates(f *finding.Finding, t *transfer) {
	from, to := finding.Code(nameOf(t.from)), finding.Code(t.root)
	forget := finding.Textf("In %s, %s.", from, howToForget(t.from.Plan, t.Old))
	fetch := finding.Textf("In %s, %s.", to, w.howToImport)
	f.Detail = finding.Textf("%s, but a %s block cannot cross states.", w.same, finding.Code("moved"))
	switch {
	case !w.created:
		f.Summary = finding.Textf("%s would be destroyed in %s, although %s imports %s.", w.names, from, to, w.them)
		f.Advice = forget
	case !w.destroyed:
		f.Summary = finding.Textf("%s would be created a second time in %s, once %s has let go of %s.", w.names, to, from, w.them)
		f.Advice = fetch
	default:
		f.Summary = finding.Textf("%s would be destroyed in %s and created again in %s.", w.names, from, to)
		f.Advice = finding.Sentences(forget, fetch)
	}
	f.Advice = finding.Sentences(f.Advice, finding.Textf("Then apply %s first and %s second, so that a failed import leaves nothing unmanaged.", to, from))
}

func (w wording) inOneState(f *finding.Finding, t *transfer, count int) {
	target := code(t.New.Address)
	if count > 1 {
		target = code(t.New.Address.Block())
	}
	was, is := t.Old.Address.Type, t.New.Address.Type
	forget, fetch := howToForget(t.from.Plan, t.Old), w.howToImport
	switch since := provider.MovesSince(was, is, t.from.Plan.OpenTofu); {
	case !w.created:
		f.Detail = finding.Textf("%s, and an import does not keep it from being destroyed at its old address.", w.same)
	case since > 0 && w.destroyed:
		f.Detail = finding.Textf("%s, but a %s block between the two types needs version 1.%d.", w.same, finding.Code("moved"), since)
	case since > 0:
		f.Detail = finding.Textf("%s under another type.", w.same)
	default:
		f.Detail = finding.Textf("%s under another type, and the provider takes no %s block between the two.", w.same, finding.Code("moved"))
	}
	switch {
	case !w.created:
		f.Summary = finding.Textf("%s would be destroyed, although %s imports %s.", w.names, target, w.them)
		f.Advice = finding.Textf("For the old address, %s.", forget)
	case !w.destroyed:
		f.Summary = finding.Textf("%s would be forgotten and created a second time as %s.", w.names, target)
		f.Advice = finding.Textf("For the new address, %s.", fetch)
	default:
		f.Summary = finding.Textf("%s would be destroyed and created again as %s.", w.names, target)
		f.Advice = finding.Textf("For the old address, %s. For the new one, %s.", forget, fetch)
	}
}

// howToImport advises the command where the version has no import block, or where a block would commit a secret.
func howToImport(transfers ...*transfer) finding.Text {
	first, count := transfers[0], len(transfers)
	if !cmp.Or(first.to, first.from).Plan.AtLeast(1, 5) || slices.ContainsFunc(transfers, (*transfer).hasSecretID) {
		return finding.Textf("bring %s in with the %s command", finding.Plural(count, "it", "them"), finding.Code("import"))
	}
	return finding.Textf("add an %s block for %s", finding.Code("import"), finding.Plural(count, "it", "each"))
}

func (t *transfer) hasSecretID() bool { return errors.Is(t.noImportID, refactor.ErrSecretID) }
