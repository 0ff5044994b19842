package source

import (
	"io/fs"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// topMark stands for the repository's own folder in the absolute paths that Terragrunt's functions give.
const topMark = "/\x00"

func absolute(name string) cty.Value { return cty.StringVal(path.Join(topMark, name)) }

// holdsAbsolutePath reports whether a value depends on where the repository is checked out.
func holdsAbsolutePath(value cty.Value) bool {
	for _, part := range cty.DeepValues(value) {
		if strings.Contains(textOf(part), topMark[1:]) {
			return true
		}
	}
	return false
}

// inRepository turns a path, which may be absolute, into one from the top of the repository.
func inRepository(from, name string) (string, bool) {
	if rest, found := strings.CutPrefix(name, topMark); found {
		from, name = ".", "./"+rest
	}
	joined := path.Join(from, name)
	return joined, name != "" && !path.IsAbs(name) && fs.ValidPath(joined)
}

func (c *terragruntConfig) locate(name string) (string, bool) { return inRepository(c.dir, name) }

// allFunctions leaves out those that depend on the machine, such as get_env and run_cmd, which are then unknown.
func (c *terragruntConfig) allFunctions() *hcl.EvalContext {
	constant := func(value cty.Value) function.Function {
		return variadic(0, func([]cty.Value) (cty.Value, error) { return value, nil })
	}
	ofInclude := func(describe func(includedDir string) cty.Value) function.Function {
		return variadic(0, func(args []cty.Value) (cty.Value, error) { return describe(c.includedDir(args)), nil })
	}
	context := pureContext.NewChild()
	context.Functions = map[string]function.Function{
		"get_repo_root":               constant(absolute(".")),
		"get_terragrunt_dir":          constant(absolute(c.dir)),
		"get_original_terragrunt_dir": constant(absolute(c.reader.unit.Dir)),
		"get_path_from_repo_root":     constant(cty.StringVal(c.dir)),
		"get_path_to_repo_root":       constant(cty.StringVal(relative(c.dir, "."))),
		"get_parent_terragrunt_dir":   ofInclude(absolute),
		"path_relative_to_include":    ofInclude(func(dir string) cty.Value { return cty.StringVal(relative(dir, c.dir)) }),
		"path_relative_from_include":  ofInclude(func(dir string) cty.Value { return cty.StringVal(relative(c.dir, dir)) }),
		"find_in_parent_folders":      variadic(0, c.findInParentFolders),
		"read_terragrunt_config":      variadic(1, c.readConfig),
		"file":                        define(c.readFile, cty.String),
		"abspath":                     define(c.absolutePath, cty.String),
	}
	return context
}

// includedDir returns the folder of the included file that a function means, or the file's own if there is none.
func (c *terragruntConfig) includedDir(args []cty.Value) string {
	if c.includer == nil {
		for _, included := range c.includes {
			if len(args) == 0 || textOf(args[0]) == included.label {
				return path.Dir(included.config.file.Path)
			}
		}
	}
	return path.Dir(c.file.Path)
}

// findInParentFolders is unknown for a name that is not in the repository, unless the call has a fallback.
func (c *terragruntConfig) findInParentFolders(args []cty.Value) (cty.Value, error) {
	name := unitFiles[0]
	if len(args) > 0 {
		name = textOf(args[0])
	}
	if name == "" {
		return cty.DynamicVal, nil
	}
	for dir := c.dir; dir != "."; {
		dir = path.Dir(dir)
		if _, err := fs.Stat(c.reader.repo.fsys, path.Join(dir, name)); err == nil {
			return absolute(path.Join(dir, name)), nil
		}
	}
	if len(args) > 1 {
		return args[1], nil
	}
	return cty.DynamicVal, nil
}

func (c *terragruntConfig) readConfig(args []cty.Value) (cty.Value, error) {
	name, inside := c.locate(textOf(args[0]))
	switch file := c.reader.repo.File(name); {
	case inside && file != nil:
		return c.reader.read(file), nil
	case inside && len(args) > 1:
		return args[1], nil
	default:
		return cty.DynamicVal, nil
	}
}

func (c *terragruntConfig) readFile(args []cty.Value) (cty.Value, error) {
	name, inside := c.locate(args[0].AsString())
	if data, ok := c.reader.repo.readData(name); inside && ok {
		c.reader.note(name)
		return cty.StringVal(string(data)), nil
	}
	return cty.UnknownVal(cty.String), nil
}

func (c *terragruntConfig) absolutePath(args []cty.Value) (cty.Value, error) {
	if name, inside := c.locate(args[0].AsString()); inside {
		return absolute(name), nil
	}
	return cty.UnknownVal(cty.String), nil
}
