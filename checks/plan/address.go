package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

type keyKind uint8

const (
	noKey keyKind = iota
	indexKey
	nameKey
)

// Key selects one instance of a block. The zero Key is that of a block with neither count nor for_each.
type Key struct {
	kind  keyKind
	index int
	name  string
}

// IndexKey is the key of an instance under count.
func IndexKey(index int) Key { return Key{kind: indexKey, index: index} }

// NameKey is the key of an instance under for_each.
func NameKey(name string) Key { return Key{kind: nameKey, name: name} }

// IsZero reports whether there is no key.
func (k Key) IsZero() bool { return k.kind == noKey }

// Index returns the position under count.
func (k Key) Index() (int, bool) { return k.index, k.kind == indexKey }

// Name returns the key under for_each.
func (k Key) Name() (string, bool) { return k.name, k.kind == nameKey }

// Compare orders keys as Terraform lists them: none, then indexes, then names.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.kind, other.kind), cmp.Compare(k.index, other.index), strings.Compare(k.name, other.name))
}

// String returns the key with its brackets, as valid HCL.
func (k Key) String() string {
	switch k.kind {
	case indexKey:
		return "[" + strconv.Itoa(k.index) + "]"
	case nameKey:
		return "[" + Quote(k.name) + "]"
	default:
		return ""
	}
}

// Quote writes text as an HCL string literal in which nothing is interpolated.
func Quote(text string) string {
	var b strings.Builder
	b.Grow(len(text) + 2)
	b.WriteByte('"')
	for i, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case (r == '$' || r == '%') && strings.HasPrefix(text[i+1:], "{"):
			b.WriteRune(r)
			b.WriteRune(r)
		case unicode.IsPrint(r):
			b.WriteRune(r)
		case r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	b.WriteByte('"')
	return b.String()
}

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
