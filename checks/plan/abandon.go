package plan

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// Abandons reports whether the old object is forgotten where it would be destroyed, because its resource has destroy = false.
func (c *Change) Abandons() bool {
	return slices.Contains(c.Actions, tfjson.ActionForget) &&
		(c.Creates() || c.Reason == tfjson.ActionReasonDeleteBecauseCountIndex || c.Reason == tfjson.ActionReasonDeleteBecauseEachKey)
}
