package plan

import (
	"encoding/json"
	"maps"
)

// EachMarked calls found with every marked string and number in the value, as text.
func (v Value) EachMarked(found func(text string)) {
	if v.sensitive == nil || v.sensitive == false {
		return
	}
	switch raw := v.raw.(type) {
	case map[string]any:
		names := raw
		if mask, partly := v.sensitive.(map[string]any); partly {
			names = mask
		}
		for name := range names {
			v.Attr(name).EachMarked(found)
		}
	case []any:
		for i := range raw {
			v.Index(i).EachMarked(found)
		}
	case string, json.Number:
		if text, _ := v.Scalar(); v.sensitive == true {
			found(text)
		}
	}
}

// Marking returns the value with a mark on every string that is a secret, and whether that added any.
func (v Value) Marking(isSecret func(text string) bool) (Value, bool) {
	mask, added := marking(v.raw, v.sensitive, isSecret)
	v.sensitive = mask
	return v, added
}

// marking copies a mask only where it changes, since values share theirs.
func marking(raw, mask any, isSecret func(string) bool) (any, bool) {
	if mask == true {
		return mask, false
	}
	switch raw := raw.(type) {
	case string:
		if isSecret(raw) {
			return true, true
		}
	case map[string]any:
		old, _ := mask.(map[string]any)
		var masks map[string]any
		for name, inner := range raw {
			if innerMask, added := marking(inner, old[name], isSecret); added {
				if masks == nil {
					masks = make(map[string]any, len(old)+1)
					maps.Copy(masks, old)
				}
				masks[name] = innerMask
			}
		}
		if masks != nil {
			return masks, true
		}
	case []any:
		var masks []any
		for i, inner := range raw {
			if innerMask, added := marking(inner, maskIndex(mask, i), isSecret); added {
				if masks == nil {
					old, _ := mask.([]any)
					masks = make([]any, len(raw))
					copy(masks, old)
				}
				masks[i] = innerMask
			}
		}
		if masks != nil {
			return masks, true
		}
	}
	return mask, false
}
