package main

import (
	"fmt"
	"maps"
	"slices"
)

const (
	provider  = "registry.terraform.io/hashicorp/google"
	blockGone = "delete_because_no_resource_config"
)

var create, destroy = []string{"create"}, []string{"delete"}

// change is a replacement if forced names the attribute that causes it.
type change struct {
	module, kind, name string
	key                any
	actions            []string
	reason, forced     string
	before, after      *object
}

// builder gathers the sections of a plan.
type builder struct {
	// names is the one input, and module the call that the blocks are in, if any.
	names  []string
	module string

	changes, blocks []any
	prior, planned  state
}

func (p *builder) add(c change) {
	head := fields{
		"address": c.kind + "." + c.name, "mode": "managed", "type": c.kind, "name": c.name,
		"provider_name": provider,
	}
	if c.key != nil {
		head["address"], head["index"] = fmt.Sprintf("%s[%#v]", head["address"], c.key), c.key
	}
	if c.module != "" {
		head["address"] = fmt.Sprint(c.module, ".", head["address"])
	}
	difference := fields{"actions": c.actions, "before": nil, "after": nil, "before_sensitive": false, "after_sensitive": false}
	if c.forced != "" {
		c.actions, c.reason = []string{"delete", "create"}, "replace_because_cannot_update"
		difference["actions"], difference["replace_paths"] = c.actions, [][]string{{c.forced}}
	}
	side := func(name string, values fields, in *state) {
		difference[name], difference[name+"_sensitive"] = values, outline(values)
		in.add(c.module, with(head, fields{"schema_version": 0, "values": values, "sensitive_values": outline(values)}))
	}
	if c.before != nil {
		side("before", c.before.stored(), &p.prior)
	}
	unknown := fields{}
	if slices.Contains(c.actions, "create") {
		side("after", c.after.given, &p.planned)
		unknown, _ = outline(c.after.given).(fields)
		for name := range c.after.computed {
			unknown[name] = true
		}
	} else if c.after != nil {
		side("after", c.after.stored(), &p.planned)
	}
	difference["after_unknown"] = unknown

	entry := with(head, fields{"change": difference, "module_address": c.module, "action_reason": c.reason})
	maps.DeleteFunc(entry, func(_ string, value any) bool { return value == "" })
	p.changes = append(p.changes, entry)
}

// dropFirst takes the first bucket from a counted block, so each of the others moves down by one.
func (p *builder) dropFirst(module, label string, all []string, build func(name, location string) *object) {
	last := len(all) - 1
	for i, name := range all[1:] {
		p.add(change{module: module, kind: bucketType, name: label, key: i, forced: "name", before: build(all[i], "EU"), after: build(name, "EU")})
	}
	p.add(change{module: module, kind: bucketType, name: label, key: last, actions: destroy, reason: "delete_because_count_index", before: build(all[last], "EU")})
}

func with(base, more fields) fields {
	maps.Copy(more, base)
	return more
}

// outline is a mask that marks nothing, which Terraform writes as the value's containers.
func outline(value any) any {
	switch value := value.(type) {
	case fields:
		mask := fields{}
		for name, inner := range value {
			if part := outline(inner); part != false {
				mask[name] = part
			}
		}
		return mask
	case []any:
		mask := make([]any, len(value))
		for i, inner := range value {
			mask[i] = outline(inner)
		}
		return mask
	default:
		return false
	}
}

func refer(to ...string) fields { return fields{"references": to} }

func constant(value any) fields { return fields{"constant_value": value} }

func block(kind, name string, arguments fields) fields {
	return fields{"address": kind + "." + name, "mode": "managed", "type": kind, "name": name, "provider_config_key": "google", "expressions": arguments}
}

func (p *builder) declare(kind, name, repetition string, arguments fields) {
	p.blocks = append(p.blocks, with(block(kind, name, arguments), fields{repetition + "_expression": refer("var.names")}))
}

// document is the plan of the declared blocks and their one input.
func (p *builder) document() fields {
	inputs := fields{"names": fields{}}
	config := fields{"resources": p.blocks, "variables": inputs}
	if p.module != "" {
		call := fields{"source": "./" + p.module, "expressions": fields{"names": refer("var.names")}, "module": config}
		config = fields{"module_calls": fields{p.module: call}, "variables": inputs}
	}
	return with(p.documentOf(fields{"root_module": config}), fields{"variables": fields{"names": fields{"value": p.names}}})
}

// rootPlan is the plan of a root module that has no inputs.
func (p *builder) rootPlan(root fields) fields {
	return p.documentOf(fields{"provider_config": fields{"google": fields{"name": "google", "full_name": provider}}, "root_module": root})
}

func (p *builder) documentOf(configuration fields) fields {
	return fields{
		"format_version": "1.2", "terraform_version": "1.15.5",
		"planned_values":   p.planned.values(),
		"resource_changes": p.changes,
		"prior_state":      fields{"format_version": "1.0", "values": p.prior.values()},
		"configuration":    configuration,
		"applyable":        true, "complete": true, "errored": false,
	}
}
