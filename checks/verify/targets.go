package verify

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

var errImport = errors.New("an import block would fetch its object to another address")

// compareTriggers checks replace_triggered_by, or the actions of an action_trigger: each entry names what it did,
// and a new one replaces only what is to be re-created.
func (p *place) compareTriggers(was, is *hclsyntax.Attribute) error {
	before, after := p.sides(planned)
	var kept, missing []addrs.Step
	for _, entry := range source.Entries(was) {
		target := before.scope.EvalPath(entry, before.names)
		if len(target) != 1 {
			return fmt.Errorf("%s cannot be read", describe(was))
		}
		kept = append(kept, p.expect.address(p.run, slices.Concat(p.module.path, target)).Last())
		if !exists(before.scope, target[0]) {
			missing = append(missing, target[0])
		}
	}
	for _, entry := range source.Entries(is) {
		target := after.scope.EvalPath(entry, after.names)
		refs := addrs.ParseRefs(entry.Variables())
		if len(target) != 1 || slices.ContainsFunc(refs[1:], func(ref addrs.Ref) bool { return !ref.IsOwnKey() }) ||
			!exists(after.scope, target[0]) && !slices.Contains(missing, target[0]) {
			return fmt.Errorf("%s would name an instance that is not there", describe(is))
		}
		if at := slices.Index(kept, target[0]); at >= 0 {
			kept = slices.Delete(kept, at, at+1)
		} else if err := p.checkNewTrigger(target[0]); err != nil {
			return err
		}
	}
	if len(kept) > 0 {
		return fmt.Errorf("%s would name another instance", describe(was))
	}
	return nil
}

func exists(scope *source.Scope, step addrs.Step) bool {
	block := scope.Module.Block(step.Name)
	if block == nil || step.Key.IsZero() {
		return block != nil
	}
	instances, _ := scope.Instances(block)
	_, found := slices.BinarySearchFunc(instances, step.Key, func(each source.Instance, key addrs.Key) int { return each.Key.Compare(key) })
	return found
}

func (p *place) checkNewTrigger(target addrs.Step) error {
	// Once objects have moved, the plan no longer says which of them are replaced.
	if p.expect.readdressed[p.block.was.Range] {
		return nil
	}
	change, cause := p.run.ChangeAt(p.path), p.run.ChangeAt(append(slices.Clip(p.module.path), target))
	fires := cause != nil && (cause.Creates() && cause.Deletes() || p.expect.recreate[cause] || p.expect.following[cause])
	if change == nil || !fires {
		return nil
	}
	if change.Actions.NoOp() && !p.expect.allowsRecreation(p.run, change) {
		return fmt.Errorf("the trigger would also replace %s", change.Address)
	}
	p.recreated[change] = true
	return nil
}

// compareImport checks that an import block leads to what its address has become, or to where the object there goes.
func (p *place) compareImport(was, is *hclsyntax.Attribute) error {
	before, after := p.sides(planned)
	old, now := before.scope.EvalPath(was.Expr, before.names), after.scope.EvalPath(is.Expr, after.names)
	if old == nil && p.sameText(was.Expr, is.Expr) && !p.mayLeadToReaddressed(was) {
		return nil
	}
	if old == nil || now == nil {
		return errImport
	}
	old, now = slices.Concat(p.module.path, old), slices.Concat(after.scope.Path.Path(), now)
	want := p.expect.address(p.run, old)
	if change := p.run.ChangeAt(old); change != nil && change.InState() && !slices.Equal(want, old) {
		want = p.expect.destination(p.run, change)
	}
	if !slices.Equal(want, now) {
		return errImport
	}
	return nil
}

// mayLeadToReaddressed goes by the names in an address whose keys are not known.
func (p *place) mayLeadToReaddressed(to *hclsyntax.Attribute) bool {
	text := p.block.was.File.Text(to.Expr.Range())
	return slices.ContainsFunc(p.expect.all, func(expect *Expect) bool {
		return slices.ContainsFunc(expect.Readdressed, func(block *source.Block) bool { return strings.Contains(text, block.RefName()) })
	})
}
