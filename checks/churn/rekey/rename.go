package rekey

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

var errOwnProvider = errors.New("the module configures a provider of its own, which objects at the old address would lose")

// Rename keeps the positions, and gives a block a new label so that every old address is free to move from.
// The block is the group's leader, which takes the others with it, or a module call that leads to the group.
func Rename(f *RepeatGroup, block *source.Block, runs []*rule.Run) (*Rewrite, error) {
	r := &Rewrite{Group: f, Renamed: block}
	renamed := slices.DeleteFunc(block.Module.Blocks("resource", "module"), func(other *source.Block) bool { return !r.renames(other) })
	if len(renamed) == 0 {
		return nil, errNoList
	}
	if err := editable(renamed); err != nil {
		return nil, err
	}
	var sites []*site
	r.sites, sites = sitesOf(f, runs)
	if slices.ContainsFunc(f.Blocks, func(member *source.Block) bool { return changesWithPosition(sites, member) }) {
		return nil, errPositionalValue
	}
	for _, each := range renamed {
		if slices.ContainsFunc(runs, func(run *rule.Run) bool { return hasOwnProvider(run.Head.Plan, each) }) {
			return nil, errOwnProvider
		}
		labels := each.Syntax.LabelRanges
		r.Edits = append(r.Edits, edit.Replace(labels[len(labels)-1], addrs.Quote(newLabel(each))))
	}
	r.NewName = renamedStep(block)
	for _, user := range block.Module.Blocks() {
		source.Expressions(user.Syntax.Body, func(attribute *hclsyntax.Attribute) {
			if !user.File.JSON && !namesAddresses(user, attribute) {
				r.Edits = append(r.Edits, replacing(attribute.Expr, r.relabel)...)
			}
		})
	}
	return r, nil
}

func (r *Rewrite) renames(block *source.Block) bool {
	return block.Syntax.Type != "data" && (block.Is(r.Renamed) || r.Group.Has(r.Renamed) && r.Group.Has(block))
}

func (r *Rewrite) relabel(expr hclsyntax.Expression) ([]finding.Edit, bool) {
	if ref, ok := refOf(expr); ok {
		if block := r.Renamed.Module.Block(ref.BlockName()); block != nil && r.renames(block) {
			return as(ref.Subject[len(ref.Subject)-1].SourceRange(), "."+newLabel(block))
		}
	}
	return nil, false
}

// newLabel turns name into name_v2, and name_v2 into name_v3. It avoids any label that the module's source has ever named.
func newLabel(block *source.Block) string {
	label := block.Syntax.Labels[len(block.Syntax.Labels)-1]
	if at := strings.LastIndex(label, "_v"); at > 0 {
		if _, err := strconv.Atoi(label[at+2:]); err == nil {
			label = label[:at]
		}
	}
	kind, _, _ := strings.Cut(block.RefName(), ".")
	for version := 2; ; version++ {
		next := label + "_v" + strconv.Itoa(version)
		named := func(file *source.File) bool { return strings.Contains(string(file.Bytes), kind+"."+next) }
		if block.Module.Block(kind+"."+next) == nil && !slices.ContainsFunc(block.Module.Files, named) {
			return next
		}
	}
}

func renamedStep(block *source.Block) string {
	kind, _, _ := strings.Cut(block.RefName(), ".")
	return kind + "." + newLabel(block)
}

func freeName(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}

// changesWithPosition reports whether the plan shows an object with another value at its new position, in an argument that uses it.
func changesWithPosition(sites []*site, member *source.Block) bool {
	for name, attribute := range member.Arguments {
		computed := false
		replacing(attribute.Expr, func(expr hclsyntax.Expression) ([]finding.Edit, bool) {
			computed = computed || isOwnKey(expr)
			// element(list, flag ? 0 : count.index) picks from a list too.
			picks := callOf(expr, "element", 2)
			if picks != nil {
				choice, ok := picks[1].(*hclsyntax.ConditionalExpr)
				if ok && (isOwnKey(choice.TrueResult) || isOwnKey(choice.FalseResult)) {
					return nil, true
				}
			}
			return nil, indexed(expr) != nil
		})
		if computed && needsOldIndex(sites, member, []string{name}) {
			if same, differs := compareAcrossShift(sites, member, name); differs && !same {
				return true
			}
		}
	}
	return false
}

func hasOwnProvider(p *plan.Plan, call *source.Block) bool {
	if call.Syntax.Type != "module" || p.Config == nil {
		return false
	}
	for _, config := range p.Config.ProviderConfigs {
		if len(config.Expressions) > 0 && strings.Contains(config.ModuleAddress+".", call.RefName()+".") {
			return true
		}
	}
	return false
}
