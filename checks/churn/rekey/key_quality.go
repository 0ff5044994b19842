package rekey

import (
	"slices"
	"strconv"
	"strings"

	"steadyplan/checks/plan"
	"steadyplan/checks/plan/pack"
	"steadyplan/checks/provider"
)

// assess rates the field by where its values end up in the plan, and reports whether it may be in a key at all.
func (f *field) assess(group *RepeatGroup, sites []*site) bool {
	var identifies, replaces bool
	for _, s := range sites {
		for i, element := range s.elements {
			text, ok := f.of(element)
			if !ok {
				return false
			}
			if i >= sampled || text == "" {
				continue
			}
			f.length += len(text)
			changes := s.changes(group, s.instanceKeys[i])
			if leaks(changes, text) {
				return false
			}
			for _, change := range changes {
				scalars(change.After, "", func(path, value string, planned plan.Value) {
					if strings.Contains(value, text) && !planned.IsSensitive() {
						replaces = replaces || slices.ContainsFunc(change.ReplacePaths, func(forcing string) bool { return strings.HasPrefix(path, forcing) })
						identifies = identifies || provider.IsIdentity(change.Address.Type, path)
					}
				})
			}
		}
	}
	switch shared := !f.varies(sites); {
	case f.quality == naming && !shared, len(f.steps) == 0:
		f.quality = naming
	case replaces, identifies && !shared, f.quality == naming && f.isCalled("name"):
		f.quality = identifying
	default:
		f.quality = incidental
	}
	return true
}

func (f *field) isCalled(name string) bool { return strings.HasSuffix(f.suffix, "."+name) }

// varies reports whether the field tells any two elements apart, now or in the base.
func (f *field) varies(sites []*site) bool {
	seen := map[string]bool{}
	for _, s := range sites {
		for _, element := range s.elements {
			text, _ := f.of(element)
			seen[text] = true
		}
		for _, element := range s.former {
			text, _ := f.of(element)
			seen[text] = true
		}
	}
	return len(seen) > 1
}

// leaks reports whether a text of the source is unfit for an address, by its form or because it goes into a secret.
// A packed plan has only a digest there, so any text counts that shows up nowhere else.
func leaks(changes []*plan.Change, text string) bool {
	var copied, hidden, open bool
	each := func(visit func(path, value string, planned plan.Value)) {
		for _, change := range changes {
			scalars(change.After, "", visit)
		}
	}
	each(func(_, value string, planned plan.Value) {
		copied = copied || planned.IsMarked() && value == text
		open = open || strings.Contains(value, text) && !planned.IsSensitive()
	})
	switch {
	case copied, strings.Contains(text, plan.DigestPrefix):
		return true
	case open:
		return false
	}
	each(func(path, value string, planned plan.Value) {
		hidden = hidden || value != "" && (planned.IsMarked() || planned.IsSensitive() && pack.NamesSecret(path))
	})
	return hidden || pack.LooksSecret(text)
}

func scalars(value plan.Value, path string, visit func(path, text string, value plan.Value)) {
	if text, ok := value.Scalar(); ok {
		visit(strings.TrimPrefix(path, "."), text, value)
	}
	if value.IsObject() {
		for _, name := range value.Names() {
			scalars(value.Attr(name), path+"."+name, visit)
		}
	}
	for i, element := range value.Elements() {
		scalars(element, path+"."+strconv.Itoa(i), visit)
	}
}
