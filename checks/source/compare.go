package source

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Likeness is how one value compares with another, from best to worst.
type Likeness uint8

// The ways in which two values compare.
const (
	Equal Likeness = iota
	// Unsure means that the known parts are equal, and that the first has an unknown part.
	Unsure
	// LessKnown means that a part which the first value has is unknown in the second.
	LessKnown
	Different
)

// Compare compares values as arguments take them: a list is as good as a tuple, a map as an object, and 1 as "1".
func Compare(was, is cty.Value) Likeness {
	was, _ = was.Unmark()
	is, _ = is.Unmark()
	switch {
	case !was.IsKnown():
		return Unsure
	case !is.IsKnown():
		return LessKnown
	case was.IsNull() || is.IsNull():
		return equalIf(was.IsNull() == is.IsNull())
	case !was.CanIterateElements() || !is.CanIterateElements():
		converted, err := convert.Convert(is, was.Type())
		return equalIf(err == nil && was.RawEquals(converted))
	case was.Type().IsSetType() && (!was.IsWhollyKnown() || !is.IsWhollyKnown()):
		// An unknown element has no place in a set's order.
		if was.IsWhollyKnown() {
			return LessKnown
		}
		return Unsure
	case was.LengthInt() != is.LengthInt():
		return Different
	}
	worst := Equal
	for a, b := was.ElementIterator(), is.ElementIterator(); worst != Different && a.Next() && b.Next(); {
		oldKey, old := a.Element()
		key, element := b.Element()
		if worst = max(worst, Compare(old, element)); !was.Type().IsSetType() && !is.Type().IsSetType() {
			worst = max(worst, Compare(oldKey, key))
		}
	}
	return worst
}

func equalIf(equal bool) Likeness {
	if equal {
		return Equal
	}
	return Different
}
