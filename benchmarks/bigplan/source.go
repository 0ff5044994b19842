package main

import (
	"fmt"
	"strings"
)

// bucketSource takes its name as an expression, and a count or for_each line, if any.
func bucketSource(label, name, location, repetition string) string {
	if repetition != "" {
		repetition = "  " + repetition + "\n\n"
	}
	return fmt.Sprintf("resource %q %q {\n%s  name     = %s\n  location = %q\n}\n\n", bucketType, label, repetition, name, location)
}

// bucketBlock is what a plan says of bucketSource.
func bucketBlock(label string, name fields, location string) fields {
	return block(bucketType, label, fields{"name": name, "location": constant(location)})
}

func grantSource(label, bucket, member string) string {
	return fmt.Sprintf("resource %q %q {\n  bucket = %s\n  role   = %q\n  member = %q\n}\n\n", grantType, label, bucket, viewer, member)
}

func variableSource(name string) string {
	return fmt.Sprintf("variable %q {\n  type = string\n}\n\n", name)
}

func listSource(name string, values []string) string {
	var lines strings.Builder
	for _, value := range values {
		fmt.Fprintf(&lines, "    %q,\n", value)
	}
	return fmt.Sprintf("locals {\n  %s = [\n%s  ]\n}\n\n", name, lines.String())
}
