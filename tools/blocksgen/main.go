// Command blocksgen writes the table of nested blocks that may not repeat. See ../README.md.
package main

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"log"
	"os"
	"slices"
	"strings"

	"steadyplan/tools/internal/plugin"
)

// validated are limits that a provider enforces in a validator, where its schema does not show them.
var validated = map[string][]string{"tls_cert_request": {"subject"}, "tls_self_signed_cert": {"subject"}}

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(args []string, out io.Writer) error {
	programs, err := plugin.Programs(args)
	if err != nil {
		return err
	}
	var lines []string
	for _, program := range programs {
		schemas, err := plugin.ReadSchemas(context.Background(), program)
		if err != nil {
			return err
		}
		for prefix, types := range map[string]plugin.Types{"": schemas.Resources, "data.": schemas.DataSources} {
			for name := range types {
				schema, err := types.Block(name)
				if err != nil {
					return err
				}
				if entries := append(outline(schema, 0), validated[prefix+name]...); len(entries) > 0 {
					lines = append(lines, prefix+name+" "+strings.Join(entries, " ")+"\n")
				}
			}
		}
	}
	slices.Sort(lines)
	packed := gzip.NewWriter(out)
	_, err = io.WriteString(packed, strings.Join(lines, ""))
	return errors.Join(err, packed.Close())
}

func outline(schema *plugin.Block, depth int) []string {
	// The WAF resources nest statements in statements, in more combinations than all other resources have blocks.
	const maxDepth = 8
	if depth == maxDepth {
		return nil
	}
	var entries []string
	for _, name := range schema.Names(func(a plugin.Attribute) bool { return a.IsBlock }) {
		block := schema.Attributes[name]
		entry, inner := strings.Repeat(".", depth)+name, outline(block.Nested, depth+1)
		if block.AtMostOne {
			entries = append(entries, entry)
		} else if len(inner) > 0 {
			entries = append(entries, entry+"*")
		}
		entries = append(entries, inner...)
	}
	return entries
}
