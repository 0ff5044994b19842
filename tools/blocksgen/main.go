// Command blocksgen writes the table of nested blocks that may not repeat. In this folder:
//
//	terraform init
//	terraform providers schema -json | go run . > ../blocks.txt.gz
//
// It is part of the steadyplan program and is no public API.
package main

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

type block struct {
	Nested map[string]struct {
		Mode     string `json:"nesting_mode"`
		MaxItems int    `json:"max_items"`
		Block    block  `json:"block"`
	} `json:"block_types"`
}

type schemas map[string]struct {
	Block block `json:"block"`
}

// validated are limits that a provider enforces in a validator, where its schema does not show them.
var validated = map[string][]string{"tls_cert_request": {"subject"}, "tls_self_signed_cert": {"subject"}}

func main() {
	if err := run(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "blocksgen:", err)
		os.Exit(1)
	}
}

func run(in io.Reader, out io.Writer) error {
	var document struct {
		Providers map[string]struct {
			Resources   schemas `json:"resource_schemas"`
			DataSources schemas `json:"data_source_schemas"`
		} `json:"provider_schemas"`
	}
	if err := json.NewDecoder(in).Decode(&document); err != nil {
		return fmt.Errorf("read the schemas: %w", err)
	}
	var lines []string
	for _, provider := range document.Providers {
		lines = slices.Concat(lines, provider.Resources.lines(""), provider.DataSources.lines("data."))
	}
	if len(lines) == 0 {
		return errors.New("the input is not the output of terraform providers schema -json")
	}
	slices.Sort(lines)
	packed := gzip.NewWriter(out)
	_, err := io.WriteString(packed, strings.Join(lines, ""))
	return errors.Join(err, packed.Close())
}

func (s schemas) lines(prefix string) []string {
	var lines []string
	for name, schema := range s {
		if outline := append(schema.Block.outline(0), validated[prefix+name]...); len(outline) > 0 {
			lines = append(lines, prefix+name+" "+strings.Join(outline, " ")+"\n")
		}
	}
	return lines
}

func (b block) outline(depth int) []string {
	// The WAF resources nest statements in statements, in more combinations than all other resources have blocks.
	const maxDepth = 8
	if depth == maxDepth {
		return nil
	}
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(b.Nested)) {
		nested := b.Nested[name]
		entry, inner := strings.Repeat(".", depth)+name, nested.Block.outline(depth+1)
		if nested.MaxItems == 1 || nested.Mode == "single" || nested.Mode == "group" {
			entries = append(entries, entry)
		} else if len(inner) > 0 {
			entries = append(entries, entry+"*")
		}
		entries = append(entries, inner...)
	}
	return entries
}
