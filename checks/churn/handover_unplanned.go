package churn

import (
	"regexp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/match"
	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// saysWhere matches an id that means one object whoever asks: it names its project or account, or the cloud made it up.
var saysWhere = regexp.MustCompile(`^(projects/|folders/|/subscriptions/|https://|arn:[^:]*:[^:]*:[^:]*:\d|[a-z]+-[0-9a-f]{17}$)`)

type leaver struct {
	run  *rule.Run
	side *match.Side
	old  *plan.Change
}

// findUnplannedImports finds destroyed objects that an import block names, in a changed root that has no plan here.
func findUnplannedImports(review *rule.Review, sides []*match.Side, add func(t *transfer, certain bool)) {
	byID := indexByID(review, sides)
	if len(byID) == 0 {
		return
	}
	repo, taken, planned := review.HeadRepo, map[*plan.Change]bool{}, map[string]bool{}
	for _, run := range review.Runs {
		for _, dir := range run.Folders {
			planned[dir] = true
		}
	}
	for _, dir := range repo.Dirs() {
		if planned[dir] || review.BaseRepo != nil && !repo.Changed(review.BaseRepo, dir) {
			continue
		}
		if module := repo.Module(dir); module == nil || len(module.Blocks("import")) == 0 {
			continue
		}
		importer := &match.Side{Plan: &plan.Plan{Root: dir}}
		if importer.Head = repo.Root(dir, importer.Plan); importer.Head == nil {
			continue
		}
		eachImport(importer.Head.Top, func(block *source.Block, next *plan.Change, id string) {
			for _, l := range byID[[2]string{provider.Family(next.Address.Type), id}] {
				where := match.SamePlace
				if !saysWhere.MatchString(id) {
					where = match.Reaches(l.side, l.old, importer, next.Address)
				}
				if where == match.Elsewhere || taken[l.old] {
					continue
				}
				if taken[l.old] = true; where == match.SamePlace {
					l.side.Spare(l.old)
				}
				add(&transfer{Pair: match.Pair{Old: l.old, New: next}, from: l.run, root: dir, block: rule.At(block.Syntax.DefRange())}, where == match.SamePlace)
			}
		})
	}
}

// indexByID holds the objects that are destroyed by their family and each spelling of their id.
func indexByID(review *rule.Review, sides []*match.Side) map[[2]string][]leaver {
	byID := map[[2]string][]leaver{}
	for i, side := range sides {
		for _, old := range side.Leaving() {
			read := func(path string) string {
				text, _ := old.Before.At(path).Scalar()
				return text
			}
			ids := []string{read("id"), read("arn"), read("self_link")}
			how, _ := provider.ImportOf(old.Address.Type)
			id, _ := how.ID(read)
			if ids = append(ids, id); read("project") != "" && read("name") != "" { // Google takes short forms too.
				ids = append(ids, read("name"), read("project")+"/"+read("name"))
			}
			slices.Sort(ids)
			for _, id := range slices.Compact(ids) {
				if key := [2]string{provider.Family(old.Address.Type), id}; id != "" && old.Deletes() {
					byID[key] = append(byID[key], leaver{review.Runs[i], side, old})
				}
			}
		}
	}
	return byID
}

// eachImport visits the imports whose id and target the source settles.
func eachImport(scope *source.Scope, visit func(block *source.Block, next *plan.Change, id string)) {
	for _, block := range scope.Module.Blocks("import") {
		instances, _ := scope.Instances(block)
		for _, instance := range instances {
			if block.Argument("id") == nil || block.Argument("to") == nil {
				break
			}
			id, _ := source.Unmark(scope.Eval(block.Argument("id"), instance))
			to := scope.EvalPath(block.Argument("to"), instance.Names())
			if to != nil && id.Type() == cty.String && id.IsKnown() && !id.IsNull() {
				visit(block, &plan.Change{Address: to.Address(), Importing: true}, id.AsString())
			}
		}
	}
}
