package provider

import (
	_ "embed" // The table is searched where it lies.
	"strings"
)

//go:embed imports.tsv
var importTable string

// Import says how an import block names an object of one type.
type Import struct {
	// Forms are templates of the id, with attributes in braces. {} is a part that only the object's own id has.
	Forms []string
	// Unread are the settings that an import does not bring back, so that an object which has one would be replaced.
	Unread []string
}

// ImportOf returns how a type is imported, if that is known.
func ImportOf(resourceType string) (Import, bool) {
	columns, found := row(importTable, resourceType)
	if !found {
		return Import{}, false
	}
	return Import{Forms: strings.Split(columns[0], " | "), Unread: column(columns, 1)}, true
}

// ID fills the first form that it can, and returns the attributes that it took. read gives "" for an attribute without a value.
func (i Import) ID(read func(path string) string) (id string, attributes []string) {
	for _, form := range i.Forms {
		isPath := strings.HasPrefix(form, "/") || strings.Contains(strings.SplitN(form, "{", 2)[0], "/")
		if id := respell(form, read("id")); isPath && id != "" {
			return id, []string{"id"}
		}
		if id, attributes := fill(form, read, isPath); id != "" {
			return id, attributes
		}
	}
	return "", nil
}

// respell returns an id that has the shape of a path, in that path's spelling. Azure's ids vary in case, and its importers do not.
func respell(form, id string) string {
	wanted, parts := strings.Split(form, "/"), strings.Split(id, "/")
	if len(wanted) != len(parts) {
		return ""
	}
	for i, step := range wanted {
		switch {
		case strings.HasPrefix(step, "{") && parts[i] != "":
		case strings.EqualFold(step, parts[i]):
			parts[i] = step
		default:
			return ""
		}
	}
	return strings.Join(parts, "/")
}

func fill(form string, read func(string) string, isPath bool) (string, []string) {
	var id strings.Builder
	var attributes []string
	for {
		text, rest, more := strings.Cut(form, "{")
		if id.WriteString(text); !more {
			return id.String(), attributes
		}
		var attribute string
		attribute, form, _ = strings.Cut(rest, "}")
		value := read(attribute)
		if value == "" || isPath && strings.Contains(value, "/") {
			return "", nil
		}
		id.WriteString(value)
		attributes = append(attributes, attribute)
	}
}

// IsInImportID reports whether an attribute is a part of the id that imports a cloud's object, and so must stay readable.
func IsInImportID(resourceType, path string) bool {
	columns, found := row(importTable, resourceType)
	return found && !For(resourceType).Generated && strings.Contains(columns[0], "{"+path+"}")
}
