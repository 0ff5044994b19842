package source

import (
	"embed"
	"path"
	"regexp"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"steadyplan/checks/addrs"
	"steadyplan/checks/plan"
)

// downloads are the modules that terraform init fetched for one plan. They are no part of the repository.
type downloads struct {
	repo *Repo
	// dir is the folder that the manifest's paths start from.
	dir      string
	manifest map[string]plan.InstalledModule
}

func newDownloads(dir string, p *plan.Plan) *downloads {
	d := &downloads{repo: NewRepo(embed.FS{}), dir: dir, manifest: map[string]plan.InstalledModule{}}
	d.repo.readOnly, d.repo.overlay = true, map[string][]byte{}
	for name, data := range p.Downloaded {
		if name = path.Join(dir, name); IsDownloaded(name) && len(data) <= maxFileBytes {
			d.repo.overlay[name] = data
		}
	}
	for _, installed := range plan.ParseManifest(p.Downloaded[plan.ManifestFile]) {
		d.manifest[installed.Key] = installed
	}
	return d
}

// File returns a file of the repository or of a downloaded module, or nil.
func (r *Root) File(name string) *File {
	if IsDownloaded(name) {
		return r.shared.downloads.repo.File(name)
	}
	if r.Unit != nil {
		for _, file := range r.Top.Module.Files {
			if file.Path == name {
				return file
			}
		}
	}
	return r.Repo.File(name)
}

// SourceOf returns a module call's source, also one that is computed, or "" if that is not known.
func (s *Scope) SourceOf(call *Block) string {
	if source := call.Source(); source != "" {
		return source
	}
	if planned := s.plannedCall(call.Name()); planned != nil && planned.Source != "" && s.Root.head == nil {
		return planned.Source
	}
	return textOf(s.Eval(call.Argument("source"), Instance{}))
}

// Downloads reports whether a module call's source is outside the repository, whether or not its text is here.
func (s *Scope) Downloads(call *Block) bool {
	return s.Module.ReadOnly || !isLocalPath(s.SourceOf(call))
}

func (s *Scope) plannedCall(name string) *tfjson.ModuleCall {
	if s.planned == nil {
		return nil
	}
	return s.planned.ModuleCalls[name]
}

// calledModule returns the module of a call, or nil if its text is not here. The answer is the same for all instances.
func (s *Scope) calledModule(call *Block) *Module {
	key := manifestKey(s.Path.Child(call.Name(), addrs.Key{}))
	module, seen := s.Root.called[key]
	if !seen {
		s.Root.called[key] = nil
		if s.Downloads(call) {
			module = s.downloadedModule(call, key)
		} else if source := parseSource(s.SourceOf(call), s.Module.Dir); source.kind == localSource {
			module = s.Root.Repo.module(source.dir, s.Root.Plan.OpenTofu)
		}
		s.Root.called[key] = module
	}
	return module
}

func manifestKey(module addrs.ModulePath) string {
	names := make([]string, len(module))
	for i, call := range module {
		names[i] = call.Name
	}
	return strings.Join(names, ".")
}

func (s *Scope) downloadedModule(call *Block, key string) *Module {
	source, d := s.SourceOf(call), s.Root.shared.downloads
	installed, listed := d.manifest[key]
	dir := path.Join(d.dir, installed.Dir)
	switch {
	case s.Root.origin != nil:
		return s.Root.origin.downloadOf(s.release(call))
	case isLocalPath(source) && !listed:
		dir = path.Join(s.Module.Dir, source)
	case !listed:
		dir = path.Join(d.dir, plan.ModulesFolder, key, subfolder(source))
	case !allowsVersion(call, installed.Version):
		return nil
	}
	module := d.repo.module(dir, s.Root.Plan.OpenTofu)
	if planned := s.plannedCall(call.Name()); module != nil && planned != nil && !module.isPlanned(planned.Module) {
		return nil
	}
	return module
}

// release names one version of a downloaded module.
type release struct{ source, version string }

func (s *Scope) release(call *Block) release {
	source := s.SourceOf(call)
	if isLocalPath(source) && s.Parent != nil {
		outer := s.Parent.release(s.Call)
		return release{outer.source + "//" + source, outer.version}
	}
	return release{source, call.version()}
}

// downloadOf returns the module of any call of that release. Only the plan's own calls were downloaded,
// so the base and an edited source, in which a call may have another name, borrow theirs.
func (r *Root) downloadOf(wanted release) *Module {
	if r.releases == nil {
		r.releases = map[release]*Module{}
		for scope := range r.Modules() {
			if scope.Module.ReadOnly && scope.Parent != nil {
				r.releases[scope.Parent.release(scope.Call)] = scope.Module
			}
		}
	}
	return r.releases[wanted]
}

func (b *Block) version() string { return textOf(Literal(b.Argument("version"))) }

var exactVersion = regexp.MustCompile(`^\s*=?\s*v?(\d+\.\d+\.\d+\S*)\s*$`)

// allowsVersion is false if the call asks for exactly one version, and another was downloaded.
func allowsVersion(call *Block, installed string) bool {
	exact := exactVersion.FindStringSubmatch(call.version())
	return exact == nil || installed == "" || exact[1] == strings.TrimPrefix(installed, "v")
}

// isPlanned reports whether the module has the plan's blocks. A folder may hold the download of another commit.
func (m *Module) isPlanned(planned *tfjson.ConfigModule) bool {
	if planned == nil {
		return true
	}
	count := 0
	for _, resource := range planned.Resources {
		if m.Resources[resource.Address] != nil {
			count++
		} else if m.Stateless[resource.Address] == nil {
			return false
		}
	}
	return count == len(m.Resources) && len(planned.ModuleCalls) == len(m.Calls) && len(planned.Variables) == len(m.Variables)
}

// subfolder returns the part of a module's source that follows a double slash.
func subfolder(address string) string {
	address, _, _ = strings.Cut(address, "?")
	_, dir, _ := strings.Cut(strings.Replace(address, "://", "", 1), "//")
	return dir
}
