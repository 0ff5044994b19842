package addrs

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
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

// KeyOf converts the constant in an index. Anything but a known string or number gives the zero Key.
func KeyOf(value cty.Value) Key {
	switch {
	case !value.IsKnown() || value.IsNull():
		return Key{}
	case value.Type() == cty.String:
		return NameKey(value.AsString())
	case value.Type() == cty.Number:
		index, _ := value.AsBigFloat().Int64()
		return IndexKey(int(index))
	default:
		return Key{}
	}
}
