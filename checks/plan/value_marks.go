package plan

import "encoding/json"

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

// HasMarked reports whether Terraform calls any part of the value sensitive.
func (v Value) HasMarked() bool { return anyTrue(v.sensitive) }

// Veil tells which of a plain plan's strings and numbers packing would hide. Package pack makes it.
type Veil struct {
	Text, Number func(text string) bool
}

func (veil *Veil) covers(raw any) bool {
	if veil == nil {
		return false
	}
	switch raw := raw.(type) {
	case string:
		return raw != "" && veil.Text(raw)
	case json.Number:
		return veil.Number(raw.String())
	default:
		return false
	}
}

// Behind returns the value with whatever the veil covers as sensitive. It compares as before.
func (v Value) Behind(veil *Veil) Value {
	v.veil = veil
	return v
}

// Holding returns the value with other contents, which keep its marks and its veil.
func (v Value) Holding(raw any) Value {
	v.raw = raw
	return v
}

// Marked returns the value with a mark on all of it.
func (v Value) Marked() Value {
	v.sensitive = true
	return v
}

// Excerpt returns a text that was read out of the value, such as a principal out of a policy, so that it can be Shown.
func (v Value) Excerpt(text string) Value {
	return Value{raw: text, sensitive: v.HasMarked(), veil: v.veil}
}
