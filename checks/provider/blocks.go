package provider

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"io"
	"strings"
	"sync"
)

// singleBlocks is written by blocksgen. It has a line for each resource type: its name, then an outline of the nested
// blocks that lead to one which may not repeat.
//
//go:embed blocks.txt.gz
var singleBlocks []byte

var blockOutlines = sync.OnceValue(func() map[string]string { return linesByName(singleBlocks) })

// linesByName unpacks a table, and returns the rest of each line by its first word.
func linesByName(packed []byte) map[string]string {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		panic(err)
	}
	table, err := io.ReadAll(reader)
	if err != nil {
		panic(err)
	}
	outlines := map[string]string{}
	for line := range strings.Lines(string(table)) {
		name, outline, _ := strings.Cut(line, " ")
		outlines[name] = outline
	}
	return outlines
}

// TakesOneBlock reports whether a provider's schema allows at most one nested block at a dotted path.
// It is false for a type or block that the table does not know.
func TakesOneBlock(data bool, resourceType, path string) bool {
	if data {
		resourceType = "data." + resourceType
	}
	wanted := strings.Split(path, ".")
	// An entry is a block's name, after a dot for each block around it, and before a star if it may repeat.
	matched := 0
	for entry := range strings.FieldsSeq(blockOutlines()[resourceType]) {
		name := strings.TrimLeft(entry, ".")
		depth := len(entry) - len(name)
		if depth < matched {
			return false
		}
		name, repeats := strings.CutSuffix(name, "*")
		if depth == matched && name == wanted[matched] {
			if matched++; matched == len(wanted) {
				return !repeats
			}
		}
	}
	return false
}
