package provider

import (
	_ "embed" // For the table.
	"strings"
	"sync"
)

// argumentTable is written by argsgen. It has a line for each type: its name, then those of its arguments and blocks.
//
//go:embed arguments.txt.gz
var argumentTable []byte

var argumentNames = sync.OnceValue(func() map[string]string { return linesByName(argumentTable) })

// HasArgument reports whether a resource or data source of the type has an argument or block of that name, at any depth.
// It is false for a type that the table does not know.
func HasArgument(resourceType, name string) bool {
	for known := range strings.FieldsSeq(argumentNames()[resourceType]) {
		if known == name {
			return true
		}
	}
	return false
}

// IsPartOfArgument reports whether some words, joined by underscores, stand together in the name of one of a type's arguments.
func IsPartOfArgument(resourceType, words string) bool {
	for known := range strings.FieldsSeq(argumentNames()[resourceType]) {
		if strings.Contains("_"+known+"_", "_"+words+"_") {
			return true
		}
	}
	return false
}
