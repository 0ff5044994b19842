package churn

import (
	"slices"
	"strings"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
)

const (
	// A longer value is a script, a key or a document, which nobody can compare in a sentence.
	mostValueBytes = 160
	mostForcings   = 3
)

// forcings names the arguments at the paths, each once, with their values in the change's old object and in the next one.
func forcings(change *plan.Change, next plan.Value, paths []string) []finding.Forcing {
	var all []finding.Forcing
	positions := map[string]int{}
	for _, path := range paths {
		f := finding.Forcing{Argument: shownPath(change, path)}
		// A path that is cut short leads into a map, and an entry's value says nothing without its key.
		if old, now := change.Before.At(path), next.At(path); !entersMap(f.Argument, path) && isComparable(old, now) {
			f.Old, f.New = shownValue(old), shownValue(now)
		}
		if at, seen := positions[f.Argument]; !seen {
			positions[f.Argument], all = len(all), append(all, f)
		} else if all[at] != f {
			all[at] = finding.Forcing{Argument: f.Argument} // It changes differently in several blocks.
		}
	}
	// A block that is added or removed is listed along with its attributes.
	return slices.DeleteFunc(all, func(f finding.Forcing) bool {
		for outer := f.Argument; strings.Contains(outer, "."); {
			outer = outer[:strings.LastIndexByte(outer, '.')]
			if _, listed := positions[outer]; listed {
				return true
			}
		}
		return f.Argument == ""
	})
}

func entersMap(shown, path string) bool {
	names := slices.DeleteFunc(strings.Split(path, "."), func(step string) bool { return strings.Trim(step, "0123456789") == "" })
	return strings.Join(names, ".") != shown
}

// isComparable is false for nested blocks, of which only the side that has none could be shown.
func isComparable(old, now plan.Value) bool {
	return !old.Index(0).IsObject() && !now.Index(0).IsObject() && !old.IsObject() && !now.IsObject() && (!old.IsNull() || !now.IsNull())
}

// shownValue returns a scalar or a list of them as a report may print it, or else "".
func shownValue(value plan.Value) string {
	text, isScalar := value.Scalar()
	switch {
	case value.IsSensitive() || isScalar && value.Shown() != text:
		return ""
	case value.IsNull():
		return "null"
	case isScalar && text == "":
		return `""`
	case value.IsList() && !value.IsUnknown():
		text = shownList(value.Elements())
	default:
		text = value.Shown()
	}
	if len(text) > mostValueBytes || strings.Contains(text, "\n") {
		return ""
	}
	return text
}

func shownList(elements []plan.Value) string {
	if len(elements) > mostValueBytes {
		return ""
	}
	texts := make([]string, len(elements))
	for i, element := range elements {
		if texts[i] = shownValue(element); texts[i] == "" {
			return ""
		}
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// describeValues follows a sentence that names the arguments, and says what the first few change from and to.
func describeValues(all []finding.Forcing) finding.Text {
	if len(all) == 1 && all[0].Values() != nil {
		return finding.Textf("The value changes %s.", all[0].Values())
	}
	var sentences []finding.Text
	for _, f := range all {
		if values := f.Values(); values != nil && len(sentences) < mostForcings {
			sentences = append(sentences, finding.Textf("%s changes %s.", finding.Code(f.Argument), values))
		}
	}
	return finding.Sentences(sentences...)
}

// ownValues describes the values with which a change starts a chain of replacements, as one of so many like it.
func (t *trace) ownValues(change *plan.Change, alike int) finding.Text {
	own := t.ownPaths(change)
	values := describeValues(slices.DeleteFunc(forcings(change, change.After, change.ReplacePaths), func(f finding.Forcing) bool {
		return !slices.Contains(own, f.Argument)
	}))
	if alike > 1 && values != nil {
		return finding.Textf("Take %s: %s", code(change.Address), values)
	}
	return values
}
