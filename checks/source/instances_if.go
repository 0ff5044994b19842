package source

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// InstancesIf returns the instances that a repeated block would have if its count or for_each came to an expression.
// A list is read as a set.
func (s *Scope) InstancesIf(block *Block, expr hclsyntax.Expression) ([]Instance, bool) {
	value, _ := Unmark(s.Eval(expr, Instance{}))
	if block.Repetition().Name == "count" {
		return countInstances(value)
	}
	if set, err := convert.Convert(value, cty.Set(cty.String)); err == nil {
		value = set
	}
	return forEachInstances(value)
}
