package refactor

import (
	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// Landing is where Terraform takes an object before it plans.
type Landing struct {
	At addrs.Path
	// Forgotten is set when a removed block drops the object from the state, and does not destroy it.
	Forgotten bool
	// Blocked is set when a move was skipped because another object is at its target.
	Blocked bool
}

// Landings runs a root's moved blocks, and the moves that Terraform implies, on a state that no plan shows.
func Landings(root *source.Root, state []addrs.Path) []Landing {
	objects := make([]Object, len(state))
	for i, at := range state {
		objects[i].State = at
	}
	forgotten := map[string]bool{}
	for scope := range root.Modules() {
		for _, block := range scope.Module.Blocks("removed") {
			if from := source.ParsePath(block.Argument("from")); from != nil {
				forgotten[append(scope.Path.Path(), from...).Config()] = forgets(block, root.Plan)
			}
		}
	}
	result := (&State{Root: root, Objects: objects}).execute(movesIn(root, written))
	landings := make([]Landing, len(state))
	for i, moved := range result.results {
		at := moved.at
		if blocks := root.Blocks(at); len(blocks) == len(at) && len(moved.hops) == 0 {
			block, implied := blocks[len(at)-1], at.WithKey(addrs.Key{})
			if block.Arguments["count"] != nil {
				implied = at.WithKey(addrs.IndexKey(0))
			}
			if block.Arguments["for_each"] == nil && result.implied(at, implied) {
				at = implied
			}
		}
		landings[i] = Landing{At: at, Blocked: len(moved.blocked) > 0}
		for depth := 0; depth < len(at) && len(forgotten) > 0; depth++ {
			landings[i].Forgotten = landings[i].Forgotten || forgotten[at[:depth+1].Config()]
		}
	}
	return landings
}
