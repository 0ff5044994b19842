package source

import (
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
)

// Object is one resource or data source instance, as the plan has it.
type Object struct {
	Address addrs.Address
	Value   plan.Value
	// Change is nil for a data source that was read while planning.
	Change *plan.Change
}

func (r *Root) objectsOf(resource string) []Object {
	switch {
	case r.objects != nil:
	case r.head != nil || r.options.Address != nil:
		r.objects = r.indexObjects()
	default:
		if r.shared.planned == nil {
			r.shared.planned = r.indexObjects()
		}
		r.objects = r.shared.planned
	}
	return r.objects[resource]
}

func (r *Root) indexObjects() map[string][]Object {
	objects := map[string][]Object{}
	add := func(found Object) {
		if !found.Value.IsNull() {
			key := found.Address.Resource().String()
			objects[key] = append(objects[key], found)
		}
	}
	for _, read := range r.Plan.DataSources {
		change := &plan.Change{Address: read.Address, After: read.Value}
		if address, kept := r.addressOf(change); kept {
			add(Object{Address: address, Value: read.Value})
		}
	}
	for _, change := range r.Plan.Changes {
		switch address, kept := r.addressOf(change); {
		case change.Deposed != "" || !kept:
		case r.head != nil:
			add(Object{change.StateAddress(), change.Before, change})
		default:
			add(Object{address, change.After, change})
		}
	}
	return objects
}

func (r *Root) addressOf(change *plan.Change) (addrs.Address, bool) {
	if r.options.Address == nil {
		return change.Address, true
	}
	return r.options.Address(change)
}

// Resource returns the value that the plan gives a resource or data source, named as addrs.Address.LocalName does.
func (s *Scope) Resource(name string) cty.Value {
	block := s.Module.Resources[name]
	if block == nil {
		return cty.DynamicVal
	}
	return s.cached("resource."+name, func() cty.Value {
		labels := block.Syntax.Labels
		address := addrs.Address{Module: s.Path, Data: block.Syntax.Type == "data", Type: labels[0], Name: labels[1]}
		values := map[addrs.Key]cty.Value{}
		for _, found := range s.Root.objectsOf(address.String()) {
			if block.takes(found.Address.Key) {
				values[found.Address.Key] = s.Root.valueOf(found)
			}
		}
		// A failed or targeted plan leaves out instances that the source declares.
		if p := s.Root.Plan; len(values) == 0 || p.Failed || p.Incomplete != "" {
			instances, known := s.Instances(block)
			if !known {
				return cty.DynamicVal
			}
			for _, instance := range instances {
				if _, planned := values[instance.Key]; !planned {
					values[instance.Key] = cty.DynamicVal
				}
			}
		}
		return gather(block, values)
	})
}

func (r *Root) valueOf(found Object) cty.Value {
	var value cty.Value
	if r.options.Value != nil {
		value = r.options.Value(found)
	} else {
		value = FromPlan(found.Value)
	}
	if !r.tracing || !value.Type().IsObjectType() {
		return value
	}
	value, marks := value.Unmark()
	fields, address := map[string]cty.Value{}, found.Address.String()
	for name, field := range value.AsValueMap() {
		fields[name] = field.WithMarks(marks).Mark(Origin{Address: address, Attribute: name})
	}
	return cty.ObjectVal(fields)
}

// gather shapes a block's instances as expressions see them: a tuple, an object, or the one instance.
func gather(block *Block, instances map[addrs.Key]cty.Value) cty.Value {
	switch {
	case block.Arguments["count"] != nil:
		elements := make([]cty.Value, len(instances))
		for i := range elements {
			element, ok := instances[addrs.IndexKey(i)]
			if !ok {
				return cty.DynamicVal
			}
			elements[i] = element
		}
		return cty.TupleVal(elements)
	case block.Arguments["for_each"] != nil:
		fields := make(map[string]cty.Value, len(instances))
		for key, value := range instances {
			name, _ := key.Name()
			fields[name] = value
		}
		return cty.ObjectVal(fields)
	default:
		return instances[addrs.Key{}]
	}
}
