package source

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Backend is where a root's source says that its state is kept.
type Backend struct {
	// Type is local where nothing is written, and cloud for a cloud block.
	Type string
	// Settings are texts by dotted path, for comparing and never for showing. A part that cannot be evaluated stands as it is written.
	// The path of a local state is from the top of the repository.
	Settings map[string]string
	// Range is the first line of the backend block, or of the Terragrunt unit. It is zero if there is neither.
	Range hcl.Range
}

// Backend reads the backend of the root or Terragrunt unit in a folder. It returns nil if there is none, or it cannot be read.
func (r *Repo) Backend(home string, openTofu bool) *Backend {
	backend := &Backend{Type: "local", Settings: map[string]string{}}
	var module *Module
	unit := r.Unit(home)
	if unit != nil {
		module = r.unitModule(unit, openTofu)
	} else if module = r.module(home, openTofu); module == nil || module.Broken {
		return nil
	}
	if module != nil {
		backend.readModule(module)
	}
	if unit != nil && !backend.readUnit(r, unit) {
		return nil
	}
	if name := backend.Settings["path"]; backend.Type == "local" {
		if name == "" {
			name = "terraform.tfstate"
		}
		if backend.Settings["path"] = name; !path.IsAbs(name) || strings.HasPrefix(name, topMark) {
			backend.Settings["path"], _ = inRepository(home, name)
		}
	}
	return backend
}

func (b *Backend) readModule(module *Module) {
	// OpenTofu allows locals and variables here.
	values := &constants{locals: module.Locals, functions: pureContext, lookUp: func(name string) cty.Value {
		if name != "var" {
			return cty.DynamicVal
		}
		defaults := map[string]cty.Value{}
		for name, variable := range module.Variables {
			defaults[name] = Literal(variable.Argument("default"))
		}
		return cty.ObjectVal(defaults)
	}}
	for _, file := range module.Files {
		for _, settings := range file.Body.Blocks {
			if written := settings.Body.Attributes["backend"]; settings.Type == "terraform" && written != nil { // As JSON has it.
				for kind, item := range writtenItems(written.Expr) {
					b.Type, b.Range, b.Settings = kind, written.NameRange, map[string]string{}
					b.read(values, file, "", item.ValueExpr)
				}
			}
			for i := 0; settings.Type == "terraform" && i < len(settings.Body.Blocks); i++ {
				if block := settings.Body.Blocks[i]; block.Type == "backend" && len(block.Labels) == 1 || block.Type == "cloud" {
					b.Type, b.Range, b.Settings = append(slices.Clip(block.Labels), "cloud")[0], block.DefRange(), map[string]string{}
					b.readBody(values, file, block.Body, "")
				}
			}
		}
	}
}

func (b *Backend) readBody(values *constants, file *File, body *hclsyntax.Body, prefix string) {
	for name, argument := range body.Attributes {
		b.read(values, file, prefix+name, argument.Expr)
	}
	for _, nested := range body.Blocks {
		b.readBody(values, file, nested.Body, prefix+nested.Type+".")
	}
}

func (b *Backend) read(values *constants, file *File, name string, expr hclsyntax.Expression) {
	if items := writtenItems(expr); len(items) > 0 {
		for key, item := range items {
			b.read(values, file, strings.TrimPrefix(name+"."+key, "."), item.ValueExpr)
		}
		return
	}
	if whole := values.eval(expr); name == "" && whole.IsKnown() && !whole.IsNull() && (whole.Type().IsObjectType() || whole.Type().IsMapType()) {
		for key, value := range whole.AsValueMap() {
			b.Settings[key] = settingOf(value, "")
		}
		return
	}
	parts := []hclsyntax.Expression{expr}
	if template, ok := expr.(*hclsyntax.TemplateExpr); ok {
		parts = template.Parts
	}
	b.Settings[name] = ""
	for _, part := range parts {
		b.Settings[name] += settingOf(values.eval(part), file.Text(part.Range()))
	}
}

func settingOf(value cty.Value, written string) string {
	if text, err := convert.Convert(value, cty.String); err == nil && text.IsKnown() {
		return textOf(text)
	}
	return "${" + strings.Join(strings.Fields(written), "") + "}"
}

// readUnit lays remote_state over the module's backend, and reports whether the unit could be read.
func (b *Backend) readUnit(r *Repo, unit *Unit) bool {
	file := r.File(unit.Reads[0])
	own := (&unitReader{repo: r, unit: &Unit{Dir: unit.Dir}, configs: map[string]*terragruntConfig{}}).open(file, unit.Dir, nil)
	b.Range = hcl.Range{Filename: file.Path, Start: hcl.InitialPos, End: hcl.InitialPos}
	written := maps.Clone(b.Settings)
	for _, config := range append(own.merged(), own) {
		arguments := config.remoteState()
		if len(arguments) > 0 && !own.deep {
			b.Settings = maps.Clone(written)
		}
		if kind := arguments["backend"]; kind != nil {
			b.Type = textOf(config.eval(kind))
		}
		if settings := arguments["config"]; settings != nil {
			b.read(&config.constants, config.file, "", settings)
		}
	}
	return !file.Broken && !own.incomplete
}

// remoteState returns the arguments of remote_state, which may be written as a block or as an object.
func (c *terragruntConfig) remoteState() map[string]hclsyntax.Expression {
	arguments := map[string]hclsyntax.Expression{}
	for _, block := range c.blocks("remote_state") {
		for name, argument := range block.Body.Attributes {
			arguments[name] = argument.Expr
		}
	}
	if object := c.file.Body.Attributes["remote_state"]; object != nil {
		for name, item := range writtenItems(object.Expr) {
			arguments[name] = item.ValueExpr
		}
	}
	return arguments
}
