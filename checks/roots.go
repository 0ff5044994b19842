package checks

import (
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// inferRoot finds the folder that a plan was made in, and returns "" unless one stands out.
func inferRoot(repo *source.Repo, p *plan.Plan) string {
	var candidates []string
	if p.Config != nil && p.Config.RootModule != nil {
		candidates = configuredAlike(repo, p)
	} else {
		candidates = holdingTheErrors(repo, p)
	}
	if candidates = best(candidates, func(dir string) int { return nameScore(dir, p.Origin) }); len(candidates) != 1 {
		return ""
	}
	// A module that Terragrunt plans is not the root: one of its units is.
	units := slices.DeleteFunc(slices.Clone(repo.Units()), func(unit string) bool { return repo.ModuleOf(unit) != candidates[0] })
	switch units = best(units, func(dir string) int { return nameScore(dir, p.Origin) }); len(units) {
	case 0:
		return candidates[0]
	case 1:
		return units[0]
	default:
		return ""
	}
}

// configuredAlike returns the folders that are most like the plan's configuration.
func configuredAlike(repo *source.Repo, p *plan.Plan) []string {
	planned := p.Config.RootModule
	// The plan comes from a test merge, so the true root may differ a little, and a sibling may be the closer one.
	candidates := slices.DeleteFunc(slices.Clone(repo.Dirs()), func(dir string) bool {
		shared, different := compareBlocks(repo.Module(dir), planned)
		return shared < different
	})
	if named := slices.DeleteFunc(slices.Clone(candidates), func(dir string) bool { return !namesWhole(dir, p.Origin) }); len(named) > 0 {
		candidates = named
	}
	if len(candidates) < 2 {
		return candidates
	}
	candidates = best(candidates, func(dir string) int {
		_, different := compareBlocks(repo.Module(dir), planned)
		return -different
	})
	return best(candidates, func(dir string) int { return -differentValues(repo.Root(dir, p), planned) })
}

func best(candidates []string, score func(string) int) []string {
	var leaders []string
	var top int
	for _, candidate := range candidates {
		switch points := score(candidate); {
		case leaders == nil || points > top:
			leaders, top = []string{candidate}, points
		case points == top:
			leaders = append(leaders, candidate)
		}
	}
	return leaders
}

// compareBlocks counts the resources, calls and variables that both sides have, and those that only one has.
func compareBlocks(module *source.Module, planned *tfjson.ConfigModule) (shared, different int) {
	if module == nil {
		return 0, 0
	}
	for _, resource := range planned.Resources {
		if module.Resources[resource.Address] != nil {
			shared++
		}
	}
	for name, call := range planned.ModuleCalls {
		if block := module.Calls[name]; block != nil && call != nil && path.Clean(block.Source()) == path.Clean(call.Source) {
			shared++
		}
	}
	for name := range planned.Variables {
		if module.Variables[name] != nil {
			shared++
		}
	}
	ours := len(module.Resources) + len(module.Calls) + len(module.Variables)
	theirs := len(planned.Resources) + len(planned.ModuleCalls) + len(planned.Variables)
	return shared, max(ours, theirs) - shared
}

// differentValues counts the literals and inputs in which a folder contradicts the plan.
func differentValues(root *source.Root, planned *tfjson.ConfigModule) int {
	count := 0
	compare := func(expr hclsyntax.Expression, value any) {
		if value != nil && value != tfjson.UnknownConstantValue && contradicts(source.Literal(expr), value) {
			count++
		}
	}
	compareArguments := func(block *source.Block, arguments map[string]*tfjson.Expression) {
		for name, argument := range arguments {
			if block != nil && argument != nil && argument.ExpressionData != nil {
				compare(block.Argument(name), argument.ConstantValue)
			}
		}
	}
	module := root.Top.Module
	for _, resource := range planned.Resources {
		compareArguments(module.Resources[resource.Address], resource.Expressions)
	}
	for name, call := range planned.ModuleCalls {
		if call != nil {
			compareArguments(module.Calls[name], call.Expressions)
		}
	}
	for name, variable := range planned.Variables {
		block := module.Variables[name]
		if block == nil || variable == nil {
			continue
		}
		compare(block.Argument("default"), variable.Default)
		if given := root.Top.Given(name); given != nil && given != block.Arguments["default"] {
			compare(given.Expr, root.Plan.Variables[name].Raw())
		}
	}
	return count
}

func contradicts(literal cty.Value, planned any) bool {
	if !literal.IsKnown() {
		return false
	}
	return !reflect.DeepEqual(asDecodedJSON(ctyjson.SimpleJSONValue{Value: literal}), asDecodedJSON(planned))
}

func asDecodedJSON(value any) any {
	var decoded any
	if data, err := json.Marshal(value); err != nil || json.Unmarshal(data, &decoded) != nil {
		return nil
	}
	return decoded
}

// holdingTheErrors returns the folders that no module calls and from which all of a log's file names lead to a file.
func holdingTheErrors(repo *source.Repo, p *plan.Plan) []string {
	return slices.DeleteFunc(slices.Clone(repo.Dirs()), func(dir string) bool {
		return len(repo.Callers(dir)) > 0 && !namesWhole(dir, p.Origin) || slices.ContainsFunc(p.Diagnostics, func(d plan.Diagnostic) bool {
			if d.File == "" || source.IsDownloaded(d.File) {
				return false
			}
			_, err := repo.Read(path.Join(dir, d.File))
			return err != nil
		})
	})
}

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// nameScore counts how many of the folder's last words stand together in the origin: 2 for envs/prod in tfplan-envs-prod.
func nameScore(dir, origin string) int {
	wanted, text := words(dir), " "+strings.Join(words(origin), " ")+" "
	for ; len(wanted) > 0; wanted = wanted[1:] {
		if strings.Contains(text, " "+strings.Join(wanted, " ")+" ") {
			break
		}
	}
	return len(wanted)
}

// namesWhole reports whether the origin spells out a path of several words, which is too much to be chance.
func namesWhole(dir, origin string) bool {
	length := len(words(dir))
	return length > 1 && nameScore(dir, origin) == length
}
