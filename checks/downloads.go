package checks

import (
	"errors"
	"io/fs"
	"slices"

	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/plan/pack"
	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// Downloaded returns what Plan.Downloaded holds for a root, from where it was planned. Either folder may be nil.
// With an error it returns what it could read.
func Downloaded(unit *source.Unit, root, modules fs.FS, p *plan.Plan, private bool) (map[string][]byte, error) {
	files, err := pack.Downloaded(modules, p.Diagnostics, private)
	if text, generated, remote := unit.Remote(); remote && root != nil {
		files, unitErr := pack.WithUnitSource(files, pack.RemoteUnit{Folder: root, Source: text, Generated: generated}, private)
		return files, errors.Join(err, unitErr)
	}
	return files, err
}

// readDownloads looks for the modules that a plan does not carry. One that cannot be read is one that is not here.
func (r *checked) readDownloads(request Request) {
	p := r.Plan
	if p.Root == "" || len(p.Downloaded) > 0 || request.Head == nil {
		return
	}
	root, err := fs.Sub(request.Head, p.Root)
	if err != nil {
		return
	}
	var modules fs.FS
	if request.Modules != nil {
		modules = request.Modules(p.Root)
	} else {
		modules = pack.ModulesFolder(root, "")
	}
	p.Downloaded, _ = Downloaded(r.HeadRepo.Unit(p.Root), root, modules, p, true)
}

// pointAtTheRepository takes the places in downloaded modules out of a finding.
func (r *checked) pointAtTheRepository(f *finding.Finding) {
	f.Causes = slices.DeleteFunc(f.Causes, func(at finding.Location) bool { return source.IsDownloaded(at.File) })
	if r.Head != nil && r.Head.Top.Module.ReadOnly && r.Head.Unit != nil && (f.File == "" || source.IsDownloaded(f.File)) {
		f.Location = rule.At(r.Head.Unit.SourceAt)
	}
}
