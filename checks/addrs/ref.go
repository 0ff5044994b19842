package addrs

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// Kind is the sort of thing that a reference names.
type Kind uint8

// The kinds of reference.
const (
	Resource Kind = iota
	Data
	Ephemeral
	Action
	Module
	Variable
	Local
	Count
	Each
	Self
	// PathValue is path.module and the like, and ToolValue is terraform.workspace and the like.
	PathValue
	ToolValue
)

// Ref is what a reference in an expression starts with.
type Ref struct {
	Kind Kind
	// Name is what the module knows the thing by: aws_vpc.main, data.aws_region.this, or the one name after
	// module, var, local, count, each, self, path or terraform.
	Name string
	// Subject are the steps that spell the name, and Rest those that follow.
	Subject, Rest hcl.Traversal
}

// ParseRef reads the start of a reference. It fails for one that is too short to name anything.
// A name that a for expression or a dynamic block binds reads as a resource's type, as it would to Terraform.
func ParseRef(traversal hcl.Traversal) (Ref, bool) {
	var buffer [3]string
	names := leadingNames(buffer[:0], traversal)
	if len(names) < 2 {
		return Ref{}, false
	}
	// The name is names[first:length].
	kind, first, length := Resource, 1, 2
	switch names[0] {
	case "var":
		kind = Variable
	case "local":
		kind = Local
	case "module":
		kind = Module
	case "count":
		kind = Count
	case "each":
		kind = Each
	case "self":
		kind = Self
	case "path":
		kind = PathValue
	case "terraform", "tofu":
		kind = ToolValue
	case "data":
		kind, first, length = Data, 0, 3
	case "ephemeral":
		kind, first, length = Ephemeral, 0, 3
	case "action":
		kind, first, length = Action, 0, 3
	case "resource":
		length = 3
	default:
		first = 0
	}
	if len(names) < length {
		return Ref{}, false
	}
	return Ref{Kind: kind, Name: strings.Join(names[first:length], "."), Subject: traversal[:length], Rest: traversal[length:]}, true
}

func leadingNames(names []string, traversal hcl.Traversal) []string {
	for _, step := range traversal[:min(len(traversal), cap(names))] {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		default:
			return names
		}
	}
	return names
}

// ParseRefs reads the references that name something.
func ParseRefs(traversals []hcl.Traversal) []Ref {
	var refs []Ref
	for _, traversal := range traversals {
		if ref, ok := ParseRef(traversal); ok {
			refs = append(refs, ref)
		}
	}
	return refs
}

// Names returns the names that spell the subject, such as data, aws_region and this.
func (r Ref) Names() []string { return leadingNames(make([]string, 0, len(r.Subject)), r.Subject) }

// IsBlock reports whether the reference names a block that can have count or for_each.
func (r Ref) IsBlock() bool { return r.Kind <= Module }

// BlockName returns the Step.Name of the block that the reference names, or "".
func (r Ref) BlockName() string {
	switch {
	case r.Kind == Module:
		return modulePrefix + r.Name
	case r.IsBlock():
		return r.Name
	default:
		return ""
	}
}

// IsOwnKey reports whether the reference is count.index or each.key.
func (r Ref) IsOwnKey() bool { return r.Kind == Count || r.Kind == Each && r.Name == "key" }

// Selection reads the [key].attribute that may follow the name of a block. Either may be missing.
func (r Ref) Selection() (key Key, attribute string) {
	for _, step := range r.Rest {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			return key, step.Name
		case hcl.TraverseIndex:
			key = KeyOf(step.Key)
		}
	}
	return key, ""
}

// In returns the address, without a key, of the resource or data source that the reference names in a module.
func (r Ref) In(module ModulePath) Address {
	address := Path{{Name: r.Name}}.Address()
	address.Module = module
	return address
}
