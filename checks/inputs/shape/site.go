package shape

import (
	"cmp"
	"fmt"

	"steadyplan/checks/addrs"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Site is the place where a value is written.
type Site struct {
	Parent *Site
	// Name is the value's key, or the argument's name at the top. It is empty for an element or a computed key.
	Name string
	// Range runs from the key to the end of the value.
	Range hcl.Range
	Key   hcl.Range
	// Expr is nil in a YAML or JSON data file.
	Expr hclsyntax.Expression

	// step is what the site adds to its parent's path.
	step    string
	entries map[string]*Site
	// asked are the attributes that expressions read, or tried to.
	asked  map[string]bool
	secret bool
}

func attributeSite(label string, attribute *hclsyntax.Attribute) *Site {
	return &Site{Name: attribute.Name, step: cmp.Or(label, attribute.Name), Range: attribute.SrcRange, Key: attribute.NameRange, Expr: attribute.Expr}
}

func (s *Site) entry(name string, key, value hcl.Range, expr hclsyntax.Expression) *Site {
	step := "." + name
	if !hclsyntax.ValidIdentifier(name) {
		step = "[" + addrs.Quote(name) + "]"
	}
	entry := &Site{Parent: s, Name: name, step: step, Range: hcl.RangeBetween(key, value), Key: key, Expr: expr}
	if s.entries == nil {
		s.entries = map[string]*Site{}
	}
	s.entries[name] = entry
	return entry
}

func (s *Site) element(index int, where hcl.Range, expr hclsyntax.Expression) *Site {
	return &Site{Parent: s, step: fmt.Sprintf("[%d]", index), Range: where, Expr: expr}
}

const computedStep = "[*]"

// computed is an entry whose key is a value, which a path may not show.
func (s *Site) computed(expr hclsyntax.Expression) *Site {
	return &Site{Parent: s, step: computedStep, Range: expr.Range(), Expr: expr}
}

// of returns the site of an expression that is this site's value or a part of it, such as an argument of merge.
func (s *Site) of(expr hclsyntax.Expression) *Site {
	if s.Expr == expr {
		return s
	}
	return &Site{Parent: s, Range: expr.Range(), Expr: expr}
}

// Secret reports whether the value is part of a sensitive one, whose keys are secret too.
func (s *Site) Secret() bool { return s != nil && (s.secret || s.Parent.Secret()) }

// Path leads to the value, as in teams.web.members[0]. It stops where a sensitive value begins.
func (s *Site) Path() string {
	switch {
	case s.Parent == nil:
		return s.step
	case s.Parent.Secret():
		return s.Parent.Path()
	default:
		return s.Parent.Path() + s.step
	}
}

// Holds reports whether the other site is this one or lies inside it.
func (s *Site) Holds(other *Site) bool {
	return s.Range.Filename == other.Range.Filename && s.Range.ContainsOffset(other.Range.Start.Byte)
}

// isWhole reports whether the value is all of an argument.
func (s *Site) isWhole() bool { return s.Parent == nil || s.step == "" && s.Parent.isWhole() }

func (s *Site) isElement() bool { return s.Name == "" && s.step != "" && s.step != computedStep }

// AnyEntryHas reports whether one of the value's entries is an object with the attribute.
func (s *Site) AnyEntryHas(name string) bool {
	for _, entry := range s.entries {
		if entry.has(name) {
			return true
		}
	}
	return false
}

func (s *Site) has(name string) bool { return s != nil && s.entries[name] != nil }

func (s *Site) ask(name string) {
	if s == nil {
		return
	}
	if s.asked == nil {
		s.asked = map[string]bool{}
	}
	s.asked[name] = true
}
