package checks

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
)

// withholdStaleFixes takes the fix from a finding about instances that the source and the plan disagree on.
func (r *review) withholdStaleFixes() {
	fixable := map[string][]*finding.Finding{}
	for i := range r.findings {
		f := &r.findings[i]
		if r.Head == nil || r.Head.Refused() { // A fix is verified by evaluating it.
			f.Fix = nil
		}
		if f.Fix != nil {
			for _, address := range f.Addresses {
				fixable[address] = append(fixable[address], f)
			}
		}
	}
	if len(fixable) == 0 {
		return
	}
	stale := map[*finding.Fix]bool{}
	for _, change := range r.Plan.Changes {
		if concerned := fixable[change.Address.String()]; concerned != nil && !r.Head.Agrees(change) {
			for _, f := range concerned {
				stale[f.Fix] = true
			}
		}
	}
	for i := range r.findings {
		if f := &r.findings[i]; stale[f.Fix] {
			f.Stale = true
			withhold(f, "the source is not the one that was planned. Update the branch and plan again.")
		}
	}
}

// withholdFromOtherUnits takes away a fix that speaks of instance keys, in a module that several Terragrunt units plan.
// Their inputs are not read, so the same keys may stand for other objects there.
func (r *review) withholdFromOtherUnits() {
	for i := range r.findings {
		f := &r.findings[i]
		if f.Fix == nil {
			continue
		}
		keyed := len(f.Keys) > 0 || f.Rule == "index-shift" || f.Rule == "positional-key" ||
			slices.ContainsFunc(f.Moves, func(move finding.Move) bool { return keysOf(move.From) != keysOf(move.To) })
		if keyed && slices.ContainsFunc(f.Fix.Edits, func(edit finding.Edit) bool { return len(r.HeadRepo.Units(path.Dir(edit.File))) > 1 }) {
			withhold(f, "other Terragrunt units plan the same module with other inputs.")
		}
	}
}

var instanceKey = regexp.MustCompile(`\[(\d+|"(\\.|[^"])*")\]`)

func keysOf(address string) string { return strings.Join(instanceKey.FindAllString(address, -1), "") }

func withhold(f *finding.Finding, reason string) {
	f.Fix = nil
	f.Advice = finding.Sentences(f.Advice, finding.Textf("No fix is offered: %s", reason))
}

// shareMoveFixes gives a finding that moves would prevent the fix of the findings that make those moves.
func shareMoveFixes(findings []finding.Finding) {
	fixOf := map[string]*finding.Fix{}
	for _, f := range findings {
		for _, move := range f.Moves {
			if f.Fix != nil {
				fixOf[move.From] = f.Fix
			}
		}
	}
	for i := range findings {
		f := &findings[i]
		var fixes []*finding.Fix
		for _, address := range f.SavedBy {
			if fix := fixOf[address]; !slices.Contains(fixes, fix) {
				fixes = append(fixes, fix)
			}
		}
		switch {
		case f.Fix != nil || len(fixes) == 0 || slices.Contains(fixes, nil):
		case len(fixes) == 1:
			f.Fix = fixes[0]
		default:
			if edits, err := edit.Merge(fixes...); err == nil {
				f.Fix = &finding.Fix{Title: "Keep the objects with moved blocks", Edits: edits}
			}
		}
	}
}

// reconcile makes sure that all of the report's fixes apply together, and writes their patches.
func reconcile(findings []finding.Finding, head fs.FS) {
	var fixable []*finding.Finding
	for i := range findings {
		if findings[i].Fix != nil {
			fixable = append(fixable, &findings[i])
		}
	}
	slices.SortStableFunc(fixable, func(a, b *finding.Finding) int {
		return cmp.Or(cmp.Compare(a.Severity.Rank(), b.Severity.Rank()), cmp.Compare(ruleOrder(a.Rule), ruleOrder(b.Rule)))
	})
	taken := editSet{}
	verdicts := map[*finding.Fix]string{}
	for _, f := range fixable {
		objection, seen := verdicts[f.Fix]
		if !seen {
			objection = taken.admit(f.Fix, head)
			verdicts[f.Fix] = objection
		}
		if objection != "" {
			withhold(f, objection)
		}
	}
}

// editSet holds the edits of the fixes offered so far, by file.
type editSet map[string][]finding.Edit

// admit adds a fix and writes its patch, or says why it cannot be offered.
func (s editSet) admit(fix *finding.Fix, head fs.FS) (objection string) {
	rivals := &finding.Fix{}
	byFile := editSet{}
	for _, edit := range fix.Edits {
		if byFile[edit.File] == nil {
			rivals.Edits = append(rivals.Edits, s[edit.File]...)
		}
		byFile[edit.File] = append(byFile[edit.File], edit)
	}
	if _, err := edit.Merge(rivals, fix); err != nil {
		return "another fix changes the same lines. Apply that one and plan again."
	}
	patch, err := edit.Diff(head, fix)
	if err != nil || patch == "" {
		return "it does not apply to the source."
	}
	fix.Patch = patch
	for file, edits := range byFile {
		s[file] = append(s[file], edits...)
	}
	return ""
}
