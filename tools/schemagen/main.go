// Command schemagen writes checks/provider/schemas.tsv. See ../README.md.
//
// A schema does not say which attributes force a replacement, so it asks the provider to plan made-up changes to
// each resource type. Nothing is applied. Run it where the provider has mock credentials and no network.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"steadyplan/tools/internal/plugin"
)

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	programs, err := plugin.Programs(args)
	if err != nil {
		return err
	}
	lines := []string{"# Generated: DO NOT EDIT. Columns: type; forces replacement; could not be probed; required; read-only."}
	for _, program := range programs {
		rows, err := describe(&planner{program: program})
		if err != nil {
			return err
		}
		lines = append(append(lines, "# "+filepath.Base(program)), rows...)
	}
	slices.Sort(lines)
	_, err = fmt.Println(strings.Join(lines, "\n"))
	return err
}

func describe(provider *planner) ([]string, error) {
	defer provider.stop()
	if err := provider.start(); err != nil {
		return nil, err
	}
	var rows []string
	for name := range provider.schemas.Resources {
		schema, err := provider.schemas.Resources.Block(name)
		if err != nil {
			return nil, err
		}
		forcing, unprobed, err := probe(provider, name, schema)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		required := names(schema, func(a plugin.Attribute) bool { return a.Required })
		readOnly := names(schema, func(a plugin.Attribute) bool { return !a.Settable() })
		columns := []string{name}
		for _, column := range [][]string{forcing, unprobed, required, readOnly} {
			columns = append(columns, strings.Join(column, " "))
		}
		rows = append(rows, strings.TrimRight(strings.Join(columns, "\t"), "\t"))
	}
	return rows, nil
}

// names leaves out the two attributes that every type has.
func names(schema *plugin.Block, keep func(plugin.Attribute) bool) []string {
	return slices.DeleteFunc(schema.Names(keep), func(name string) bool { return name == "id" || name == "timeouts" })
}
