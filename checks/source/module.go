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
	// Resources holds resources and data sources by plan.Address.LocalName.
	Resources map[string]*Block
	Calls     map[string]*Block
	Variables map[string]*Block
	Outputs   map[string]*Block
	Locals    map[string]*hclsyntax.Attribute
	// Broken is set when a file has a syntax error, so that a block which seems absent may not be.
	Broken bool

	blocks []*Block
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
	m := &Module{
		Dir: dir, Resources: map[string]*Block{}, Calls: map[string]*Block{}, Variables: map[string]*Block{},
		Outputs: map[string]*Block{}, Locals: map[string]*hclsyntax.Attribute{},
	}
	for _, overrides := range []bool{false, true} {
		for _, name := range names {
			if isOverride(name) == overrides {
				m.add(r.File(name), overrides)
			}
		}
	}
	return m
}

func (m *Module) add(file *File, overrides bool) {
	if file == nil || file.Body == nil {
		m.Broken = true
		return
	}
	m.Files = append(m.Files, file)
	m.Broken = m.Broken || file.Broken
	for _, syntax := range file.Body.Blocks {
		if labels, known := labelCounts[syntax.Type]; known && labels != len(syntax.Labels) || syntax.Body == nil {
			continue
		}
		block := &Block{Module: m, File: file, Syntax: syntax, Range: syntax.Range(), Arguments: syntax.Body.Attributes}
		index := map[string]map[string]*Block{
			"resource": m.Resources, "data": m.Resources, "module": m.Calls, "variable": m.Variables, "output": m.Outputs,
		}[syntax.Type]
		if original := index[block.Name()]; original != nil && overrides {
			original.Overridden = true
			original.Arguments = maps.Clone(original.Arguments)
			maps.Copy(original.Arguments, block.Arguments)
			continue
		}
		if index != nil {
			index[block.Name()] = block
		}
		if syntax.Type == "locals" {
			maps.Copy(m.Locals, syntax.Body.Attributes)
		}
		m.blocks = append(m.blocks, block)
	}
}

// Blocks returns the top-level blocks of the given kinds, or of all kinds, in source order.
func (m *Module) Blocks(kinds ...string) []*Block {
	if m == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.blocks), func(b *Block) bool {
		return len(kinds) > 0 && !slices.Contains(kinds, b.Syntax.Type)
	})
}
