package inputs

import (
	"bytes"
	"io/fs"
	"strings"

	"steadyplan/checks/inputs/shape"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// guessVarFile looks for a changed tfvars file that gives the logged errors, since a plain log does not say which
// -var-file it was made with. If there is one, the diagnosis goes on with it, and its faults are returned.
func (d *diagnosis) guessVarFile(in *rule.Input) []*shape.Fault {
	if in.BaseRepo == nil || len(in.Plan.VarFiles) > 0 || len(in.Plan.Diagnostics) == 0 {
		return nil
	}
	for _, name := range changedVarFiles(d.root.Dir, in) {
		with := *in.Plan
		with.VarFiles = []string{strings.TrimPrefix(name, d.root.Dir+"/")}
		root := d.root.Repo.Root(d.root.Dir, &with)
		if faults, _ := shape.Faults(root, d.expected); d.bearsOutAny(faults) {
			d.root, d.guessed = root, true
			return faults
		}
	}
	return nil
}

// changedVarFiles returns the first few in a root's folder and below it, but for the folders of other modules.
func changedVarFiles(root string, in *rule.Input) []string {
	const most = 8
	var names []string
	// What cannot be listed or read holds nothing to try.
	_ = fs.WalkDir(in.HeadRepo.FS(), root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || len(names) == most:
			return fs.SkipAll
		case entry.IsDir() && name != root && (strings.HasPrefix(entry.Name(), ".") || in.HeadRepo.Module(name) != nil):
			return fs.SkipDir
		case !entry.IsDir() && source.IsVarFile(name):
			now, _ := in.HeadRepo.Read(name)
			if before, _ := in.BaseRepo.Read(name); !bytes.Equal(now, before) {
				names = append(names, name)
			}
		}
		return nil
	})
	return names
}
