package source

import (
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"steadyplan/checks/addrs"
)

// useIndex says which folders use which, by module calls and by the sources of Terragrunt units.
type useIndex struct {
	callers map[string][]*Block
	// users holds the folders that certainly use each folder, and possibleUsers those with a source that may be it.
	users, possibleUsers map[string][]string
	units                []string
}

func (r *Repo) indexUses() *useIndex {
	index := &useIndex{callers: map[string][]*Block{}, users: map[string][]string{}, possibleUsers: map[string][]string{}}
	add := func(user string, source moduleSource) {
		switch source.kind {
		case localSource:
			index.users[source.dir] = append(index.users[source.dir], user)
		case unknownSource:
			for _, dir := range r.Dirs() {
				if dir != user && source.mayBe(dir) && !r.Module(dir).hasState() {
					index.possibleUsers[dir] = append(index.possibleUsers[dir], user)
				}
			}
		case remoteSource, outsideSource:
		}
	}
	for _, dir := range r.Dirs() {
		for _, call := range r.Module(dir).Blocks("module") {
			source := call.moduleSource()
			if add(dir, source); source.kind == localSource {
				index.callers[source.dir] = append(index.callers[source.dir], call)
			}
		}
	}
	index.units = r.findUnits()
	for _, dir := range index.units {
		switch source := r.Unit(dir).source; {
		case source.kind == outsideSource || source.kind == localSource && source.dir != dir && r.Module(source.dir) == nil:
			// The unit is a stack's template, whose path leads somewhere only from where the stack puts it.
			add(dir, moduleSource{kind: unknownSource, suffix: "/" + source.name})
		case source.dir != dir:
			add(dir, source)
		}
		for _, call := range r.addedCalls(r.Unit(dir)) {
			add(dir, call.moduleSource())
		}
	}
	return index
}

// addedCalls returns the module calls in a unit's own and generated files. Their paths start from the unit's source.
func (r *Repo) addedCalls(unit *Unit) []*Block {
	dir := r.ModuleOf(unit.Dir)
	var own *Module
	if dir != unit.Dir {
		own = r.Module(unit.Dir)
	}
	return unit.laidOver(&Module{Dir: dir}, own).Blocks("module")
}

// findUnits leaves out a terragrunt.hcl that other units include or read, unless there is something to plan in it.
func (r *Repo) findUnits() []string {
	units := slices.DeleteFunc(r.foldersWith(IsUnitFile), func(dir string) bool { return r.Unit(dir) == nil })
	shared := map[string]bool{}
	for _, dir := range units {
		for _, name := range r.Unit(dir).Reads[1:] {
			shared[name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(units), func(dir string) bool {
		return shared[r.Unit(dir).Reads[0]] && r.Module(dir) == nil &&
			slices.ContainsFunc(units, func(other string) bool { return other != dir && (dir == "." || strings.HasPrefix(other, dir+"/")) })
	})
}

// hasState reports whether the module says where its state is, as only a root does.
func (m *Module) hasState() bool {
	for _, settings := range m.Blocks("terraform") {
		for _, block := range slices.Concat(settings.Nested("backend"), settings.Nested("cloud")) {
			// An empty block is filled in by Terragrunt, for each unit.
			if len(block.Body.Attributes)+len(block.Body.Blocks) > 0 {
				return true
			}
		}
	}
	return false
}

// Callers returns the module blocks, anywhere in the repository, whose source is the folder.
func (r *Repo) Callers(dir string) []*Block {
	if r == nil {
		return nil
	}
	return r.uses().callers[dir]
}

// OnlyCalled reports whether Callers are all the users of the folder: no unit plans it, and no computed source may be it.
func (r *Repo) OnlyCalled(dir string) bool {
	index := r.uses()
	return len(index.possibleUsers[dir]) == 0 && len(index.users[dir]) == len(index.callers[dir]) && r.Unit(dir) == nil
}

// IsModule reports whether a call or a unit uses the folder, or may.
func (r *Repo) IsModule(dir string) bool {
	return r != nil && len(r.uses().users[dir])+len(r.uses().possibleUsers[dir]) > 0
}

// Units returns the folders that Terragrunt plans.
func (r *Repo) Units() []string {
	if r == nil {
		return nil
	}
	return r.uses().units
}

// RootsOf returns, in order, the roots and units whose configuration holds the folder.
// Where a source cannot be resolved without a plan, its roots are among them.
func (r *Repo) RootsOf(dir string) []string {
	index := r.uses()
	var roots []string
	seen := map[string]bool{dir: true}
	for queue := []string{dir}; len(queue) > 0; queue = queue[1:] {
		_, isUnit := slices.BinarySearch(index.units, queue[0])
		if isUnit || !r.IsModule(queue[0]) || r.isAlsoRoot(queue[0]) {
			roots = append(roots, queue[0])
		}
		for _, user := range slices.Concat(index.users[queue[0]], index.possibleUsers[queue[0]]) {
			if !seen[user] {
				seen[user], queue = true, append(queue, user)
			}
		}
	}
	slices.Sort(roots)
	return roots
}

// isAlsoRoot reports whether a folder that others call shows signs of being planned by itself too.
func (r *Repo) isAlsoRoot(dir string) bool {
	return r.OnlyCalled(dir) && (r.Module(dir).hasState() || r.File(path.Join(dir, "terraform.tfvars")) != nil)
}

// Uses returns, in order, the folder and every local module that it is certain to call or plan, directly or not.
func (r *Repo) Uses(dir string) []string {
	seen := map[string]bool{}
	var visit func(dir string, stack []string)
	visit = func(dir string, stack []string) {
		if slices.Contains(stack, dir) {
			r.refuse(fmt.Errorf("modules call each other in a cycle: %s", strings.Join(append(stack, dir), " → ")))
		}
		if seen[dir] {
			return
		}
		seen[dir] = true
		for _, call := range r.Module(dir).Blocks("module") {
			switch source := call.moduleSource(); source.kind {
			case localSource:
				visit(source.dir, append(slices.Clip(stack), dir))
			case outsideSource:
				r.refuse(fmt.Errorf("%s:%d: the module's source is outside the repository", call.File.Path, call.Range.Start.Line))
			case remoteSource, unknownSource:
			}
		}
	}
	visit(r.ModuleOf(dir), nil)
	visit(dir, nil)
	return slices.Sorted(maps.Keys(seen))
}

// Folders returns what Uses does, and the modules whose computed source the plan settles.
func (r *Root) Folders() []string {
	found := map[string]bool{}
	for scope := range r.Modules() {
		if !scope.Module.ReadOnly {
			found[scope.Module.Dir] = true
		}
	}
	for _, dir := range r.Repo.Uses(r.Home) {
		found[dir] = true
	}
	return slices.Sorted(maps.Keys(found))
}

// Modules yields each module call of the configuration once, without a key, starting at the root module.
func (r *Root) Modules() iter.Seq[*Scope] {
	return func(yield func(*Scope) bool) {
		if r == nil {
			return
		}
		for queue := []*Scope{r.Top}; len(queue) > 0 && yield(queue[0]); queue = queue[1:] {
			for _, call := range queue[0].Module.byKind["module"] {
				if child := queue[0].Child(call.Name(), addrs.Key{}); child != nil {
					queue = append(queue, child)
				}
			}
		}
	}
}
