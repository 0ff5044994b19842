package gate

import (
	"path"
	"slices"
	"strings"

	"steadyplan/checks"
	"steadyplan/checks/source"
)

// unit is a Terragrunt unit: one that the repository holds, or one that a stack generates.
type unit struct {
	// dir is where it is planned, and home where its files are kept: the same folder, or a template.
	// A template that is not in the repository leaves home empty.
	dir, home string
	// vague is set if a stack's units are only known to be somewhere below dir.
	vague bool
	// stacks are the files that generate it, the outermost first.
	stacks []string
	// reads are the files that its configuration is known to come from.
	reads []string
	// repo has the unit in the folder at.
	repo *source.Repo
	at   string
}

func (u *unit) isGenerated() bool { return len(u.stacks) > 0 }

// isListed reports whether the patterns match a generated unit, its stack or its template.
func (u *unit) isListed(roots []string) bool {
	return matchesAny(roots, u.dir) || matchesAny(roots, path.Dir(u.stacks[0])) || u.home != "" && matchesAny(roots, u.home)
}

// folders returns those that a plan of the unit is certain to cover.
func (u *unit) folders() []string {
	if u.home == "" {
		return []string{u.dir}
	}
	return slices.Concat([]string{u.dir}, u.repo.Uses(u.at), u.repo.Uses(u.home))
}

func dirsOf(units []*unit) []string {
	dirs := make([]string, len(units))
	for i, u := range units {
		dirs[i] = u.dir
	}
	return dirs
}

func isTerragruntFile(name string) bool {
	return path.Ext(strings.TrimSuffix(name, ".json")) == ".hcl" && !strings.HasPrefix(path.Base(name), ".")
}

// isEntryFile reports whether Terragrunt starts from the file.
func isEntryFile(name string) bool { return source.IsUnitFile(name) || path.Base(name) == stackFile }

// IsUnitConfig reports whether the file is Terragrunt's, and a unit is known to be read from it.
func (l *Layout) IsUnitConfig(name string) bool {
	return isTerragruntFile(name) && l.unitFiles[name]
}

func (l *Layout) findUnits() {
	entries := l.repo.FilesBelow(".", isEntryFile)
	if len(entries) == 0 {
		return
	}
	l.units = l.generateStacks(entries)
	generated := dirsOf(l.units)
	for _, name := range entries {
		dir := path.Dir(name)
		if !source.IsUnitFile(name) || l.repo.Unit(dir) != nil && !l.isUnit(name, generated) {
			continue
		}
		// A file past a limit makes a unit too, or a change to it would need no plan.
		l.plannable[dir], l.byHome[dir] = true, nil
		if u := (&unit{dir: dir, home: dir, reads: []string{name}, repo: l.repo, at: dir}); !l.templates[dir] && !slices.Contains(generated, dir) {
			if read := l.repo.Unit(dir); read != nil {
				u.reads = read.Reads
			}
			l.units = append(l.units, u)
		}
	}
	for _, u := range l.units {
		l.byHome[u.home] = append(l.byHome[u.home], u)
		for _, name := range u.reads {
			l.unitFiles[name] = true
		}
	}
}

// isUnit is false for a file that is there for the units below it to include, even if none is known to.
func (l *Layout) isUnit(name string, generated []string) bool {
	dir, units := path.Dir(name), l.repo.Units()
	if _, found := slices.BinarySearch(units, dir); !found || l.repo.Unit(dir).Reads[0] != name {
		return false
	}
	isBelow := func(other string) bool { return other != dir && within(other, dir) }
	return l.hasConfig(l.repo.ModuleOf(dir)) || setsSource(l.repo.File(name)) ||
		!slices.ContainsFunc(units, isBelow) && !slices.ContainsFunc(generated, isBelow)
}

func setsSource(file *source.File) bool {
	for _, block := range file.Body.Blocks {
		if block.Type == "terraform" && block.Body != nil && block.Body.Attributes["source"] != nil {
			return true
		}
	}
	return false
}

// unitsOf returns the unit that a plan is of, or those that it may be of where a stack is known only in part.
func (l *Layout) unitsOf(p checks.PlanSummary) []*unit {
	if p.Root == "" {
		return nil
	}
	var exact, vague []*unit
	for _, u := range l.units {
		if u.vague && within(p.Root, u.dir) && !l.plannable[p.Root] {
			vague = append(vague, u)
		} else if !u.vague && u.dir == p.Root {
			exact = append(exact, u)
		}
	}
	switch {
	case len(exact) > 0:
		return exact
	case l.templates[p.Root]:
		// A plan that names no root is taken to be of the template, which is all that the repository has.
		return spelledBy(p.Origin, l.byHome[p.Root])
	default:
		return vague
	}
}

// spelledBy returns the unit whose stack and path an artifact's name spells best, unless several tie.
func spelledBy(origin string, units []*unit) []*unit {
	var best []*unit
	most := 0
	for _, u := range units {
		switch spelled := endingIn(origin, path.Dir(u.stacks[0])) + endingIn(origin, u.dir); {
		case spelled > most:
			most, best = spelled, []*unit{u}
		case spelled == most:
			best = append(best, u)
		}
	}
	if len(best) > 1 {
		return nil
	}
	return best
}
