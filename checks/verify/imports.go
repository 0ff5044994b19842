package verify

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"steadyplan/checks/plan"
	"steadyplan/checks/refactor"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

var (
	errImportInModule = errors.New("an import block must be in a root module, and other configurations call this one")
	errImportTarget   = errors.New("an import block applies to every plan of its root, and not all of them create that object")
	errImportID       = errors.New("an import block applies to every plan of its root, and the id is not the object's in all of them")
	errImportMissing  = errors.New("an object would get no import block, or two")
	errImportSpaces   = errors.New("the root depends on the workspace, and the import would also apply to workspaces that have no plan here")
	errShadows        = errors.New("a new file of the unit would replace the module's file of that name")
)

// isNewImport reports whether a block is an import that the edits add on purpose, and so is left to checkImports.
func (t *trial) isNewImport(file *source.File, block *hclsyntax.Block) bool {
	to := block.Body.Attributes["to"]
	if block.Type != "import" || to == nil || !t.expect.importTargets[source.ParsePath(to.Expr).String()] {
		return false
	}
	was := t.review.HeadRepo.File(file.Path)
	if was == file || file.ReadOnly {
		return false
	}
	if t.expect.hadImports[was] == nil {
		t.expect.hadImports[was] = map[string]bool{}
		for i := 0; was != nil && i < len(was.Body.Blocks); i++ {
			if old := was.Body.Blocks[i]; old.Type == "import" {
				t.expect.hadImports[was][was.Text(old.Range())] = true
			}
		}
	}
	return !t.expect.hadImports[was][file.Text(block.Range())]
}

// checkImports fails unless the new import blocks bring just the expected objects, each to an instance that is declared and vacant.
func (t *trial) checkImports() error {
	if t.edited.Unit != nil && slices.ContainsFunc(t.run.Head.Top.Module.Files, func(was *source.File) bool {
		return !slices.ContainsFunc(t.edited.Top.Module.Files, func(is *source.File) bool { return is.Path == was.Path })
	}) {
		return errShadows
	}
	if len(t.expect.imports) == 0 {
		return nil
	}
	blocks := map[*plan.Change]int{}
	for scope := range t.edited.Modules() {
		for _, block := range scope.Module.Blocks("import") {
			if !t.isNewImport(block.File, block.Syntax) {
				continue
			}
			if dir := path.Dir(block.File.Path); scope.Parent != nil || dir != t.edited.Home || t.edited.Unit == nil && t.review.HeadRepo.IsModule(dir) {
				return errImportInModule
			}
			next, err := t.checkImport(block)
			if err != nil {
				return err
			}
			blocks[next]++
		}
	}
	if slices.ContainsFunc(t.run.Plan.Changes, func(change *plan.Change) bool { return t.expect.imports[change] != nil && blocks[change] != 1 }) {
		return errImportMissing
	}
	if len(blocks) == 0 {
		return nil
	}
	return t.checkAllPlanned()
}

func (t *trial) checkImport(block *source.Block) (*plan.Change, error) {
	at := source.ParsePath(block.Argument("to"))
	next := t.run.ChangeAt(at)
	old := t.expect.imports[next]
	if old == nil || !next.Actions.Create() || next.Importing || t.expect.filled[next] || !slices.Equal(t.expect.address(t.run, at), at) ||
		!t.edited.Agrees(next) {
		return nil, errImportTarget
	}
	id, err := refactor.ImportID(old, next, t.run.Head)
	if err != nil {
		return nil, err
	}
	if len(block.Arguments) != 2 || block.Argument("id") == nil || !source.Literal(block.Argument("id")).RawEquals(cty.StringVal(id)) {
		return nil, errImportID
	}
	for _, parent := range t.run.Matches.Prerequisites(next) {
		if t.expect.imports[parent] == nil && !t.expect.filled[parent] {
			return nil, NeedsParent(next, parent)
		}
	}
	return next, nil
}

// NeedsParent is the reason for not importing an object without another.
func NeedsParent(next, parent *plan.Change) error {
	return fmt.Errorf("%s would be replaced once it is imported, since %s is not known before the apply", next.Address, parent.Address)
}

// checkAllPlanned fails if the root is also applied in ways that have no plan here. There the same id would fetch this plan's object.
func (t *trial) checkAllPlanned() error {
	head, planned := t.run.Head, t.review.RunsOf(t.run.Head.Home)
	for _, name := range head.VarFilesBelow() {
		file := head.Repo.File(path.Join(head.Home, name))
		if file != nil && !exampleFile.MatchString(name) && !slices.ContainsFunc(planned, func(run *rule.Run) bool { return madeWith(run, file) }) {
			return fmt.Errorf("the import would also apply with %s. Review its plan along with this one", file.Path)
		}
	}
	if len(planned) > 1 {
		return nil
	}
	for scope := range head.Modules() {
		for _, block := range scope.Module.Blocks() {
			if !scope.Module.ReadOnly && slices.ContainsFunc(block.Attributes(), readsWorkspace) {
				return errImportSpaces
			}
		}
	}
	return nil
}

func readsWorkspace(attribute *hclsyntax.Attribute) bool {
	for _, reference := range attribute.Expr.Variables() {
		if slices.Equal(source.Names(reference), []string{"terraform", "workspace"}) {
			return true
		}
	}
	return false
}
