package churn

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
	"steadyplan/checks/verify"
)

// unwrapBlur offers to drop a call that does nothing but hide the elements that are known.
func unwrapBlur(f *finding.Finding, in *rule.Run, replaced []*plan.Change, b *blur) {
	where := b.Expr.Range()
	file, inner := in.Head.File(where.Filename), b.idleArgument()
	if block := b.Scope.Module.BlockAt(file, where.Start.Byte); inner == nil || block == nil || !block.Editable() {
		return
	}
	proposal := &verify.Proposal{Title: "Drop the " + b.name, Expect: verify.Expect{
		Run: in,
		Holds: func(run *rule.Run, edited *source.Root) error {
			for _, change := range replaced {
				for _, path := range change.ReplacePaths {
					if run == in && !isKnownAndKept(in, edited, change, path) {
						return fmt.Errorf("%s would be replaced all the same", change.Address)
					}
				}
			}
			return nil
		},
	}}
	if b.name == "try()" {
		proposal.AnyCaller = verify.AllCallers
	}
	var err error
	if proposal.Edits, err = edit.Tidy(in.HeadRepo, []finding.Edit{edit.Replace(where, file.Text(inner.Range()))}); err == nil {
		f.Fix, err = verify.Fix(in.Review, proposal)
	}
	if err != nil {
		f.Withhold(err)
		return
	}
	f.Advice = finding.Textf("Drop the %s, which changes nothing in this list.", finding.Code(b.name))
}

// isKnownAndKept also looks for a further blur, since evaluation sees through a lookup that Terraform may not.
func isKnownAndKept(in *rule.Run, edited *source.Root, change *plan.Change, path string) bool {
	further := &blurs{found: map[source.TermID]*blur{}}
	for _, term := range edited.TermsAt(change.Address, path) {
		if further.within(term) != nil {
			return false
		}
	}
	return keepsValue(in, edited, change, path)
}

// idleArgument returns the argument that a call gives back whatever the inputs are, or nil. A splat over the instances
// of a resource cannot fail, so try never falls back, and no id or ARN is empty, so compact drops none.
func (b *blur) idleArgument() hclsyntax.Expression {
	call, ok := b.Expr.(*hclsyntax.FunctionCallExpr)
	if !ok || call.ExpandFinal {
		return nil
	}
	splat, ok := call.Args[0].(*hclsyntax.SplatExpr)
	if !ok {
		return nil
	}
	over, isReference := splat.Source.(*hclsyntax.ScopeTraversalExpr)
	each, isPlain := splat.Each.(*hclsyntax.RelativeTraversalExpr)
	if !isReference || !isPlain || len(each.Traversal) != 1 || each.Source != hclsyntax.Expression(splat.Item) {
		return nil
	}
	ref, _ := addrs.ParseRef(over.Traversal)
	attribute, _ := each.Traversal[0].(hcl.TraverseAttr)
	block := b.Scope.Module.Resources[ref.BlockName()]
	if block == nil || block.Arguments["count"] == nil || len(ref.Rest) > 0 || attribute.Name == "" {
		return nil
	}
	if call.Name == "try" || call.Name == "compact" && (attribute.Name == "id" || attribute.Name == "arn") {
		return splat
	}
	return nil
}
