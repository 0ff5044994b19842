package main

import (
	"maps"
	"slices"
)

// state has the resources on one side of a plan, by the address of their module.
type state struct{ modules map[string][]any }

func (s *state) add(module string, resource fields) {
	if s.modules == nil {
		s.modules = map[string][]any{}
	}
	s.modules[module] = append(s.modules[module], resource)
}

// values nests only one level, because no kind calls a module from a module.
func (s *state) values() fields {
	root := fields{}
	var children []any
	for _, module := range slices.Sorted(maps.Keys(s.modules)) {
		if module == "" {
			root["resources"] = s.modules[module]
			continue
		}
		children = append(children, fields{"address": module, "resources": s.modules[module]})
		root["child_modules"] = children
	}
	return fields{"root_module": root}
}
