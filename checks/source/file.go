package source

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// File is one parsed configuration or tfvars file. Ranges are byte offsets into Bytes, a byte order mark included.
type File struct {
	Path  string
	Bytes []byte
	// Body holds native syntax even for a JSON file, so that its readers need to know only one kind of tree.
	Body *hclsyntax.Body
	// JSON files can be read and pointed at, but no fix edits them.
	JSON bool
	// Broken is set on a syntax error, after which Body holds only a part of the file.
	Broken bool
}

// IsConfig reports whether Terraform or OpenTofu would load the file as part of a module.
func IsConfig(name string) bool {
	name = strings.TrimSuffix(path.Base(name), ".json")
	return !strings.HasPrefix(name, ".") && (strings.HasSuffix(name, ".tf") || strings.HasSuffix(name, ".tofu"))
}

// File parses a configuration or tfvars file, and returns nil if there is none or it was refused.
func (r *Repo) File(name string) *File {
	if r == nil {
		return nil
	}
	if _, changed := r.overlay[name]; !changed && r.original != nil {
		return r.original.File(name)
	}
	return r.files.get(name, func() *File {
		data, err := r.Read(name)
		if err != nil {
			return nil
		}
		if err := pastLimit(data, hclsyntax.LexConfig); err != nil {
			r.refuse(fmt.Errorf("%s %w", name, err))
			return nil
		}
		if strings.HasSuffix(name, ".json") {
			return parseJSON(name, data)
		}
		parsed, problems := hclsyntax.ParseConfig(data, name, hcl.InitialPos)
		body, _ := parsed.Body.(*hclsyntax.Body)
		return &File{Path: name, Bytes: data, Body: body, Broken: problems.HasErrors()}
	})
}

// Text returns the source of a range.
func (f *File) Text(within hcl.Range) string { return string(within.SliceBytes(f.Bytes)) }

// LineStart returns the offset at which the line that holds the offset begins.
func (f *File) LineStart(offset int) int {
	start := bytes.LastIndexByte(f.Bytes[:offset], '\n') + 1
	if start == 0 && offset >= len(byteOrderMark) && bytes.HasPrefix(f.Bytes, byteOrderMark) {
		return len(byteOrderMark)
	}
	return start
}

// NextLine returns the offset just past the line that holds the offset, or the file's length on the last line.
func (f *File) NextLine(offset int) int {
	if end := bytes.IndexByte(f.Bytes[offset:], '\n'); end >= 0 {
		return offset + end + 1
	}
	return len(f.Bytes)
}

var byteOrderMark = []byte("\xef\xbb\xbf")
