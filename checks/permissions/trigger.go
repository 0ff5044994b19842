package permissions

import (
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

func trigger(r lossGroup, text string) *proposal {
	return &proposal{
		title: r.title(), block: r.grant, trigger: text, present: hasTrigger(r.grant, text),
		advice: finding.Textf("Add %s to the %s.", finding.Code("replace_triggered_by = ["+text+"]"), r.noun()),
	}
}

// reference returns how the grant's block can name the right instance of the object in a trigger, or "" if it cannot.
// The reference is lasting when the HCL itself shows that the instance exists, whatever the module's inputs.
func (m *fixer) reference(r lossGroup) (text string, lasting bool) {
	name := r.object.Name()
	own := func(instance addrs.Address) addrs.Key { return instance.Key }
	fixed := func(addrs.Address) addrs.Key { return r.first.successor.Address.Key }
	mine, theirs := r.grant.Repetition(), r.object.Repetition()
	if r.grant.Module != r.object.Module {
		return "", false
	}
	if theirs == nil {
		if !m.firesExactly(r, fixed) {
			return "", false
		}
		return name, true
	}
	if mine != nil && mine.Name == theirs.Name && m.firesExactly(r, own) {
		text = name + map[string]string{"count": "[count.index]", "for_each": "[each.key]"}[mine.Name]
		over := squeezed(r.grant.File, mine.Expr)
		if over == name || over == "length("+name+")" || over == squeezed(r.object.File, theirs.Expr) || alwaysReads(r.grant, text) {
			return text, true
		}
	}
	if one := name + r.first.successor.Address.Key.String(); (text == "" || alwaysReads(r.grant, one)) && m.firesExactly(r, fixed) {
		return one, alwaysReads(r.grant, one)
	}
	return text, false
}

// firesExactly reports whether a trigger would be valid in every instance of the grant, in every call of its module,
// and would replace the lost grants and no other.
func (m *fixer) firesExactly(r lossGroup, key func(grant addrs.Address) addrs.Key) bool {
	objectOf := func(grant *plan.Change) *plan.Change {
		address := r.first.successor.Address
		address.Module, address.Key = grant.Address.Module, key(grant.Address)
		return m.byAddress()[address.String()]
	}
	// A trigger fires on a replacement, and not on a create at another address.
	if slices.ContainsFunc(r.losses, func(l loss) bool { return l.old != l.successor || objectOf(l.grant.Change) != l.old }) {
		return false
	}
	return !slices.ContainsFunc(m.byBlock()[r.grant], func(grant *plan.Change) bool {
		object := objectOf(grant)
		return object == nil || !stays(object) || (replaced(object) || m.mended[object] != nil) && grant.Actions.NoOp() && !slices.Contains(m.causes[grant], object)
	})
}

// isOnlyUse reports whether this plan shows every use of the grant's module, and the object is not one that comes and goes.
func (m *fixer) isOnlyUse(r lossGroup) bool {
	if count := r.object.Argument("count"); count != nil && isGuarded(count) {
		return false
	}
	for scope := m.Head.Scope(r.first.grant.Address.Module); scope.Parent != nil; scope = scope.Parent {
		if len(m.HeadRepo.Callers(scope.Module.Dir)) > 1 {
			return false
		}
	}
	dir := path.Dir(r.grant.File.Path)
	return len(m.Users(dir)) == 1 && len(m.Unplanned(dir)) == 0
}

// alwaysReads reports whether the block would already fail if the instance did not exist.
func alwaysReads(block *source.Block, instance string) bool {
	for _, argument := range block.Arguments {
		if strings.Contains(squeezed(block.File, argument.Expr), instance+".") && !isGuarded(argument.Expr) {
			return true
		}
	}
	return false
}

// isGuarded reports whether a part of the expression may be passed over.
func isGuarded(expr hclsyntax.Expression) bool {
	guarded := false
	_ = hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics {
		switch n := n.(type) {
		case *hclsyntax.ConditionalExpr, *hclsyntax.ForExpr:
			guarded = true
		case *hclsyntax.FunctionCallExpr:
			guarded = guarded || n.Name == "try" || n.Name == "can"
		}
		return nil
	})
	return guarded
}

func squeezed(file *source.File, expr hclsyntax.Expression) string {
	if file.JSON || expr.Range().Filename != file.Path {
		return ""
	}
	return strings.Join(strings.Fields(file.Text(expr.Range())), "")
}

func triggersOf(block *source.Block) *hclsyntax.TupleConsExpr {
	if setting := block.Lifecycle("replace_triggered_by"); setting != nil {
		list, _ := setting.Expr.(*hclsyntax.TupleConsExpr)
		return list
	}
	return nil
}

func hasTrigger(block *source.Block, text string) bool {
	list := triggersOf(block)
	return list != nil && slices.ContainsFunc(list.Exprs, func(expr hclsyntax.Expression) bool {
		return squeezed(block.File, expr) == strings.Join(strings.Fields(text), "")
	})
}

// addTriggers extends the block's list of triggers, its lifecycle block, or the block itself.
func addTriggers(block *source.Block, triggers []string) []finding.Edit {
	file, list := block.File, triggersOf(block)
	setting := "    replace_triggered_by = [" + strings.Join(triggers, ", ") + "]\n"
	switch lifecycles := block.Nested("lifecycle"); {
	case list != nil && len(list.Exprs) > 0 && list.Exprs[0].Range().Start.Line > list.OpenRange.Start.Line:
		return []finding.Edit{edit.Insert(file, file.NextLine(list.OpenRange.Start.Byte), "      "+strings.Join(triggers, ",\n      ")+",\n")}
	case list != nil && len(list.Exprs) > 0:
		return []finding.Edit{edit.Insert(file, list.Exprs[len(list.Exprs)-1].Range().End.Byte, ", "+strings.Join(triggers, ", "))}
	case list != nil:
		return []finding.Edit{edit.Insert(file, list.OpenRange.End.Byte, strings.Join(triggers, ", "))}
	case len(lifecycles) > 0:
		return edit.Into(file, lifecycles[0], setting)
	default:
		return edit.Into(file, block.Syntax, "\n  lifecycle {\n"+setting+"  }\n")
	}
}
