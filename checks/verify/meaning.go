package verify

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"steadyplan/checks/addrs"
	"steadyplan/checks/graph"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// The instances that are compared at each end of a long list that is rewritten: the most is shared among the plans.
const (
	leastSampled = 32
	mostSampled  = 200
)

var errInstances = errors.New("the edited source would not declare the same instances")

// checkMeaning fails unless the edited configuration is valid, and means the same but for what is expected.
func (t *trial) checkMeaning() error {
	if err := t.checkSyntax(); err != nil || t.editsOnlyStatements() {
		return err
	}
	is := graph.New(t.run.Plan, t.edited)
	top := t.newPair(t.run.Graph().Root, is.Root, nil, nil)
	var nodes []graph.Node
	before := map[graph.Node]graph.Node{}
	if err := top.checkValid(func(is, was graph.Node) { nodes, before[is] = append(nodes, is), was }); err != nil {
		return err
	}
	// The graph is coarser than Terraform's, so it may show a cycle in a configuration that was planned.
	for _, node := range is.InCycles(nodes) {
		if had, _ := t.run.Graph().DependsOn(before[node], before[node]); !had {
			return errors.New("the edited source would have a cycle")
		}
	}
	if t.run.Plan.Failed && len(t.expect.readdressed) == 0 {
		return nil // Values are meant to change where they failed the plan. Such a fix has to be right for any caller.
	}
	t.recreated = map[*plan.Change]bool{}
	return top.compare(t.rootPlace(top))
}

// editsOnlyStatements reports whether all but moved and removed blocks are as they were.
func (t *trial) editsOnlyStatements() bool {
	others := func(file *source.File) (texts [][]byte) {
		for i := 0; file != nil && i < len(file.Body.Blocks); i++ {
			if block := file.Body.Blocks[i]; block.Type != "moved" && block.Type != "removed" && !t.isNewImport(file, block) {
				texts = append(texts, block.Range().SliceBytes(file.Bytes))
			}
		}
		return texts
	}
	return len(t.editedInputs) == 0 && !slices.ContainsFunc(t.draft.Files(), func(name string) bool {
		return !slices.EqualFunc(others(t.review.HeadRepo.File(name)), others(t.draft.Repo.File(name)), bytes.Equal)
	})
}

// checkValid looks for what Terraform refuses before it evaluates anything, and reports each node that was edited.
func (m *modulePair) checkValid(edited func(is, was graph.Node)) error {
	was, is := m.was.Scope.Module, m.is.Scope.Module
	if was != is && is.Broken {
		return errPartly
	}
	if len(is.Duplicates) > len(was.Duplicates) {
		return fmt.Errorf("%s would be declared twice", is.Duplicates[len(is.Duplicates)-1])
	}
	for _, pair := range m.blocks() {
		if pair.is == nil {
			return fmt.Errorf("%s would be gone", pair.was.RefName())
		}
		if fault := m.newFault(pair); fault != "" {
			return fmt.Errorf("the edited %s would be invalid: %s", pair.is.File.Path, fault)
		}
		for _, name := range nodeNames(pair.is) {
			edited(nodeIn(m.is, pair.is, name), nodeIn(m.was, cmp.Or(pair.was, pair.is), name))
		}
	}
	for _, child := range m.was.Children() {
		if pair := m.child(child.Name); pair != nil {
			if err := pair.checkValid(edited); err != nil {
				return err
			}
		}
	}
	return nil
}

// newFault leaves out what the block had before, which Terraform took or the edits did not cause.
func (m *modulePair) newFault(pair blockPair) string {
	faults := m.is.Faults(pair.is)
	if len(faults) == 0 {
		return ""
	}
	formerly := []*source.Block{pair.was}
	if pair.was == nil {
		formerly = m.was.Scope.Module.Blocks(pair.is.Syntax.Type)
	}
	for _, block := range formerly {
		had := m.was.Faults(block)
		faults = slices.DeleteFunc(faults, func(fault string) bool { return slices.Contains(had, fault) })
	}
	return cmp.Or(faults...)
}

// nodeNames lists the nodes of a block: its locals, the arguments of a call, or else the block itself as "".
func nodeNames(block *source.Block) []string {
	if kind := block.Syntax.Type; kind == "locals" || kind == "module" {
		return slices.Sorted(maps.Keys(block.Arguments))
	}
	return []string{""}
}

func nodeIn(module *graph.Module, block *source.Block, name string) graph.Node {
	switch block.Syntax.Type {
	case "locals":
		return graph.Node{Module: module, Name: "local." + name}
	case "module":
		return graph.Node{Module: module.Child(block.Name()), Name: "var." + name}
	case "output":
		return graph.Node{Module: module, Name: "output." + block.Name()}
	default:
		return graph.Node{Module: module, Name: block.Name()}
	}
}

// isReached reports whether the edits reach anything in the module or below it.
func (m *modulePair) isReached() bool {
	return m != nil && m.once("anything", func() effect {
		reached := slices.ContainsFunc(m.blocks(), func(pair blockPair) bool { return pair.was != nil || m.was.Scope.Module != m.is.Scope.Module })
		if reached || slices.ContainsFunc(m.was.Children(), func(child *graph.Module) bool { return m.child(child.Name).isReached() }) {
			return touched
		}
		return untouched
	}) == touched
}

// compare goes through one instance of the module.
func (m *modulePair) compare(at *place) error {
	entered := map[*source.Block]bool{}
	for _, pair := range m.blocks() {
		entered[pair.was] = true
		if err := m.compareBlock(at, pair); err != nil {
			return err
		}
	}
	for _, call := range m.was.Scope.Module.Blocks("module") {
		if !entered[call] && m.child(call.Name()).isReached() {
			if err := m.compareBlock(at, blockPair{call, m.counterpart(call)}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *modulePair) compareBlock(module *place, pair blockPair) error {
	switch {
	case pair.is.Syntax.Type == "locals":
		return module.evaluates(m.was.Scope.Module.Locals, pair.is.Arguments, nil)
	case pair.is.Syntax.Type == "variable":
		return nil
	case pair.was == nil && pair.is.Syntax.Type == "output":
		return module.evaluates(nil, pair.is.Arguments, nil)
	case pair.was == nil:
		return fmt.Errorf("it would add a %s block", pair.is.Syntax.Type)
	}
	keys, err := m.instancesOf(module, pair)
	if err != nil {
		return err
	}
	for _, key := range keys {
		at := module.instance(pair, key)
		if child := m.child(pair.was.Name()); pair.was.Syntax.Type == "module" && child != nil {
			if err = at.evaluates(pair.was.Arguments, pair.is.Arguments, pair.was); err == nil {
				err = child.compare(at.enter(child))
			}
		} else {
			err = at.compareBodies(pair.was.Syntax.Type, ownBody(pair.was), ownBody(pair.is))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ownBody is a block's body as override files leave it, without count and for_each.
func ownBody(block *source.Block) *hclsyntax.Body {
	attributes := maps.Clone(block.Arguments)
	delete(attributes, "count")
	delete(attributes, "for_each")
	return &hclsyntax.Body{Attributes: attributes, Blocks: block.Syntax.Body.Blocks}
}

// instancesOf checks that a block has the same instances, under their new keys, and returns the old keys to compare.
func (m *modulePair) instancesOf(module *place, pair blockPair) ([]addrs.Key, error) {
	was, is := module.sides(planned)
	if was.scope == nil || is.scope == nil {
		return nil, errInstances
	}
	were, known := was.scope.Instances(pair.was)
	are, stillKnown := is.scope.Instances(pair.is)
	old, now := pair.was.Repetition(), pair.is.Repetition()
	if !known {
		if now == nil || module.same(old.Expr, now.Expr) != source.Equal {
			return nil, errInstances
		}
		return m.plannedKeys(module, pair.was), nil
	}
	if !stillKnown || len(were) != len(are) {
		return nil, errInstances
	}
	if now != nil && now.Name == "for_each" && is.isSensitive(now.Expr) && (old == nil || old.Name == "count" || !was.isSensitive(old.Expr)) {
		return nil, errors.New("the keys would come from a sensitive value")
	}
	if len(m.expect.readdressed) > 0 && len(were) > 2*m.sampled {
		were = slices.Concat(were[:m.sampled], were[len(were)-m.sampled:])
	}
	keys := make([]addrs.Key, len(were))
	for i, instance := range were {
		keys[i] = instance.Key
		_, found := slices.BinarySearchFunc(are, module.newKey(pair.was, instance.Key), func(each source.Instance, key addrs.Key) int { return each.Key.Compare(key) })
		if !found {
			return nil, errInstances
		}
	}
	return keys, nil
}

// plannedKeys returns the keys of a block whose count or for_each only Terraform could evaluate.
func (m *modulePair) plannedKeys(module *place, block *source.Block) []addrs.Key {
	changes := m.run.Plan.Changes
	if len(module.path) > 0 {
		changes = m.run.ChangesAt(module.path)
	}
	var keys []addrs.Key
	for _, change := range changes {
		if path, depth := addrs.PathOf(change.Address), len(module.path); change.Stays() && path[depth].Name == block.RefName() {
			keys = append(keys, path[depth].Key)
		}
	}
	slices.SortFunc(keys, addrs.Key.Compare)
	return slices.Compact(keys)
}
