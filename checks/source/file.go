package source

import (
	"bytes"
	"fmt"
	"path"
	"sort"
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
	// ReadOnly is set for a file that users do not own: one that was downloaded, or that Terragrunt generates.
	ReadOnly bool
}

// IsConfig reports whether Terraform or OpenTofu would load the file as part of a module.
func IsConfig(name string) bool {
	name = strings.TrimSuffix(path.Base(name), ".json")
	return !strings.HasPrefix(name, ".") && (strings.HasSuffix(name, ".tf") || strings.HasSuffix(name, ".tofu"))
}

// File parses a configuration, tfvars or Terragrunt file, and returns nil if there is none or it was refused.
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
		if r.twin != nil {
			if other, _ := r.twin.readData(name); len(data) > 0 && bytes.Equal(data, other) {
				return r.twin.File(name)
			}
		}
		file, err := parseFile(name, data)
		if err != nil {
			r.refuse(fmt.Errorf("%s %w", name, err))
			return nil
		}
		file.ReadOnly = r.readOnly || IsDownloaded(name)
		return file
	})
}

func parseFile(name string, data []byte) (*File, error) {
	isJSON := strings.HasSuffix(name, ".json")
	if !isJSON {
		if cuts := plainChunks(data); cuts != nil {
			return parseChunks(name, data, cuts), nil
		}
	}
	if err := pastLimit(data, hclsyntax.LexConfig); err != nil {
		return nil, err
	}
	if isJSON {
		return parseJSON(name, data), nil
	}
	return parseChunks(name, data, []int{len(data)}), nil
}

// parseChunks parses native syntax piece by piece, each of which ends at one of the cuts.
func parseChunks(name string, data []byte, cuts []int) *File {
	file, start := &File{Path: name, Bytes: data}, hcl.InitialPos
	for _, cut := range cuts {
		chunk := data[start.Byte:cut]
		parsed, problems := hclsyntax.ParseConfig(chunk, name, start)
		body, _ := parsed.Body.(*hclsyntax.Body)
		file.Broken = file.Broken || problems.HasErrors()
		if file.Body == nil {
			file.Body = body
		} else {
			file.extend(body)
		}
		start = hcl.Pos{Byte: cut, Line: start.Line + bytes.Count(chunk, []byte("\n")), Column: 1}
	}
	return file
}

func (f *File) extend(more *hclsyntax.Body) {
	f.Body.Blocks, f.Body.SrcRange.End, f.Body.EndRange = append(f.Body.Blocks, more.Blocks...), more.SrcRange.End, more.EndRange
	for name, attribute := range more.Attributes {
		f.Broken = f.Broken || f.Body.Attributes[name] != nil
		f.Body.Attributes[name] = attribute
	}
}

// BlockAt returns the top-level block that holds the offset, or nil.
func (f *File) BlockAt(offset int) *hclsyntax.Block {
	blocks := f.Body.Blocks
	at := sort.Search(len(blocks), func(i int) bool { return blocks[i].Range().End.Byte > offset })
	if at < len(blocks) && blocks[at].Range().Start.Byte <= offset {
		return blocks[at]
	}
	return nil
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
