package rule

import "steadyplan/checks/upgrade"

// Upgrade returns what the change does to the users of the module under review. It is nil for a plan, and for a new module.
func (r *Run) Upgrade() *upgrade.Comparison {
	return Shared(r, func(r *Run) *upgrade.Comparison {
		if !r.NoPlan || r.Head == nil || r.Base == nil {
			return nil
		}
		return upgrade.Compare(r.BaseRepo.Root(r.Plan.Root, r.Plan), r.HeadRepo.Root(r.Plan.Root, r.Plan))
	})
}

type moduleIndex map[string][]*Run

// ModulesWith returns the modules under review that hold or call the one in a folder.
func (r *Review) ModulesWith(dir string) []*Run {
	return Overall(r, func(r *Review) moduleIndex {
		index := moduleIndex{}
		for _, run := range r.Modules {
			for _, folder := range run.Folders {
				index[folder] = append(index[folder], run)
			}
		}
		return index
	})[dir]
}
