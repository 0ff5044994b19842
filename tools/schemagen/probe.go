package main

import (
	"errors"
	"log"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/tools/internal/plugin"
)

// edits are the changes tried. Unknown values get past checks on a value's form, and known ones past code that
// suppresses the difference between two empty values.
var edits = []struct{ from, to filling }{{hollow, unknown}, {first, second}}

// probe returns the paths that force a replacement, and the attributes whose every change the provider refused.
func probe(provider *planner, name string, schema *plugin.Block) (forcing, unprobed []string, err error) {
	settable := names(schema, func(a plugin.Attribute) bool { return a.Settable() && !a.WriteOnly })
	unprobed = slices.Clone(settable)
	for _, edit := range edits {
		// All attributes are changed at once, and a group that is refused is halved.
		for groups := [][]string{settable}; len(groups) > 0 && len(settable) > 0; groups = groups[1:] {
			group := groups[0]
			paths, err := provider.replacing(name, schema, only(schema, group, edit.from), only(schema, group, edit.to))
			if errors.Is(err, plugin.ErrRefused) {
				groups = append(groups, halves(group)...)
				continue
			}
			if err != nil {
				log.Printf("%s: restarting the provider: %v", name, err)
				if err := provider.start(); err != nil {
					return nil, nil, err
				}
				groups = append(groups, afterCrash(schema, group)...)
				continue
			}
			unprobed = slices.DeleteFunc(unprobed, func(attribute string) bool { return slices.Contains(group, attribute) })
			for _, path := range paths {
				// google replaces through effective_labels and effective_annotations, which it computes from the arguments.
				path = strings.TrimPrefix(path, "effective_")
				if top, _, _ := strings.Cut(path, "."); slices.Contains(group, top) {
					forcing = append(forcing, path)
				}
			}
		}
	}
	slices.Sort(forcing)
	return outermost(slices.Compact(forcing)), unprobed, nil
}

func halves(group []string) [][]string {
	if half := len(group) / 2; half > 0 {
		return [][]string{group[:half], group[half:]}
	}
	return nil
}

// afterCrash returns what is worth another try, since restarts are slow: the scalars, without the blocks that upset most providers.
func afterCrash(schema *plugin.Block, group []string) [][]string {
	scalars := slices.DeleteFunc(slices.Clone(group), func(name string) bool { return !schema.Attributes[name].Type.IsPrimitiveType() })
	if len(scalars) == 0 || len(scalars) == len(group) {
		return nil
	}
	return [][]string{scalars}
}

// only makes an object in which just some attributes are set.
func only(schema *plugin.Block, group []string, fill filling) cty.Value {
	values := sampleBlock(schema, absent, 0).AsValueMap()
	for _, name := range group {
		values[name] = sample(schema.Attributes[name], name, fill, 0)
	}
	return cty.ObjectVal(values)
}

// outermost drops the paths that lie inside another.
func outermost(sorted []string) []string {
	var kept []string
	for _, path := range sorted {
		if len(kept) == 0 || !strings.HasPrefix(path, kept[len(kept)-1]+".") {
			kept = append(kept, path)
		}
	}
	return kept
}
