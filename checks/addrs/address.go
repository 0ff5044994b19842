// Package addrs holds the addresses of resources and modules, and the references by which expressions name things.
//
// It is part of the steadyplan program and is no public API.
package addrs

import (
	"cmp"
	"slices"
	"strings"
)

// Call is one instance of a module call.
type Call struct {
	Name string
	Key  Key
}

// ModulePath leads from the root to a module instance. It is empty for the root.
type ModulePath []Call

func (p ModulePath) String() string {
	parts := make([]string, len(p))
	for i, call := range p {
		parts[i] = "module." + call.Name + call.Key.String()
	}
	return strings.Join(parts, ".")
}

// Child returns a new path, one call deeper.
func (p ModulePath) Child(name string, key Key) ModulePath {
	return append(slices.Clip(p), Call{Name: name, Key: key})
}

// WithoutKeys returns the path as it is written in HCL, the same for every instance.
func (p ModulePath) WithoutKeys() ModulePath {
	bare := make(ModulePath, len(p))
	for i, call := range p {
		bare[i].Name = call.Name
	}
	return bare
}

// Compare orders paths call by call, parents first.
func (p ModulePath) Compare(other ModulePath) int {
	return slices.CompareFunc(p, other, func(a, b Call) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), a.Key.Compare(b.Key))
	})
}

// Address names one instance of a resource or data source.
type Address struct {
	Module ModulePath
	Data   bool
	Type   string
	Name   string
	Key    Key
}

// LocalName is the block's name within its module, such as aws_vpc.main or data.aws_region.this.
func (a Address) LocalName() string {
	if a.Data {
		return "data." + a.Type + "." + a.Name
	}
	return a.Type + "." + a.Name
}

func (a Address) String() string {
	if len(a.Module) == 0 {
		return a.LocalName() + a.Key.String()
	}
	return a.Module.String() + "." + a.LocalName() + a.Key.String()
}

// Resource drops the instance's own key and keeps those of its modules.
func (a Address) Resource() Address {
	a.Key = Key{}
	return a
}

// Block drops every key, which leaves the block as it is written in HCL.
func (a Address) Block() Address {
	a.Module, a.Key = a.Module.WithoutKeys(), Key{}
	return a
}

// Compare orders addresses with indexes in numeric order.
func (a Address) Compare(other Address) int {
	if order := a.Module.Compare(other.Module); order != 0 {
		return order
	}
	if a.Data != other.Data {
		if a.Data {
			return -1
		}
		return 1
	}
	return cmp.Or(strings.Compare(a.Type, other.Type), strings.Compare(a.Name, other.Name), a.Key.Compare(other.Key))
}
