package churn

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// pendingValues are views of the head that differ in the texts which the apply has yet to give, such as a new object's id.
type pendingValues struct {
	// planned has them as Terraform does: unknown, but known to be texts.
	planned *source.Root
	// first and last give each a text of its own, which sorts before and after all real ones.
	first, last *source.Root
}

const (
	sortsFirst = "!pending "
	sortsLast  = "~pending "
	pendingEnd = " end"
)

func openPendingValues(in *rule.Run) *pendingValues {
	view := func(text func(name string) cty.Value) *source.Root {
		if in.Head == nil {
			return nil
		}
		return in.Head.With(in.Head.Repo, source.Options{Value: func(object source.Object) cty.Value {
			return object.Filled(func(name string, planned plan.Value) cty.Value {
				if !planned.IsUnknown() || !isText(name) {
					return cty.NilVal
				}
				return text(name + " " + object.Address.String() + pendingEnd)
			})
		}})
	}
	return &pendingValues{
		planned: view(func(string) cty.Value { return cty.UnknownVal(cty.String) }),
		first:   view(func(name string) cty.Value { return cty.StringVal(sortsFirst + name) }),
		last:    view(func(name string) cty.Value { return cty.StringVal(sortsLast + name) }),
	}
}

// isText goes by an attribute's name, since a plan does not give the type of what is unknown.
// A text in place of a list would make try take its fallback.
func isText(attribute string) bool {
	switch attribute[strings.LastIndexByte(attribute, '_')+1:] {
	case "id", "arn", "name", "link", "url", "uri", "email", "member", "ip", "address", "fqdn", "dns", "bucket", "hex", "result":
		return true
	default:
		return false
	}
}

// pendingObject returns the change whose unknown attribute a value of the first view is, or nil.
func pendingObject(in *rule.Run, value cty.Value) *plan.Change {
	text, _ := addrs.KeyOf(value).Name()
	text, isPending := strings.CutPrefix(text, sortsFirst)
	_, written, _ := strings.Cut(text, " ")
	address, err := addrs.ParseAddress(strings.TrimSuffix(written, pendingEnd))
	if !isPending || !strings.HasSuffix(written, pendingEnd) || err != nil {
		return nil
	}
	return in.ChangeAt(addrs.PathOf(address))
}
