package checks

import (
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

// rootFinder infers the folder that a plan was made in. It is safe for concurrent use.
type rootFinder struct {
	repo *source.Repo
	// byWords holds the folders whose path has several words, by those words.
	byWords func() map[string][]string
}

func newRootFinder(repo *source.Repo) rootFinder {
	return rootFinder{repo, sync.OnceValue(func() map[string][]string {
		index := map[string][]string{}
		for _, dir := range repo.Dirs() {
			if path := words(dir); len(path) > 1 {
				index[strings.Join(path, " ")] = append(index[strings.Join(path, " ")], dir)
			}
		}
		return index
	})}
}

// namedBy returns the folders whose whole path an origin spells out, which is too much to be chance.
func (f rootFinder) namedBy(origin string) []string {
	var dirs []string
	all := words(origin)
	for from := range all {
		for to := from + 2; to <= min(len(all), from+mostPathWords); to++ {
			dirs = append(dirs, f.byWords()[strings.Join(all[from:to], " ")]...)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

const mostPathWords = 32

// infer returns "" unless one folder stands out.
func (f rootFinder) infer(p *plan.Plan) string {
	repo := f.repo
	var candidates []string
	if p.Config != nil && p.Config.RootModule != nil {
		candidates = f.configuredAlike(p)
	} else {
		candidates = f.holdingTheErrors(p)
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
func (f rootFinder) configuredAlike(p *plan.Plan) []string {
	repo, planned := f.repo, p.Config.RootModule
	// The plan comes from a test merge, so the true root may differ a little, and a sibling may be the closer one.
	isUnlike := func(dir string) bool {
		shared, different := compareBlocks(repo.Module(dir), planned)
		return shared < different
	}
	candidates := slices.DeleteFunc(f.namedBy(p.Origin), isUnlike)
	if len(candidates) == 0 {
		candidates = slices.DeleteFunc(slices.Clone(repo.Dirs()), isUnlike)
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
		if block := module.Calls[name]; block != nil && call != nil && (block.Source() == "" || path.Clean(block.Source()) == path.Clean(call.Source)) {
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
func (f rootFinder) holdingTheErrors(p *plan.Plan) []string {
	repo, named := f.repo, f.namedBy(p.Origin)
	return slices.DeleteFunc(slices.Clone(repo.Dirs()), func(dir string) bool {
		return len(repo.Callers(dir)) > 0 && !slices.Contains(named, dir) || slices.ContainsFunc(p.Diagnostics, func(d plan.Diagnostic) bool {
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
