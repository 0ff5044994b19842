package refactor

import (
	"errors"
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
	"steadyplan/checks/source"
)

var (
	errStillThere = errors.New("the resource of a removed block is still declared")
	errTwice      = errors.New("two removed blocks would name one address")
	errForgets    = errors.New("a removed block would forget an object that is to be destroyed, or miss one that is to stay")
)

// checkRemoved fails unless the removed blocks forget just those of the objects without a place that are to be forgotten.
func (s *State) checkRemoved(result outcome) error {
	forgotten := map[string]bool{}
	for scope := range s.Root.Modules() {
		for _, block := range scope.Module.Blocks("removed") {
			from := source.ParsePath(block.Argument("from"))
			if from == nil {
				continue
			}
			at := slices.Concat(scope.Path.Path(), from)
			if len(s.Root.Blocks(at)) == len(at) {
				return errStillThere
			}
			if _, twice := forgotten[at.Config()]; twice {
				return errTwice
			}
			forgotten[at.Config()] = forgets(block, s.Root.Plan)
		}
	}
	for i, object := range s.Objects {
		if object.Want != nil {
			continue
		}
		at, covered := result.results[i].at, false
		for depth := 0; depth < len(at) && len(forgotten) > 0; depth++ {
			covered = covered || forgotten[at[:depth+1].Config()]
		}
		if covered != object.Forget {
			return errForgets
		}
	}
	return nil
}

// RemovedBlock writes the block that forgets every object of a resource or module call.
func RemovedBlock(from addrs.Path) string {
	return "removed {\n  from = " + from.Config() + "\n\n  lifecycle {\n    destroy = false\n  }\n}\n"
}

func forgets(removed *source.Block, p *plan.Plan) bool {
	if destroy := removed.Lifecycle("destroy"); destroy != nil {
		return !source.IsTrue(destroy.Expr)
	}
	return p.OpenTofu
}
