package inputs

import (
	"bytes"
	"path"
	"slices"

	"steadyplan/checks/inputs/shape"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// guessVarFile looks for a changed tfvars file that gives the logged errors, since a plain log does not say which
// -var-file it was made with. If there is one, the diagnosis goes on with it, and its faults are returned.
func (d *diagnosis) guessVarFile(in *rule.Run) []*shape.Mismatch {
	if in.BaseRepo == nil || len(in.Plan.VarFiles) > 0 || len(in.Plan.Diagnostics) == 0 {
		return nil
	}
	for _, name := range changedVarFiles(d.root, in.BaseRepo) {
		root := d.root.With(d.root.Repo, source.Options{VarFiles: []string{name}})
		if mismatches, _ := shape.Mismatches(root, d.expected); d.confirmsAny(mismatches) {
			d.root, d.guessed = root, true
			return mismatches
		}
	}
	return nil
}

// changedVarFiles returns the first few that a plan of the root could be given.
func changedVarFiles(root *source.Root, base *source.Repo) []string {
	const most = 8
	names := slices.DeleteFunc(root.VarFilesBelow(), func(name string) bool {
		now, _ := root.Repo.Read(path.Join(root.Home, name))
		before, _ := base.Read(path.Join(root.Home, name))
		return bytes.Equal(now, before)
	})
	return names[:min(most, len(names))]
}
