package source

import (
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
)

// object is one resource or data source instance, as the plan has it.
type object struct {
	address addrs.Address
	value   plan.Value
}

func (r *Root) objectsOf(resource string) []object {
	if r.objects == nil {
		r.objects = map[string][]object{}
		add := func(address addrs.Address, value plan.Value) {
			if key := address.Resource().String(); !value.IsNull() {
				r.objects[key] = append(r.objects[key], object{address, value})
			}
		}
		for _, read := range r.Plan.DataSources {
			add(read.Address, read.Value)
		}
		for _, change := range r.Plan.Changes {
			switch {
			case change.Deposed != "":
			case r.head != nil:
				add(change.StateAddress(), change.Before)
			default:
				add(change.Address, change.After)
			}
		}
	}
	return r.objects[resource]
}

// Resource returns the value that the plan gives a resource or data source, named as plan.Address.LocalName does.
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
			if block.takes(found.address.Key) {
				values[found.address.Key] = s.Root.valueOf(found)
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

func (r *Root) valueOf(found object) cty.Value {
	if !r.tracing || !found.value.IsObject() {
		return FromPlan(found.value)
	}
	fields := map[string]cty.Value{}
	address := found.address.String()
	for _, name := range found.value.Names() {
		fields[name] = FromPlan(found.value.Attr(name)).Mark(Origin{Address: address, Attribute: name})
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
