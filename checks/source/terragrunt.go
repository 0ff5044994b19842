package source

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// IsUnitFile reports whether the file has the name that makes its folder a Terragrunt unit.
func IsUnitFile(name string) bool {
	return slices.Contains(unitFiles, path.Base(name))
}

var unitFiles = []string{"terragrunt.hcl", "terragrunt.hcl.json"}

// Unit is a folder that Terragrunt plans: a copy of its source, with the folder's own files laid over it.
type Unit struct {
	Dir string
	// Reads are the files that the unit's configuration was read from, its own first.
	Reads []string

	// SourceAt is where its source is set.
	SourceAt hcl.Range

	source moduleSource
	// inputs is empty if extra arguments may set the same variables.
	inputs         hclsyntax.Attributes
	generated      []generatedFile
	generatedNames []string
}

// Unit returns the Terragrunt unit in a folder, or nil.
func (r *Repo) Unit(dir string) *Unit {
	if r == nil || !fs.ValidPath(dir) {
		return nil
	}
	if r.original != nil && !r.editsTerragrunt {
		return r.original.Unit(dir)
	}
	return r.units.get(dir, func() *Unit {
		for _, name := range unitFiles {
			if file := r.File(path.Join(dir, name)); file != nil {
				return r.readUnit(dir, file)
			}
		}
		return nil
	})
}

// ModuleOf returns the folder whose configuration a root plans: the local source of a Terragrunt unit, or the root itself.
func (r *Repo) ModuleOf(root string) string {
	if unit := r.Unit(root); unit != nil && unit.source.kind == localSource && r.Module(unit.source.dir) != nil {
		return unit.source.dir
	}
	return root
}

func (r *Repo) readUnit(dir string, file *File) *Unit {
	unit := &Unit{Dir: dir, source: moduleSource{kind: localSource, dir: dir}, inputs: hclsyntax.Attributes{}}
	reader := &unitReader{repo: r, unit: unit, configs: map[string]*terragruntConfig{}}
	own := reader.open(file, dir, nil)
	merged := append(own.merged(), own)
	for _, config := range merged {
		config.readSource(unit)
		config.readInputs(unit)
		config.readGenerated(unit)
	}
	if slices.ContainsFunc(merged, (*terragruntConfig).setsVariables) {
		unit.inputs = nil
	}
	// What could not be read may be what sets the source.
	if (own.incomplete || file.Broken) && own.sourceArgument() == nil {
		unit.source = moduleSource{kind: unknownSource}
	}
	return unit
}

func (c *terragruntConfig) sourceArgument() *hclsyntax.Attribute {
	for _, block := range c.blocks("terraform") {
		if argument := block.Body.Attributes["source"]; argument != nil {
			return argument
		}
	}
	return nil
}

func (c *terragruntConfig) readSource(unit *Unit) {
	if argument := c.sourceArgument(); argument != nil {
		unit.source, unit.SourceAt = sourceOf(argument.Expr, c.eval(argument.Expr), unit.Dir), argument.SrcRange
	}
}

// readInputs notes each input where it is written. One that is computed stands as its value.
func (c *terragruntConfig) readInputs(unit *Unit) {
	inputs := c.file.Body.Attributes["inputs"]
	if inputs == nil {
		return
	}
	all := c.eval(inputs.Expr)
	if !all.IsKnown() || all.IsNull() || !all.Type().IsObjectType() && !all.Type().IsMapType() {
		clear(unit.inputs) // Any of them may be replaced.
		return
	}
	written := writtenItems(inputs.Expr)
	for name, value := range all.AsValueMap() {
		input := &hclsyntax.Attribute{Name: name, SrcRange: inputs.SrcRange, NameRange: inputs.NameRange, Expr: inputs.Expr}
		if item, found := written[name]; found {
			input.Expr, input.NameRange = item.ValueExpr, item.KeyExpr.Range()
			input.SrcRange = hcl.RangeBetween(input.NameRange, item.ValueExpr.Range())
		}
		if holdsAbsolutePath(value) || c.deep && unit.inputs[name] != nil && value.CanIterateElements() {
			value = cty.DynamicVal
		}
		if !value.IsWhollyKnown() || !Literal(input.Expr).RawEquals(value) {
			input.Expr = &hclsyntax.LiteralValueExpr{Val: value, SrcRange: input.Expr.Range()}
		}
		unit.inputs[name] = input
	}
}

// writtenItems returns the items of an object, or of the objects that a call such as merge is given.
func writtenItems(expr hclsyntax.Expression) map[string]hclsyntax.ObjectConsItem {
	items := map[string]hclsyntax.ObjectConsItem{}
	switch expr := expr.(type) {
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			items[textOf(Literal(item.KeyExpr))] = item
		}
	case *hclsyntax.FunctionCallExpr:
		for _, argument := range expr.Args {
			maps.Copy(items, writtenItems(argument))
		}
	}
	return items
}

// setsVariables reports whether Terragrunt passes var files or -var, which win over inputs.
func (c *terragruntConfig) setsVariables() bool {
	for _, terraform := range c.blocks("terraform") {
		for _, extra := range terraform.Body.Blocks {
			if extra.Type == "extra_arguments" && setsVariable.MatchString(c.file.Text(extra.Range())) {
				return true
			}
		}
	}
	return false
}

var setsVariable = regexp.MustCompile(`_var_files|-var\b`)

// unitModule returns the configuration that a unit plans. Of a source that is not here, it has the unit's own files.
func (r *Repo) unitModule(unit *Unit, openTofu bool) *Module {
	dir := r.ModuleOf(unit.Dir)
	if r.original != nil && !r.editsTerragrunt && !r.edited[dir] && !r.edited[unit.Dir] {
		return r.original.unitModule(unit, openTofu)
	}
	return r.unitModules.get(moduleKey{unit.Dir, openTofu}, func() *Module {
		shared, own := r.module(dir, openTofu), r.module(unit.Dir, openTofu)
		seen := unit.source.kind == localSource && unit.source.dir == dir
		switch {
		case shared == nil:
			return nil
		case seen && (own == nil || own == shared) && len(unit.generated) == 0:
			return shared
		}
		module := unit.laidOver(shared, own)
		module.Broken = module.Broken || !seen
		return module
	})
}

// laidOver returns the source with the unit's own files, which may be none, and its generated ones.
func (u *Unit) laidOver(source, own *Module) *Module {
	files, broken := map[string]*File{}, false
	for _, module := range []*Module{source, own} {
		if module != nil {
			broken = broken || module.Broken
			for _, file := range module.Files {
				files[path.Base(file.Path)] = file
			}
		}
	}
	for _, generated := range u.generated {
		if name := path.Base(generated.file.Path); files[name] == nil || generated.overwrites {
			files[name] = generated.file
		}
	}
	var ordered []*File
	for _, name := range slices.Sorted(maps.Keys(files)) {
		ordered = append(ordered, files[name])
	}
	module := newModule(source.Dir, ordered)
	module.Broken, module.ReadOnly = module.Broken || broken, source.ReadOnly
	return module
}

// Remote returns the unit's source, and the names of the files that it generates, if that source is not in the repository.
func (u *Unit) Remote() (source string, generated []string, remote bool) {
	if u == nil || u.source.kind != remoteSource {
		return "", nil, false
	}
	return u.source.text, u.generatedNames, true
}

// fetchedModule returns what a unit with a remote source plans, or nil unless the plan carries that source.
func (r *Root) fetchedModule(repo *Repo) *Module {
	d := r.shared.downloads
	installed, listed := d.manifest[""]
	if r.Unit.source.kind != remoteSource || !listed || r.origin != nil && (r.origin.Unit == nil || r.origin.Unit.source != r.Unit.source) {
		return nil
	}
	fetched := d.repo.module(path.Join(d.dir, installed.Dir), r.Plan.OpenTofu)
	if fetched == nil {
		return nil
	}
	module := r.Unit.laidOver(fetched, repo.module(r.Home, r.Plan.OpenTofu))
	if r.origin == nil && r.Plan.Config != nil && !module.isPlanned(r.Plan.Config.RootModule) {
		return nil
	}
	return module
}
