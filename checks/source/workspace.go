package source

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
)

// mostWitnesses is how many of a plan's objects are asked whether its label is its workspace.
const mostWitnesses = 256

// workspace returns terraform.workspace, which no plan names. It is the plan's label if the source, evaluated with that,
// gives some value or instance that the plan has and none that it lacks. Otherwise it is unknown.
func (r *Root) workspace() cty.Value {
	if r.triedWorkspace != cty.NilVal {
		return r.triedWorkspace
	}
	if r.shared.workspace == cty.NilVal {
		r.shared.workspace = cty.UnknownVal(cty.String)
		if label := cty.StringVal(r.Plan.Label); r.Plan.Label != "" && r.shared.first.confirmsWorkspace(label) {
			r.shared.workspace = label
		}
	}
	return r.shared.workspace
}

func (r *Root) inWorkspace(name cty.Value) *Root {
	view := r.view()
	view.triedWorkspace = name
	return r.Repo.open(view)
}

func (r *Root) confirmsWorkspace(name cty.Value) (confirmed bool) {
	with, without := r.inWorkspace(name), r.inWorkspace(cty.UnknownVal(cty.String))
	for _, change := range r.Plan.Changes[:min(len(r.Plan.Changes), mostWitnesses)] {
		if !with.Agrees(change) {
			return false
		}
		block := with.Block(change.Address)
		if block == nil || !change.Stays() {
			continue
		}
		_, was := without.declares(change.Address)
		_, is := with.declares(change.Address)
		confirmed = confirmed || is && !was
		for name, argument := range block.Arguments {
			planned, isText := change.After.Attr(name).Raw().(string)
			written := textOf(with.valueIn(change.Address, argument.Expr))
			if !isText || written == "" || strings.Contains(planned, plan.DigestPrefix) || without.valueIn(change.Address, argument.Expr).IsKnown() {
				continue
			}
			if !strings.EqualFold(planned, written) {
				return false
			}
			confirmed = true
		}
	}
	return confirmed
}

func (r *Root) valueIn(address addrs.Address, expr hclsyntax.Expression) cty.Value {
	scope := r.Scope(address.Module)
	return scope.Eval(expr, scope.Instance(r.Block(address), address.Key))
}
