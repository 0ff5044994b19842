package churn

import (
	"bytes"
	"slices"

	"steadyplan/checks/plan"
	"steadyplan/checks/provider"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// The bounds on the search for a root's former folder.
const (
	mostFormerHomes = 256
	mostCompared    = 50
)

// formerHome returns the root of the base that is gone, and that described the objects which the plan creates. It is "" if there is none.
func formerHome(in *rule.Run, created []*plan.Change) string {
	gone := slices.DeleteFunc(slices.Concat(in.BaseRepo.Dirs(), in.BaseRepo.Units()), func(dir string) bool {
		return in.HeadRepo.Module(dir) != nil || in.HeadRepo.Unit(dir) != nil || !isRoot(in.BaseRepo, dir)
	})
	// A folder is most often renamed by its beginning.
	slices.SortStableFunc(gone, func(a, b string) int { return sharedEnd(b, in.Plan.Root) - sharedEnd(a, in.Plan.Root) })
	head := in.Head.With(in.HeadRepo, source.Options{FromFiles: source.AllVariables})
	for _, dir := range gone[:min(len(gone), mostFormerHomes)] {
		if base := openFormer(in, dir); head != nil && base != nil && describesSame(base, head, created) || head == nil && sameUnit(in, dir) {
			return dir
		}
	}
	return ""
}

func sharedEnd(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[len(a)-1-length] == b[len(b)-1-length] {
		length++
	}
	return length
}

// openFormer returns the root as it was in a folder of the base, or nil.
func openFormer(in *rule.Run, dir string) *source.Root {
	if dir == in.Plan.Root {
		return in.Base
	}
	return in.BaseRepo.Root(dir, in.Plan).With(in.BaseRepo, source.Options{FromFiles: source.AllVariables})
}

// sameUnit is for a unit whose module is not here: its file is the same, and so is each other file that it reads.
func sameUnit(in *rule.Run, dir string) bool {
	was, is := in.BaseRepo.Unit(dir), in.HeadRepo.Unit(in.Plan.Root)
	return was != nil && is != nil && slices.EqualFunc(was.Reads, is.Reads, func(old, now string) bool {
		before, _ := in.BaseRepo.Read(old) // The unit has read both.
		after, _ := in.HeadRepo.Read(now)
		return bytes.Equal(before, after)
	})
}

// describesSame tells a renamed root from another environment of the same design: most of the objects are declared in both,
// and none has another name or place.
func describesSame(base, head *source.Root, created []*plan.Change) bool {
	created, shared := created[:min(len(created), mostCompared)], 0
	for _, change := range created {
		if base.Lacks(change.Address) {
			continue
		}
		if shared++; isNamedOtherwise(base, head, change) {
			return false
		}
	}
	for _, is := range head.Top.Module.Blocks("provider") {
		blocks := slices.DeleteFunc(slices.Clone(base.Top.Module.Blocks("provider")), func(was *source.Block) bool { return was.Name() != is.Name() })
		if len(blocks) > 0 && !slices.ContainsFunc(blocks, func(was *source.Block) bool {
			return !differIn(site{base.Top, was, source.Instance{}}, site{head.Top, is, source.Instance{}}, providerPlaces)
		}) {
			return false
		}
	}
	return 2*shared > len(created)
}

var providerPlaces = []string{
	"project", "region", "subscription_id", "profile", "allowed_account_ids", "assume_role.0.role_arn", "host", "config_context", "owner",
}

// site is an instance of a block.
type site struct {
	scope    *source.Scope
	block    *source.Block
	instance source.Instance
}

func isNamedOtherwise(base, head *source.Root, change *plan.Change) bool {
	was, is := site{scope: base.Scope(change.Address.Module)}, site{scope: head.Scope(change.Address.Module)}
	if was.block, is.block = base.Block(change.Address), head.Block(change.Address); was.block == nil || is.block == nil {
		// The module's text is not here, so any input of the root's call may be a name.
		call := change.Address.Module
		if len(call) == 0 || base.Top.Module.Calls[call[0].Name] == nil || head.Top.Module.Calls[call[0].Name] == nil {
			return false
		}
		was, is = site{scope: base.Top, block: base.Top.Module.Calls[call[0].Name]}, site{scope: head.Top, block: head.Top.Module.Calls[call[0].Name]}
		was.instance, is.instance = was.scope.Instance(was.block, call[0].Key), is.scope.Instance(is.block, call[0].Key)
		var inputs []string
		for name := range is.block.Arguments {
			if name != "source" && name != "version" {
				inputs = append(inputs, name)
			}
		}
		return differIn(was, is, inputs)
	}
	was.instance, is.instance = was.scope.Instance(was.block, change.Address.Key), is.scope.Instance(is.block, change.Address.Key)
	facts := provider.For(change.Address.Type)
	paths := slices.Clone(facts.Names)
	for name := range is.block.Arguments {
		if role := facts.Role(name); role == provider.Place || len(facts.Names) == 0 && (role == provider.Label || name == "tags" || facts.Forces(name)) {
			paths = append(paths, name)
		}
	}
	return differIn(was, is, paths)
}

func differIn(was, is site, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		old, now := was.block.ExpressionsAt(path), is.block.ExpressionsAt(path)
		if len(old) != 1 || len(now) != 1 {
			return false
		}
		before, _ := source.Unmark(was.scope.Eval(old[0], was.instance))
		after, _ := source.Unmark(is.scope.Eval(now[0], is.instance))
		return source.Compare(before, after) == source.Different
	})
}
