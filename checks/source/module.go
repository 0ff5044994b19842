package source

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Module is the configuration in one folder.
type Module struct {
	Dir   string
	Files []*File
	// Resources holds resources and data sources by addrs.Address.LocalName.
	Resources map[string]*Block
	// Stateless holds ephemeral resources and actions, by the name that a reference gives them.
	Stateless map[string]*Block
	Calls     map[string]*Block
	Variables map[string]*Block
	Outputs   map[string]*Block
	Locals    map[string]*hclsyntax.Attribute
	// Broken is set when a file has a syntax error or cannot be had, so that a block which seems absent may not be.
	Broken bool
	// ReadOnly is set for a downloaded module, which is read like any other and never edited.
	ReadOnly bool
	// Duplicates are the names that are declared twice, which Terraform refuses.
	Duplicates []string

	blocks   []*Block
	byKind   map[string][]*Block
	bySyntax map[*hclsyntax.Block]*Block
}

type moduleKey struct {
	dir      string
	openTofu bool
}

// Module returns the module in a folder as OpenTofu reads it, or nil if the folder has no configuration.
func (r *Repo) Module(dir string) *Module { return r.module(dir, true) }

func (r *Repo) module(dir string, openTofu bool) *Module {
	if r == nil || !fs.ValidPath(dir) {
		return nil
	}
	if r.original != nil && !r.edited[dir] {
		return r.original.module(dir, openTofu)
	}
	return r.modules.get(moduleKey{dir, openTofu}, func() *Module {
		names := slices.DeleteFunc(r.list(dir), func(name string) bool { return !IsConfig(name) })
		if openTofu {
			return r.load(dir, withoutShadowed(names))
		}
		plain := slices.DeleteFunc(slices.Clone(names), isTofuFile)
		if len(plain) == len(names) || len(plain) == 0 {
			return r.module(dir, true)
		}
		return r.load(dir, plain)
	})
}

func isTofuFile(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tofu")
}

// withoutShadowed drops x.tf where there is an x.tofu, as OpenTofu does.
func withoutShadowed(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		stem, extension, _ := strings.Cut(path.Base(name), ".tf")
		return !isTofuFile(name) && slices.Contains(names, path.Join(path.Dir(name), stem+".tofu"+extension))
	})
}

func isOverride(name string) bool {
	stem := strings.TrimSuffix(path.Base(name), ".json")
	stem = strings.TrimSuffix(stem, path.Ext(stem))
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

func (r *Repo) load(dir string, names []string) *Module {
	if len(names) == 0 {
		return nil
	}
	var files []*File
	for _, name := range names {
		if file := r.File(name); file != nil {
			files = append(files, file)
		}
	}
	m := newModule(dir, files)
	m.Broken, m.ReadOnly = m.Broken || len(files) < len(names), r.readOnly || IsDownloaded(dir)
	return m
}

func newModule(dir string, files []*File) *Module {
	m := &Module{
		Dir: dir, Resources: map[string]*Block{}, Stateless: map[string]*Block{}, Calls: map[string]*Block{},
		Variables: map[string]*Block{}, Outputs: map[string]*Block{}, Locals: map[string]*hclsyntax.Attribute{},
		byKind: map[string][]*Block{}, bySyntax: map[*hclsyntax.Block]*Block{},
	}
	for _, overrides := range []bool{false, true} {
		for _, file := range files {
			if isOverride(file.Path) == overrides {
				m.add(file, overrides)
			}
		}
	}
	return m
}

func (m *Module) add(file *File, overrides bool) {
	m.Files = append(m.Files, file)
	m.Broken = m.Broken || file.Broken
	for _, syntax := range file.Body.Blocks {
		if labels, known := labelCounts[syntax.Type]; known && labels != len(syntax.Labels) || syntax.Body == nil {
			continue
		}
		block := &Block{Module: m, File: file, Syntax: syntax, Range: syntax.Range(), Arguments: syntax.Body.Attributes}
		index := m.index(syntax.Type)
		switch original := index[block.Name()]; {
		case original != nil && overrides:
			original.Overridden, original.overrides = true, append(original.overrides, syntax)
			original.Arguments = maps.Clone(original.Arguments)
			maps.Copy(original.Arguments, block.Arguments)
			continue
		case original != nil:
			m.Duplicates = append(m.Duplicates, block.RefName())
		}
		if index != nil {
			index[block.Name()] = block
		}
		if syntax.Type == "locals" {
			m.addLocals(syntax.Body.Attributes, overrides)
		}
		m.blocks, m.bySyntax[syntax] = append(m.blocks, block), block
		m.byKind[syntax.Type] = append(m.byKind[syntax.Type], block)
	}
}

func (m *Module) addLocals(locals hclsyntax.Attributes, overrides bool) {
	for name, local := range locals {
		if m.Locals[name] != nil && !overrides {
			m.Duplicates = append(m.Duplicates, "local."+name)
		}
		m.Locals[name] = local
	}
}

func (m *Module) index(kind string) map[string]*Block {
	switch kind {
	case "resource", "data":
		return m.Resources
	case "ephemeral", "action":
		return m.Stateless
	case "module":
		return m.Calls
	case "variable":
		return m.Variables
	case "output":
		return m.Outputs
	default:
		return nil
	}
}

// Blocks returns the top-level blocks of the given kinds, or of all kinds, in source order.
func (m *Module) Blocks(kinds ...string) []*Block {
	if m == nil {
		return nil
	}
	if len(kinds) == 1 {
		return slices.Clone(m.byKind[kinds[0]])
	}
	return slices.DeleteFunc(slices.Clone(m.blocks), func(b *Block) bool {
		return len(kinds) > 0 && !slices.Contains(kinds, b.Syntax.Type)
	})
}

// BlockAt returns the block that holds an offset of one of the module's files, or nil. The module and the file may be nil.
func (m *Module) BlockAt(file *File, offset int) *Block {
	if m == nil || file == nil {
		return nil
	}
	return m.bySyntax[file.BlockAt(offset)]
}
