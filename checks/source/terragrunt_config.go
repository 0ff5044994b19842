package source

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// mostUnitFiles bounds the files that one unit may include or read.
const mostUnitFiles = 64

// unitReader reads the Terragrunt files of one unit. It runs no command and reads no environment.
type unitReader struct {
	repo    *Repo
	unit    *Unit
	configs map[string]*terragruntConfig
}

// terragruntConfig is one Terragrunt file, as one unit sees it.
type terragruntConfig struct {
	constants
	reader *unitReader
	file   *File
	// dir is where the file's functions start: the unit's folder, also in a file that the unit includes.
	dir      string
	includer *terragruntConfig
	includes []include
	// incomplete is set if an include could not be read, and deep if one is merged deeply.
	incomplete, deep bool
}

type include struct {
	label  string
	config *terragruntConfig
	merges bool
}

func (u *unitReader) open(file *File, dir string, includer *terragruntConfig) *terragruntConfig {
	c := &terragruntConfig{reader: u, file: file, dir: dir, includer: includer}
	u.note(file.Path)
	locals := hclsyntax.Attributes{}
	for _, block := range c.blocks("locals") {
		maps.Copy(locals, block.Body.Attributes)
	}
	c.constants = constants{locals: locals, functions: c.allFunctions(), lookUp: c.lookUpInclude}
	if includer == nil {
		c.readIncludes()
	}
	return c
}

func (u *unitReader) note(name string) {
	if !slices.Contains(u.unit.Reads, name) {
		u.unit.Reads = append(u.unit.Reads, name)
	}
}

func (c *terragruntConfig) blocks(kind string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(c.file.Body.Blocks), func(block *hclsyntax.Block) bool {
		return block.Type != kind || block.Body == nil
	})
}

func (c *terragruntConfig) argument(block *hclsyntax.Block, name string) cty.Value {
	if argument := block.Body.Attributes[name]; argument != nil {
		return c.eval(argument.Expr)
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

func (c *terragruntConfig) readIncludes() {
	for _, block := range c.blocks("include") {
		name, inside := c.locate(textOf(c.argument(block, "path")))
		file := c.reader.repo.File(name)
		if !inside || file == nil || file.Broken || len(c.includes) == mostUnitFiles {
			c.incomplete = true
			continue
		}
		strategy := textOf(c.argument(block, "merge_strategy"))
		c.deep = c.deep || strategy == "deep"
		c.includes = append(c.includes, include{
			label: strings.Join(block.Labels, ""), config: c.reader.open(file, c.dir, c), merges: strategy != "no_merge",
		})
	}
}

// merged returns the included files whose settings the file inherits. A later one wins.
func (c *terragruntConfig) merged() []*terragruntConfig {
	var configs []*terragruntConfig
	for _, included := range c.includes {
		if included.merges {
			configs = append(configs, included.config)
		}
	}
	return configs
}

func (c *terragruntConfig) lookUpInclude(name string) cty.Value {
	if name != "include" || c.incomplete {
		return cty.DynamicVal
	}
	exposed := map[string]cty.Value{}
	for _, included := range c.includes {
		if included.label == "" {
			return included.config.value()
		}
		exposed[included.label] = included.config.value()
	}
	return cty.ObjectVal(exposed)
}

// value is the file as read_terragrunt_config and an exposed include show it.
func (c *terragruntConfig) value() cty.Value {
	return c.once("", func() cty.Value {
		locals := map[string]cty.Value{}
		for name := range c.locals {
			locals[name] = c.local(name)
		}
		parts := map[string]cty.Value{}
		for _, block := range c.file.Body.Blocks {
			parts[block.Type] = cty.DynamicVal
		}
		for name, attribute := range c.file.Body.Attributes {
			parts[name] = c.eval(attribute.Expr)
		}
		if len(c.includes) > 0 || c.incomplete {
			parts["inputs"] = cty.DynamicVal
		}
		if argument := c.sourceArgument(); argument != nil {
			parts["terraform"] = cty.ObjectVal(map[string]cty.Value{"source": c.eval(argument.Expr)})
		}
		parts["locals"] = cty.ObjectVal(locals)
		return cty.ObjectVal(parts)
	})
}

// read evaluates a file for read_terragrunt_config. One that is being read already is unknown.
func (u *unitReader) read(file *File) cty.Value {
	config, seen := u.configs[file.Path]
	if !seen && len(u.configs) < mostUnitFiles && !file.Broken {
		u.configs[file.Path] = nil
		config = u.open(file, path.Dir(file.Path), nil)
		u.configs[file.Path] = config
	}
	if config == nil {
		return cty.DynamicVal
	}
	return config.value()
}
