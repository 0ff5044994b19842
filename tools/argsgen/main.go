// Command argsgen writes the table of each type's argument names. See ../README.md.
package main

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"steadyplan/tools/internal/plugin"
)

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
	// A resource and the data source of its name share a line.
	names := map[string]map[string]bool{}
	for _, program := range programs {
		schemas, err := plugin.ReadSchemas(context.Background(), program)
		if err != nil {
			return err
		}
		for _, types := range []plugin.Types{schemas.Resources, schemas.DataSources} {
			for name := range types {
				schema, err := types.Block(name)
				if err != nil {
					return err
				}
				if names[name] == nil {
					names[name] = map[string]bool{}
				}
				collect(schema, names[name])
			}
		}
	}
	var table strings.Builder
	for _, name := range slices.Sorted(maps.Keys(names)) {
		table.WriteString(name + " " + strings.Join(slices.Sorted(maps.Keys(names[name])), " ") + "\n")
	}
	packed, _ := gzip.NewWriterLevel(out, gzip.BestCompression) // The level is valid.
	_, err = io.WriteString(packed, table.String())
	return errors.Join(err, packed.Close())
}

// collect adds the names that a configuration may write in a block, at any depth.
func collect(schema *plugin.Block, names map[string]bool) {
	for name, attribute := range schema.Attributes {
		if !attribute.Settable() {
			continue
		}
		if names[name] = true; attribute.Nested != nil {
			collect(attribute.Nested, names)
		}
	}
}
