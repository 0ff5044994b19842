package churn

import (
	"cmp"
	"slices"
	"strings"

	"steadyplan/checks/churn/rekey"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// estate is all the plans of a review. An edit bears on every one whose root uses the edited module.
type estate struct {
	head, base *source.Repo
	own        *rekey.World
	// worlds are in the same order in every plan's analysis, so that each arrives at the same fix.
	worlds []*rekey.World
	// blind holds the roots with a plan that shows no state.
	blind map[string]bool
	uses  map[string][]string
}

func newEstate(in *rule.Input) *estate {
	own := &rekey.World{Head: in.Head, Base: in.Base, Matches: in.Matches}
	e := &estate{head: in.HeadRepo, base: in.BaseRepo, own: own, worlds: []*rekey.World{own}, blind: map[string]bool{}, uses: map[string][]string{}}
	for _, peer := range in.Peers {
		switch head := in.HeadRepo.Root(peer.Plan.Root, peer.Plan); {
		case head == nil:
		case peer.Plan.Failed && len(peer.Plan.Changes) == 0:
			e.blind[head.Dir] = true
		default:
			e.worlds = append(e.worlds, &rekey.World{Head: head, Base: head.In(in.BaseRepo), Matches: peer.Matches})
		}
	}
	slices.SortStableFunc(e.worlds, func(a, b *rekey.World) int {
		p, q := a.Head.Plan, b.Head.Plan
		return cmp.Or(strings.Compare(p.Root, q.Root), strings.Compare(p.Label, q.Label), strings.Compare(p.Origin, q.Origin))
	})
	return e
}

// users returns the plans whose roots are, or call, the module in a folder.
func (e *estate) users(dir string) []*rekey.World {
	return slices.DeleteFunc(slices.Clone(e.worlds), func(w *rekey.World) bool {
		if e.uses[w.Head.Dir] == nil {
			e.uses[w.Head.Dir] = e.head.Uses(w.Head.Dir)
		}
		return !slices.Contains(e.uses[w.Head.Dir], dir)
	})
}

// affected returns the plans of this root, and of the others that the rewrites reach.
func (e *estate) affected(rewrites []*rekey.Rewrite) []*rekey.World {
	return slices.DeleteFunc(slices.Clone(e.worlds), func(w *rekey.World) bool {
		return w.Head.Dir != e.own.Head.Dir &&
			!slices.ContainsFunc(rewrites, func(r *rekey.Rewrite) bool { return slices.Contains(e.users(r.Dir()), w) })
	})
}

// planned reports whether the review has a plan for every root that uses the module in a folder.
func (e *estate) planned(dir string) bool {
	seen := map[string]bool{dir: true}
	for queue := []string{dir}; len(queue) > 0; queue = queue[1:] {
		callers := e.head.Callers(queue[0])
		hasPlan := slices.ContainsFunc(e.worlds, func(w *rekey.World) bool { return w.Head.Dir == queue[0] })
		if e.blind[queue[0]] || len(callers) == 0 && !hasPlan {
			return false
		}
		for _, call := range callers {
			if !seen[call.Module.Dir] {
				seen[call.Module.Dir] = true
				queue = append(queue, call.Module.Dir)
			}
		}
	}
	return true
}
