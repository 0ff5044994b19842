package refactor

import (
	"slices"

	"steadyplan/checks/addrs"
)

// order ranks the moves as Terraform runs them, and reports whether they are free of cycles.
// A move follows those that fill its source or the surroundings of either end, and precedes those that take either end away.
func order(moves []*move) bool {
	sources, targets := indexBy(moves, fromEnd), indexBy(moves, toEnd)
	waitsFor := map[*move][]*move{}
	link := func(first, second *move) {
		// A change of a module's keys would otherwise both precede and follow every move inside that module.
		rekeysAround := len(second.within) < len(first.within) && second.from.Config() == second.to.Config()
		if first != second && !rekeysAround {
			waitsFor[second] = append(waitsFor[second], first)
		}
	}
	for _, m := range moves {
		for i, end := range []pattern{m.pattern(m.from), m.pattern(m.to)} {
			targets.containing(end, func(other *move, same bool) {
				if !same || i == 0 {
					link(other, m)
				}
			})
			sources.containing(end, func(other *move, same bool) {
				if !same {
					link(m, other)
				}
			})
		}
	}

	const visiting = -1
	ranked, acyclic := 0, true
	var visit func(*move)
	visit = func(m *move) {
		if m.rank != 0 {
			acyclic = acyclic && m.rank != visiting
			return
		}
		m.rank = visiting
		for _, earlier := range waitsFor[m] {
			visit(earlier)
		}
		ranked++
		m.rank = ranked
	}
	for _, m := range moves {
		visit(m)
	}
	return acyclic
}

// moveResult is what the moves do to one object.
type moveResult struct {
	at addrs.Path
	// hops are the moves that took it there, and blocked those that were skipped because their target was occupied.
	hops, blocked []*move
}

// outcome is a state after its moves.
type outcome struct {
	results           []moveResult
	sources, targets  *index
	acyclic, openTofu bool
}

func (s *State) execute(moves []*move) outcome {
	objects := s.Objects
	o := outcome{
		results: make([]moveResult, len(objects)), acyclic: order(moves), openTofu: s.Root.Plan.OpenTofu,
		sources: indexBy(moves, fromEnd), targets: indexBy(moves, toEnd),
	}
	byRank := make([]*move, len(moves)+1)
	for _, m := range moves {
		byRank[m.rank] = m
	}
	waiting := make([][]*moveResult, len(moves)+1)
	enqueue := func(j *moveResult, after int) {
		next := len(byRank)
		o.sources.containing(exactly(j.at), func(m *move, _ bool) {
			if m.rank > after {
				next = min(next, m.rank)
			}
		})
		if next < len(byRank) {
			waiting[next] = append(waiting[next], j)
		}
	}
	occupied := occupancy{}
	for i, object := range objects {
		o.results[i].at = object.State
		if len(moves) > 0 {
			occupied.add(object.State, 1)
			enqueue(&o.results[i], 0)
		}
	}
	for rank, m := range byRank {
		free := slices.DeleteFunc(slices.Clone(waiting[rank]), func(j *moveResult) bool {
			taken := occupied.bars(m, m.apply(j.at))
			if taken {
				j.blocked = append(j.blocked, m)
			}
			return taken
		})
		for _, j := range free {
			occupied.add(j.at, -1)
			j.at, j.hops = m.apply(j.at), append(j.hops, m)
			occupied.add(j.at, 1)
		}
		for _, j := range waiting[rank] {
			enqueue(j, rank)
		}
	}
	return o
}

// occupancy counts the objects in each module instance, resource and resource instance.
type occupancy map[string]int

func containers(at addrs.Path) (module, resource, instance string) {
	return at[:len(at)-1].String() + "/", at.WithKey(addrs.Key{}).String() + "*", at.String()
}

func (o occupancy) add(at addrs.Path, n int) {
	module, resource, instance := containers(at)
	o[module] += n
	o[resource] += n
	o[instance] += n
}

// bars reports whether Terraform would skip the move, because the state has something where it leads.
func (o occupancy) bars(m *move, target addrs.Path) bool {
	module, resource, instance := containers(target)
	if _, call := m.to.Last().Call(); call {
		return o[module] > 0
	}
	return o[instance] > 0 || m.whole() && o[resource] > 0
}

// implied reports whether the tool takes the object from x to x[0] or back by itself, which it does for a resource
// that no moved block names. OpenTofu does the same for a module call.
func (o outcome) implied(from, to addrs.Path) bool {
	if len(from) != len(to) || slices.Equal(from, to) {
		return false
	}
	first := addrs.IndexKey(0)
	for i, step := range from {
		if step == to[i] {
			continue
		}
		switched := step.Name == to[i].Name && (step.Key.IsZero() && to[i].Key == first || step.Key == first && to[i].Key.IsZero())
		if !switched || i < len(from)-1 && !o.openTofu || o.sources.names(from[:i+1]) || o.targets.names(from[:i+1]) {
			return false
		}
	}
	return true
}

// names reports whether some end is the resource at the path, or one of its instances.
func (x *index) names(at addrs.Path) bool {
	for step, child := range x.children {
		if step.Name == at[0].Name && (len(at) == 1 && len(child.moves) > 0 || len(at) > 1 && (step.any || step.Key == at[0].Key) && child.names(at[1:])) {
			return true
		}
	}
	return false
}
