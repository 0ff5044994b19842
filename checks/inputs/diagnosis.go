package inputs

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/inputs/shape"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// diagnosis is why a plan failed: Terraform's errors, and the written values behind them.
type diagnosis struct {
	// root is the head with the downloaded modules that came with the plan. It may be nil.
	root     *source.Root
	failures []*failure
	// guessed is set when root reads a tfvars file that the plan does not name.
	guessed bool
	// blamed are the faults that are the value's, and not the module's, in source order.
	blamed []*shape.Mismatch
}

// failure is one of Terraform's errors, with every instance that it was reported for.
type failure struct {
	plan.Diagnostic
	// path is the error's file in the repository.
	path       string
	addresses  []string
	subject    string
	mismatches []*shape.Mismatch
}

// unlogged stands for the errors of a saved plan, which holds none.
const unlogged = "The saved plan is marked as errored"

func diagnose(in *rule.Run) *diagnosis {
	d := &diagnosis{root: in.Head}
	logged := in.Plan.Diagnostics
	if len(logged) == 0 {
		logged = protectedDeletes(in)
	}
	if d.failures = group(logged, workingDir(in)); len(d.failures) == 0 {
		d.failures = []*failure{{Diagnostic: plan.Diagnostic{Summary: unlogged}, subject: unlogged}}
	}
	if d.root == nil {
		return d
	}
	mismatches, _ := shape.Mismatches(d.root, d.expected)
	if !d.confirmsAny(mismatches) {
		mismatches = d.guessVarFile(in)
	}
	moduleChanged := changedDemands(mismatches, in)
	for _, mismatch := range mismatches {
		borneOut := false
		for _, f := range d.failures {
			if f.confirms(mismatch) {
				f.mismatches, borneOut = append(f.mismatches, mismatch), true
			}
		}
		if borneOut && !mismatch.Exact && !moduleChanged[mismatch.Demand] {
			d.blamed = append(d.blamed, mismatch)
		}
	}
	return d
}

func (d *diagnosis) confirmsAny(mismatches []*shape.Mismatch) bool {
	return slices.ContainsFunc(mismatches, func(mismatch *shape.Mismatch) bool {
		return slices.ContainsFunc(d.failures, func(f *failure) bool { return f.confirms(mismatch) })
	})
}

// workingDir is the folder that a log's file names start from. For a Terragrunt unit it is the unit's module.
func workingDir(in *rule.Run) string {
	if in.Head != nil {
		return in.Head.Dir
	}
	return in.Plan.Root
}

// group makes one failure of an error that several instances share, in an order that does not depend on the log's.
func group(logged []plan.Diagnostic, root string) []*failure {
	var failures []*failure
	byError := map[plan.Diagnostic]*failure{}
	for _, d := range logged {
		d = d.Safe()
		if address, ok := protectedAddress(d); ok {
			d.Address, d.Detail = address, ""
		}
		address := d.Address
		d.Address = ""
		if byError[d] == nil {
			byError[d] = &failure{Diagnostic: d}
			failures = append(failures, byError[d])
		}
		if address != "" {
			byError[d].addresses = append(byError[d].addresses, address)
		}
	}
	slices.SortFunc(failures, func(a, b *failure) int {
		return cmp.Or(strings.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), strings.Compare(a.Summary, b.Summary),
			strings.Compare(a.Detail, b.Detail))
	})
	alike := map[string]int{}
	for _, f := range failures {
		if f.File != "" && !path.IsAbs(f.File) {
			f.path = path.Join(root, f.File)
		}
		slices.Sort(f.addresses)
		f.addresses = slices.Compact(f.addresses)
		// Details name lines, so errors that differ only there are told apart by their order.
		name := f.path + ": " + f.Summary
		alike[name]++
		f.subject = fmt.Sprintf("%s #%d", name, alike[name])
	}
	return failures
}

// within reports whether the error is on one of the range's lines.
func (f *failure) within(where hcl.Range) bool {
	return f.path == where.Filename && where.Start.Line <= f.Line && f.Line <= where.End.Line
}

// confirms reports whether Terraform met the fault too. It may not have: -var and TF_VAR_ are not in the files.
func (f *failure) confirms(mismatch *shape.Mismatch) bool {
	if f.Summary == unlogged {
		return true // Such a plan has its variables, and the search went by them.
	}
	if _, rest, named := strings.Cut(f.Detail, "does not have an attribute named "); named &&
		!strings.HasPrefix(rest, addrs.Quote(mismatch.Constraint.Attribute)) {
		return false
	}
	return f.within(mismatch.Reported) && (f.CutOff() || slices.Contains(mismatch.Summaries, f.Summary))
}

// expected reads from the errors what type a provider wants of an argument.
func (d *diagnosis) expected(argument *hclsyntax.Attribute) (cty.Type, bool) {
	for _, f := range d.failures {
		if !f.within(argument.SrcRange) {
			continue
		}
		if _, need, ok := strings.Cut(f.Detail, "Inappropriate value for attribute "+addrs.Quote(argument.Name)+": "); ok {
			return namedType(strings.Fields(need)), true
		}
	}
	return cty.NilType, false
}

// namedType reads words such as "set of string required".
func namedType(words []string) cty.Type {
	for i, word := range words {
		switch word {
		case "list", "set":
			return cty.List(namedType(words[i+1:]))
		case "map", "object":
			return cty.Map(namedType(words[i+1:]))
		case "string":
			return cty.String
		case "number":
			return cty.Number
		case "bool":
			return cty.Bool
		}
	}
	return cty.DynamicPseudoType
}

// changedDemands finds the expressions and types that no value meets and that are the likelier culprit: they are new
// while a value is not, or several values agree on a spelling that they miss.
func changedDemands(mismatches []*shape.Mismatch, in *rule.Run) map[hcl.Range]bool {
	const mostTried = 100
	tried := map[hcl.Range]int{}
	changed, isNew, spellings := map[hcl.Range]bool{}, map[hcl.Range]bool{}, map[hcl.Range]string{}
	for _, mismatch := range mismatches {
		if tried[mismatch.Demand]++; mismatch.Fitting > 0 || changed[mismatch.Demand] || tried[mismatch.Demand] > mostTried {
			continue
		}
		if _, known := isNew[mismatch.Demand]; !known {
			isNew[mismatch.Demand] = in.Base != nil && !source.IsDownloaded(mismatch.Demand.Filename) && !inBase(mismatch.Demand, in)
		}
		changed[mismatch.Demand] = isNew[mismatch.Demand] && inBase(mismatch.Site.Range, in)
		if cause := mismatch.LikelyCause; cause.Kind == shape.Misspelt && mismatch.Constraint.Attribute != "" {
			agreed := spellings[mismatch.Demand] == cause.Site.Name && (in.Base == nil || isNew[mismatch.Demand])
			changed[mismatch.Demand], spellings[mismatch.Demand] = changed[mismatch.Demand] || agreed, cause.Site.Name
		}
	}
	return changed
}
