package source

import (
	"maps"
	"slices"

	"steadyplan/checks/addrs"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

const maxInstances = 1 << 17

// Scope is one instance of a module: the place in which expressions have values.
type Scope struct {
	Root   *Root
	Module *Module
	Path   addrs.ModulePath
	// Parent and Call are nil for the root module.
	Parent *Scope
	Call   *Block

	values     map[string]cty.Value
	children   map[addrs.Call]*Scope
	expansions map[*Block]*expansion
}

func newScope(root *Root, module *Module, path addrs.ModulePath) *Scope {
	return &Scope{
		Root: root, Module: module, Path: path,
		values: map[string]cty.Value{}, children: map[addrs.Call]*Scope{}, expansions: map[*Block]*expansion{},
	}
}

// Child returns an instance of a module call, or nil if there is no such call or its source is not in the repository.
// The key need not be declared; each.value is then unknown.
func (s *Scope) Child(name string, key addrs.Key) *Scope {
	step := addrs.Call{Name: name, Key: key}
	child, seen := s.children[step]
	if !seen {
		child = s.openChild(step)
		s.children[step] = child
	}
	return child
}

func (s *Scope) openChild(step addrs.Call) *Scope {
	call := s.Module.Calls[step.Name]
	if call == nil {
		return nil
	}
	dir, local := call.LocalSource()
	if !local {
		return nil
	}
	for ancestor := s; ancestor != nil; ancestor = ancestor.Parent {
		if ancestor.Module.Dir == dir {
			return nil
		}
	}
	module := s.Root.Repo.module(dir, s.Root.Plan.OpenTofu)
	if module == nil || !s.Root.budget.spend(scopeEffort+len(s.Path)) {
		return nil
	}
	return s.Enter(call, step.Key, module)
}

// Enter returns an instance of a module call with the given source, which may be a downloaded copy.
func (s *Scope) Enter(call *Block, key addrs.Key, module *Module) *Scope {
	child := newScope(s.Root, module, s.Path.Child(call.Name(), key))
	child.Parent, child.Call = s, call
	return child
}

// Instance is one repetition of a block. The zero Instance is that of a block which does not repeat.
type Instance struct {
	Key addrs.Key
	// Value is each.value.
	Value cty.Value
}

// Names returns count or each, as the instance's expressions see them.
func (i Instance) Names() map[string]cty.Value {
	if index, ok := i.Key.Index(); ok {
		return map[string]cty.Value{"count": cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(int64(index))})}
	}
	if name, ok := i.Key.Name(); ok {
		return map[string]cty.Value{"each": cty.ObjectVal(map[string]cty.Value{"key": cty.StringVal(name), "value": i.Value})}
	}
	return map[string]cty.Value{}
}

type expansion struct {
	instances []Instance
	byKey     map[addrs.Key]Instance
	known     bool
	// fromSecret is set when a sensitive value decides the instances. In a packed plan that is a digest, so they may be wrong.
	fromSecret bool
}

// Instances returns a block's instances in key order, and whether its count or for_each could be evaluated.
func (s *Scope) Instances(block *Block) ([]Instance, bool) {
	expansion := s.expand(block)
	return expansion.instances, expansion.known
}

// Instance returns one instance of a block. If the key is not among those evaluated, each.value is unknown.
func (s *Scope) Instance(block *Block, key addrs.Key) Instance {
	if _, named := key.Name(); named {
		if instance, ok := s.expand(block).byKey[key]; ok {
			return instance
		}
	}
	return Instance{Key: key, Value: cty.DynamicVal}
}

func (s *Scope) expand(block *Block) *expansion {
	if known, ok := s.expansions[block]; ok {
		return known
	}
	result := &expansion{}
	s.expansions[block] = result
	repetition := block.Repetition()
	if repetition == nil {
		result.instances, result.known = []Instance{{}}, true
	} else {
		value, instancesOf := s.Eval(repetition.Expr, Instance{}), forEachInstances
		if repetition.Name == "count" {
			instancesOf = countInstances
		}
		result.instances, result.known = instancesOf(value)
		result.fromSecret = value.HasMark(sensitiveMark{})
		s.Root.budget.spend(instanceEffort * len(result.instances))
	}
	result.byKey = make(map[addrs.Key]Instance, len(result.instances))
	for _, instance := range result.instances {
		result.byKey[instance.Key] = instance
	}
	return result
}

func countInstances(count cty.Value) ([]Instance, bool) {
	count, _ = count.Unmark()
	count, err := convert.Convert(count, cty.Number)
	if err != nil || !count.IsKnown() || count.IsNull() {
		return nil, false
	}
	n, _ := count.AsBigFloat().Int64()
	if n < 0 || n > maxInstances {
		return nil, false
	}
	instances := make([]Instance, n)
	for i := range instances {
		instances[i].Key = addrs.IndexKey(i)
	}
	return instances, true
}

func forEachInstances(collection cty.Value) ([]Instance, bool) {
	collection, marks := collection.Unmark()
	if !collection.IsKnown() || collection.IsNull() {
		return nil, false
	}
	values := map[string]cty.Value{}
	switch kind := collection.Type(); {
	case kind.IsMapType() || kind.IsObjectType():
		// The collection's own origins are those of all its keys, which would blur each.value.
		values, marks = collection.AsValueMap(), nil
	case kind.IsSetType():
		for _, element := range collection.AsValueSlice() {
			if element.Type() != cty.String || !element.IsKnown() || element.IsNull() {
				return nil, false
			}
			values[element.AsString()] = element
		}
	default:
		return nil, false
	}
	instances := make([]Instance, 0, len(values))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		instances = append(instances, Instance{Key: addrs.NameKey(name), Value: values[name].WithMarks(marks)})
	}
	return instances, true
}
