package inputs

import (
	"errors"
	"slices"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
	"steadyplan/checks/upgrade"
	"steadyplan/checks/verify"
)

// harms are what an upgrade does to the objects of users who change nothing else.
type harms struct {
	losses       []*upgrade.Loss
	replacements []upgrade.Replacement
}

func harmsOf(in *rule.Run) harms {
	// An inner part is judged as its callers use it, who may have moved blocks of their own.
	if in.Upgrade() == nil || in.Roles[in.Plan.Root] != upgrade.Published {
		return harms{}
	}
	// A block that seems gone may be in the part of a file that does not parse.
	if slices.ContainsFunc(in.Folders, func(dir string) bool { return isBroken(in.HeadRepo.Module(dir)) || isBroken(in.BaseRepo.Module(dir)) }) {
		return harms{}
	}
	return harms{in.Upgrade().Losses(), in.Upgrade().Replacements()}
}

func isBroken(module *source.Module) bool { return module != nil && module.Broken }

func findBreakingUpgrades(in *rule.Run) []finding.Finding {
	var findings []finding.Finding
	found := rule.Shared(in, harmsOf)
	removedFrom := func(loss *upgrade.Loss) []string {
		if loss.Old == nil || loss.New != nil || loss.Contested {
			return nil
		}
		return []string{loss.Dir}
	}
	for _, losses := range rule.Connected(found.losses, removedFrom) {
		if len(losses) > mostNames {
			findings = append(findings, describeRemovals(in, losses))
			continue
		}
		for _, loss := range losses {
			findings = append(findings, describeLoss(in, loss))
		}
	}
	for _, replacement := range found.replacements {
		findings = append(findings, describeReplacement(replacement))
	}
	return findings
}

const majorRelease = "release this as a major version"

func describeLoss(in *rule.Run, loss *upgrade.Loss) finding.Finding {
	name := code(loss.Name)
	result := finding.Finding{Subject: loss.Dir + ": " + loss.Name, Addresses: []string{loss.Name}}
	switch {
	case loss.New != nil:
		result.Location = rule.At(loss.New.Syntax.DefRange())
	case loss.Old != nil:
		result.Location = locate(in.HeadRepo, loss.Old)
	}
	if loss.New != nil && loss.New.RefName() != loss.Name {
		result.Addresses = append(result.Addresses, loss.New.RefName())
	}
	result.Summary = finding.Textf("%s %s, so users who upgrade lose its objects.", name, whatBecameOf(loss))
	switch {
	case loss.Moved != nil:
		result.Summary = finding.Textf("The %s block from %s is removed, so users who skipped a release lose its objects.", code("moved"), name)
		result.Detail = finding.Textf("A state that still has the old address gets %s anew.", code(loss.Moves[0].To.String()))
		result.Advice = finding.Textf("Keep the block, or %s and name the release that users must apply first.", majorRelease)
	case len(loss.Moves) > 0:
		result.Detail = finding.Textf("Terraform destroys %s and creates %s, since no %s block joins them.",
			code(loss.Moves[0].From.String()), code(loss.Moves[0].To.String()), code("moved"))
		result.Advice = finding.Textf("Add %s blocks to the module, or %s.", code("moved"), majorRelease)
	case loss.Contested:
		result.Advice = finding.Textf("More than one block could be its successor. If one is, add a %s block; else %s.", code("moved"), majorRelease)
		return result
	case loss.New != nil:
		result.Advice = finding.Textf("Keep the instances that users have today, or %s.", majorRelease)
		return result
	default:
		result.Advice = finding.Textf("If it lives on under another name, add a %s block. To leave its objects standing, add a %s block with %s. Else %s.",
			code("moved"), code("removed"), code("destroy = false"), majorRelease)
		return result
	}
	result.Mend = func(f *finding.Finding) { mendLoss(in, loss, f) }
	return result
}

// describeRemovals makes one finding of many blocks that are gone from a module.
func describeRemovals(in *rule.Run, losses []*upgrade.Loss) finding.Finding {
	result := describeLoss(in, losses[0])
	for _, loss := range losses[1:] {
		result.Addresses = append(result.Addresses, loss.Name)
	}
	result.Summary = finding.Textf("%s are removed, so users who upgrade lose their objects.", finding.Names(result.Addresses, mostNames))
	result.Advice = finding.Textf("Add a %s block for each that lives on, and a %s block with %s for each that is to stay standing. Else %s.",
		code("moved"), code("removed"), code("destroy = false"), majorRelease)
	return result
}

func whatBecameOf(loss *upgrade.Loss) finding.Text {
	repetition := func(block *source.Block) string {
		if block.Repetition() == nil {
			return ""
		}
		return block.Repetition().Name
	}
	switch {
	case loss.Old == nil:
		return finding.Textf("is the target of a %s block and is not declared", code("moved"))
	case loss.New == nil:
		return finding.Textf("is removed")
	case loss.New.RefName() != loss.Name:
		return finding.Textf("becomes %s", code(loss.New.RefName()))
	}
	switch was, is := repetition(loss.Old), repetition(loss.New); {
	case was == is && len(loss.Moves) == 0 && !loss.Contested:
		return finding.Textf("has fewer or other instances for the same inputs")
	case was == is:
		return finding.Textf("gets other keys")
	case was == "":
		return finding.Textf("gains %s", code(is))
	case is == "":
		return finding.Textf("loses %s", code(was))
	default:
		return finding.Textf("goes from %s to %s", code(was), code(is))
	}
}

// mostSingleFixes is how many losses get a fix each. Each trial goes through the whole module, so more share one.
const mostSingleFixes = 12

type judged struct {
	fix *finding.Fix
	err error
}

type lossFixes map[*upgrade.Loss]judged

func fixLosses(in *rule.Run) lossFixes {
	verdicts, proposed := lossFixes{}, map[*upgrade.Loss]*finding.Fix{}
	var fixable []*upgrade.Loss
	for _, loss := range rule.Shared(in, harmsOf).losses {
		if len(loss.Moves) == 0 {
			continue
		}
		edits, err := in.Upgrade().Edits(loss)
		if verdicts[loss] = (judged{err: err}); err == nil {
			fixable, proposed[loss] = append(fixable, loss), &finding.Fix{Edits: edits}
		}
	}
	atOnce := 1
	if len(fixable) > mostSingleFixes {
		atOnce = len(fixable)
	}
	for losses := range slices.Chunk(fixable, atOnce) {
		var fixes []*finding.Fix
		for _, loss := range losses {
			fixes = append(fixes, proposed[loss])
		}
		var fix *finding.Fix
		edits, err := edit.Merge(fixes...)
		if err == nil {
			fix, err = verify.Fix(in.Review, &verify.Proposal{Title: "Keep users' objects with moved blocks", Edits: edits, Expect: verify.Expect{
				Run: in, AnyCaller: verify.AllCallers,
				Holds: func(run *rule.Run, edited *source.Root) error {
					if run != in {
						return nil
					}
					return in.Upgrade().Check(edited.Repo, losses...)
				},
			}})
		}
		for _, loss := range losses {
			verdicts[loss] = judged{fix, err}
		}
	}
	return verdicts
}

func mendLoss(in *rule.Run, loss *upgrade.Loss, f *finding.Finding) {
	verdict := rule.Shared(in, fixLosses)[loss]
	err := verdict.err
	f.Fix = verdict.fix
	if errors.Is(err, upgrade.ErrUsersKeys) {
		move := loss.Moves[0]
		f.Advice = finding.Textf("Release this as a major version, and say in the upgrade guide that each user must write a %s block for each instance, such as from %s to %s.",
			code("moved"), code(asUserWrites(move.From)), code(asUserWrites(move.To)))
		rule.Shared(in, newGuide).add(f.Subject, loss)
	}
	if err != nil {
		f.Withhold(err)
	} else if loss.Moved == nil && upgrade.SupportsOldTerraform(in.Head.Top.Module) {
		f.Advice = finding.Sentences(f.Advice, finding.Textf("The blocks need Terraform 1.1, so raise %s with them.", code("required_version")))
	}
}

func describeReplacement(r upgrade.Replacement) finding.Finding {
	var paths []string
	result := finding.Finding{Location: rule.At(r.Forcing[0].Range), Addresses: []string{r.Block.RefName()}}
	who := "who upgrade"
	if !r.ByDefault {
		who = "who have it and upgrade"
	}
	for _, d := range r.Forcing {
		paths = append(paths, d.Path)
		if d.Default != nil && !slices.Contains(result.Causes, rule.At(d.Default.Syntax.DefRange())) {
			result.Causes = append(result.Causes, rule.At(d.Default.Syntax.DefRange()))
			result.Detail = finding.Sentences(result.Detail, finding.Textf("The default of %s has changed.", code(d.Default.Name())))
		}
	}
	result.Subject = r.Block.Module.Dir + ": " + r.Block.RefName() + " " + finding.Names(paths, len(paths)).String()
	result.Summary = finding.Textf("%s is replaced for users %s, because %s %s.",
		code(r.Block.RefName()), who, finding.Names(paths, mostBreaks), finding.Plural(len(paths), "changes", "change"))
	result.Detail = finding.Sentences(result.Detail, finding.Textf("The provider cannot change that in place."))
	if !slices.ContainsFunc(r.Forcing, func(d upgrade.Difference) bool { return !d.Unsure }) {
		result.Detail = finding.Sentences(result.Detail,
			finding.Textf("One version leaves it to the provider, so nothing is replaced where the provider chose the same value."))
	}
	result.Advice = finding.Textf("Let the defaults give what they gave before, so that users opt in, or %s.", majorRelease)
	return result
}
