package upgrade

import (
	"slices"

	"steadyplan/checks/addrs"
	"steadyplan/checks/source"
)

// mostComparisons bounds the search for pairs among the objects of one type.
const mostComparisons = 20_000

// pair gives each lost object the new one that is most like it, where that holds both ways and nothing comes as close.
func (u *user) pair(lost []*fate, fresh []*object) {
	freshByKind, lostByKind := map[string][]*object{}, map[string][]*fate{}
	for _, o := range fresh {
		freshByKind[o.kind()] = append(freshByKind[o.kind()], o)
	}
	for _, f := range lost {
		lostByKind[f.old.kind()] = append(lostByKind[f.old.kind()], f)
	}
	for kind, fates := range lostByKind {
		heirs := freshByKind[kind]
		if len(fates)*len(heirs) > mostComparisons {
			continue
		}
		ofOld, ofNew := make([]leader, len(fates)), make([]leader, len(heirs))
		for i, f := range fates {
			for j, heir := range heirs {
				if points, possible := u.score(f, heir); possible {
					ofOld[i].offer(j, points)
					ofNew[j].offer(i, points)
				}
			}
		}
		for i, best := range ofOld {
			if best.equals == 1 && ofNew[best.index].equals == 1 && ofNew[best.index].index == i {
				fates[i].heir = heirs[best.index]
			}
			fates[i].contested = best.equals > 0 && fates[i].heir == nil
		}
	}
}

// leader is the best candidate so far, and how many are as good.
type leader struct{ index, points, equals int }

func (l *leader) offer(index, points int) {
	switch {
	case l.equals == 0 || points > l.points:
		*l = leader{index, points, 1}
	case points == l.points:
		l.equals++
	}
}

// score says how much speaks for an old object being a new one. One that would be replaced all the same is another.
func (u *user) score(f *fate, heir *object) (points int, possible bool) {
	likeness, sameBlock := u.compare(f.old, heir), f.at.Config() == heir.at.Config()
	if likeness.renamed || slices.ContainsFunc(likeness.forcing, func(d Difference) bool { return !d.Unsure }) ||
		!sameBlock && !likeness.named && likeness.different+min(1, likeness.oneSided) > likeness.same {
		return 0, false
	}
	points = 2*(likeness.same-likeness.different) - likeness.oneSided
	for _, alike := range []bool{sameBlock, f.old.block.Name() == heir.block.Name(), sameKeys(f, heir), u.shareReader(f.old, heir)} {
		if alike {
			points++
		}
	}
	return points, true
}

func sameKeys(f *fate, heir *object) bool {
	keys := func(o []addrs.Step) (all []addrs.Key) {
		for _, step := range o {
			if !step.Key.IsZero() {
				all = append(all, step.Key)
			}
		}
		return all
	}
	return slices.Equal(keys(f.at), keys(heir.at))
}

// shareReader reports whether an argument, local or output that read the old block reads the new one.
func (c *Comparison) shareReader(old, now *object) bool {
	before := c.readersIn(old.scope)[old.block.RefName()]
	return slices.ContainsFunc(c.readersIn(now.scope)[now.block.RefName()], func(reader string) bool { return slices.Contains(before, reader) })
}

func (c *Comparison) readersIn(scope *source.Scope) map[string][]string {
	if readers, known := c.readers[scope.Module]; known {
		return readers
	}
	readers := map[string][]string{}
	for _, block := range scope.Module.Blocks("resource", "data", "module", "output", "locals") {
		for _, attribute := range block.Attributes() {
			for _, ref := range scope.Root.Refs(attribute.Expr) {
				readers[ref.BlockName()] = append(readers[ref.BlockName()], block.Name()+"."+attribute.Name)
			}
		}
	}
	c.readers[scope.Module] = readers
	return readers
}
