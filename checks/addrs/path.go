package addrs

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

const modulePrefix = "module."

// Step is one instance of a module call or a resource.
type Step struct {
	// Name is as a reference spells it: module.network or aws_vpc.main.
	Name string
	Key  Key
}

// Call returns the name of the module call, if the step is one.
func (s Step) Call() (string, bool) { return strings.CutPrefix(s.Name, modulePrefix) }

// Path is an address in which calls and resources are alike, as they are to a moved block.
type Path []Step

// PathOf converts an address.
func PathOf(address Address) Path {
	return append(address.Module.Path(), Step{address.LocalName(), address.Key})
}

// Modules returns the leading module calls.
func (p Path) Modules() ModulePath {
	var modules ModulePath
	for _, step := range p {
		if name, ok := step.Call(); ok {
			modules = append(modules, Call{Name: name, Key: step.Key})
		}
	}
	return modules
}

// Address converts the path of a resource instance.
func (p Path) Address() Address {
	name, data := strings.CutPrefix(p.Last().Name, "data.")
	kind, name, _ := strings.Cut(name, ".")
	return Address{Module: p.Modules(), Data: data, Type: kind, Name: name, Key: p.Last().Key}
}

// Last returns the innermost step.
func (p Path) Last() Step { return p[len(p)-1] }

// WithKey returns a copy that ends in another key.
func (p Path) WithKey(key Key) Path {
	p = slices.Clone(p)
	p[len(p)-1].Key = key
	return p
}

// Config spells the path without its keys.
func (p Path) Config() string {
	names := make([]string, len(p))
	for i, step := range p {
		names[i] = step.Name
	}
	return strings.Join(names, ".")
}

func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		if i > 0 {
			b.WriteByte('.')
		}
		b.WriteString(step.Name)
		b.WriteString(step.Key.String())
	}
	return b.String()
}

// Keyed reports whether any step names an instance.
func (p Path) Keyed() bool {
	return slices.ContainsFunc(p, func(step Step) bool { return !step.Key.IsZero() })
}

// HasPrefix reports whether the path is the other one, or lies inside it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// Path converts the calls.
func (p ModulePath) Path() Path {
	path := make(Path, len(p), len(p)+1)
	for i, call := range p {
		path[i] = Step{modulePrefix + call.Name, call.Key}
	}
	return path
}

// ParsePath reads the address in a moved, import or removed block. It returns nil for anything else.
func ParsePath(traversal hcl.Traversal) Path {
	var path Path
	for len(traversal) > 0 {
		ref, ok := ParseRef(traversal)
		if !ok || !ref.IsBlock() {
			return nil
		}
		step := Step{Name: ref.BlockName()}
		if traversal = ref.Rest; len(traversal) > 0 {
			if index, keyed := traversal[0].(hcl.TraverseIndex); keyed {
				step.Key, traversal = KeyOf(index.Key), traversal[1:]
			}
		}
		path = append(path, step)
	}
	return path
}
