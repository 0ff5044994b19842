package shape

import (
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"
)

// document is a YAML or JSON data file.
type document struct {
	name string
	// lineStarts holds the offset of each line, and then the length of the text.
	lineStarts []int
}

// placeDocument gives a freshly decoded value the lines of the file that it came from, and makes it an input.
func placeDocument(value *locatedValue, name, text string) {
	var top yaml.Node
	if yaml.Unmarshal([]byte(text), &top) != nil || len(top.Content) == 0 {
		return
	}
	doc := document{name: name, lineStarts: []int{0}}
	for line := range strings.Lines(text) {
		doc.lineStarts = append(doc.lineStarts, doc.lineStarts[len(doc.lineStarts)-1]+len(line))
	}
	doc.place(value, top.Content[0], &Site{step: strings.TrimSuffix(path.Base(name), path.Ext(name)), Range: doc.span(top.Content[0])})
}

func (doc document) place(value *locatedValue, node *yaml.Node, site *Site) {
	value.site, value.held, value.declared = site, site, cty.DynamicPseudoType
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	for i, child := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode && i < len(value.items):
			doc.place(value.items[i], child, site.element(i, doc.span(child), nil))
		case node.Kind == yaml.MappingNode && i%2 == 1 && value.fields[node.Content[i-1].Value] != nil:
			key := node.Content[i-1]
			doc.place(value.fields[key.Value], child, site.entry(key.Value, doc.span(key), doc.span(child), nil))
		}
	}
}

// span runs from a node's start to the end of the last line that any of its parts starts on.
func (doc document) span(node *yaml.Node) hcl.Range {
	last := node
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	offset := func(line int) int { return doc.lineStarts[max(0, min(line, len(doc.lineStarts)-1))] }
	return hcl.Range{
		Filename: doc.name,
		Start:    hcl.Pos{Line: node.Line, Column: node.Column, Byte: offset(node.Line-1) + node.Column - 1},
		End:      hcl.Pos{Line: last.Line, Column: last.Column, Byte: offset(last.Line)},
	}
}
