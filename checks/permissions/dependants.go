package permissions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/source"
)

// dependants says what the next plan does to other things once lost parents and children are re-created in it.
// Their computed attributes are then unknown, which this plan does not show.
type dependants struct {
	*analysis
	lost map[*plan.Change]bool
	// next is the root in which those attributes are unknown.
	next *source.Root
	// readers lists the lost objects that each data source waits for.
	readers map[graph.Node][]*plan.Change
	// replaces holds what each one's re-creation replaces, and breaks the block whose instances it makes unknown.
	replaces map[*plan.Change][]*plan.Change
	breaks   map[*plan.Change]string
	// certain holds the pairs in which the second is surely replaced with the first, since it takes that one's id.
	certain map[[2]*plan.Change]bool
}

func (a *analysis) findDependants() *dependants {
	d := &dependants{
		analysis: a, lost: map[*plan.Change]bool{}, readers: map[graph.Node][]*plan.Change{},
		replaces: map[*plan.Change][]*plan.Change{}, breaks: map[*plan.Change]string{}, certain: map[[2]*plan.Change]bool{},
	}
	byNode := map[graph.Node][]*plan.Change{}
	for _, l := range a.losses() {
		if change := l.grant.Change; l.takesOthersAlong() && !d.lost[change] {
			d.lost[change], byNode[a.graph.Node(change.Address)] = true, append(byNode[a.graph.Node(change.Address)], change)
		}
	}
	if a.Head == nil || len(d.lost) == 0 {
		return d
	}
	for _, read := range a.Plan.DataSources {
		node := a.graph.Node(read.Address)
		if _, seen := d.readers[node]; !seen {
			d.readers[node] = nil
			references, _ := a.graph.References(node)
			for _, to := range references {
				d.readers[node] = append(d.readers[node], byNode[to]...)
			}
		}
	}
	d.next = a.Head.With(a.HeadRepo, source.Options{Value: d.valueInNextPlan}).Traced()
	seen := map[string]bool{}
	for _, change := range a.Plan.Changes {
		if stays(change) {
			d.noteInstances(change.Address, seen)
			d.noteReplacement(change)
		}
	}
	return d
}

func (d *dependants) valueInNextPlan(object source.Object) cty.Value {
	deferred := object.Address.Data && len(d.readers[d.graph.Node(object.Address)]) > 0
	if !deferred && !d.lost[object.Change] || !object.Value.IsObject() {
		return source.FromPlan(object.Value)
	}
	fields := map[string]cty.Value{}
	for _, name := range object.Value.Names() {
		if fields[name] = source.FromPlan(object.Value.Attr(name)); d.isComputed(object.Address, name) && !object.Value.Attr(name).IsNull() {
			fields[name] = cty.DynamicVal
		}
	}
	return cty.ObjectVal(fields)
}

// isComputed reports whether the provider fills in the attribute only during the apply. It knows its own settings earlier.
func (d *dependants) isComputed(address addrs.Address, name string) bool {
	isSetting := name == "project" && strings.HasPrefix(address.Type, "google_") || name == "region" && strings.HasPrefix(address.Type, "aws_")
	return !isSetting && !d.sets(address, name)
}

// behind returns the lost objects that make a value unknown.
func (d *dependants) behind(value cty.Value) []*plan.Change {
	if plain, _ := source.Unmark(value); plain.IsWhollyKnown() {
		return nil
	}
	var found []*plan.Change
	for _, origin := range source.Origins(value) {
		if from := d.byAddress()[origin.Address]; d.lost[from] && d.isComputed(from.Address, origin.Attribute) {
			found = append(found, from)
		} else if address, err := addrs.ParseAddress(origin.Address); err == nil && address.Data {
			found = append(found, d.readers[d.graph.Node(address)]...)
		}
	}
	return found
}

// noteInstances looks at the count and for_each of a resource and of the calls above it.
func (d *dependants) noteInstances(address addrs.Address, seen map[string]bool) {
	for depth, block := range d.Head.Blocks(addrs.PathOf(address)) {
		module := address.Module[:min(depth, len(address.Module))]
		name := strings.TrimPrefix(module.String()+"."+block.RefName(), ".")
		was, is := d.Head.Scope(module), d.next.Scope(module)
		if seen[name] || block.Repetition() == nil || was == nil || is == nil {
			continue
		}
		seen[name] = true
		_, known := was.Instances(block)
		if _, stillKnown := is.Instances(block); known && !stillKnown {
			for _, from := range d.behind(is.Eval(block.Repetition().Expr, source.Instance{})) {
				d.breaks[from] = name
			}
		}
	}
}

func (d *dependants) noteReplacement(change *plan.Change) {
	block, scope := d.Head.Block(change.Address), d.Head.Scope(change.Address.Module)
	if block == nil || change.Address.Data || change.Creates() {
		return
	}
	var causes []*plan.Change
	facts := provider.For(change.Address.Type)
	for _, expr := range forcingExpressions(block, facts) {
		value := evaluate(d.next, change.Address, expr)
		behind := d.behind(value)
		causes = append(causes, behind...)
		if origins := source.Origins(value); facts.Listed && len(behind) == 1 && len(origins) == 1 && slices.Contains(identities, origins[0].Attribute) {
			d.certain[[2]*plan.Change{behind[0], change}] = true
		}
	}
	for _, entry := range block.Triggers() {
		if target := scope.EvalPath(entry, scope.Instance(block, change.Address.Key).Names()); len(target) == 1 {
			causes = append(causes, d.ChangesAt(append(change.Address.Module.Path(), target[0]))...)
		}
	}
	for _, from := range causes {
		if already := d.replaces[from]; d.lost[from] && (len(already) == 0 || already[len(already)-1] != change) {
			d.replaces[from] = append(already, change)
		}
	}
}

// forcingExpressions are those in which an unknown value replaces the object, or may do so for a type in no table.
func forcingExpressions(block *source.Block, facts *provider.Type) []hclsyntax.Expression {
	paths := facts.Forcing
	if !facts.Listed {
		paths = nil
		for name := range block.Arguments {
			if !slices.Contains([]string{"count", "for_each", "depends_on", "provider"}, name) {
				paths = append(paths, name)
			}
		}
		for _, nested := range block.Syntax.Body.Blocks {
			if nested.Type != "lifecycle" {
				paths = append(paths, append(slices.Clip(nested.Labels), nested.Type)[0])
			}
		}
	}
	var found []hclsyntax.Expression
	for _, path := range paths {
		if !block.Ignores(attributesIn(path)[0]) {
			found = append(found, block.ExpressionsAt(path)...)
		}
	}
	return found
}

// follows reports whether Terraform replaces a lost child by itself once its lost parent is re-created.
func (d *dependants) follows(l loss) bool { return d.certain[[2]*plan.Change{l.old, l.grant.Change}] }

// harm says what else would go wrong if an object were re-created. What is lost anyway may be re-created with it.
func (d *dependants) harm(change *plan.Change, lost lostGrantSet) error {
	seen := map[*plan.Change]bool{change: true}
	for queue := []*plan.Change{change}; len(queue) > 0; queue = queue[1:] {
		if name := d.breaks[queue[0]]; name != "" {
			return fmt.Errorf("re-creating %s would leave the instances of %s unknown", change.Address, name)
		}
		if err := d.mayRecreate(queue[0]); err != nil {
			return err
		}
		for _, other := range d.replaces[queue[0]] {
			if !lost[other] {
				return fmt.Errorf("re-creating %s would also replace %s", change.Address, other.Address)
			}
			if !seen[other] {
				seen[other], queue = true, append(queue, other)
			}
		}
	}
	return nil
}
