// Generate writes checks/provider/schemas.tsv.
//
// A schema does not say which attributes force a replacement, so it asks the provider to plan made-up changes to
// each resource type. Nothing is applied. Run it where the provider has mock credentials and no network, as in the recorder:
//
//	generate PROVIDER_BINARY... > ../schemas.tsv
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(binaries []string) error {
	if len(binaries) == 0 {
		return errors.New("usage: generate PROVIDER_BINARY")
	}
	lines := []string{"# Generated: DO NOT EDIT. Columns: type; forces replacement; could not be probed; required; read-only."}
	for _, binary := range binaries {
		rows, err := describe(&plugin{binary: binary})
		if err != nil {
			return err
		}
		lines = append(append(lines, "# "+filepath.Base(binary)), rows...)
	}
	slices.Sort(lines)
	_, err := fmt.Println(strings.Join(lines, "\n"))
	return err
}

func describe(provider *plugin) ([]string, error) {
	defer provider.stop()
	if err := provider.start(); err != nil {
		return nil, err
	}
	var rows []string
	for name, encoded := range provider.resources {
		schema, err := parseBlock(encoded.field(2))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		forcing, unprobed, err := probe(provider, name, schema)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		required := schema.names(func(a attribute) bool { return a.required })
		readOnly := schema.names(func(a attribute) bool { return !a.settable() })
		columns := []string{name}
		for _, column := range [][]string{forcing, unprobed, required, readOnly} {
			columns = append(columns, strings.Join(column, " "))
		}
		rows = append(rows, strings.TrimRight(strings.Join(columns, "\t"), "\t"))
	}
	return rows, nil
}
