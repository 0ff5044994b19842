package upgrade

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"steadyplan/checks/source"
)

// Role is what a folder is to a repository that publishes modules.
type Role uint8

// The roles. A root, and a module that only roots call, has none.
const (
	// Example calls a published module to show or test it, and has no state to keep.
	Example Role = iota + 1
	// Part is used only through a published module.
	Part
	// Published has users that are not in the repository.
	Published
)

// Roles holds each folder's role.
type Roles map[string]Role

// Shipped reports whether users elsewhere get the folder's code.
func (r Roles) Shipped(dir string) bool { return r[dir] >= Part }

// Nearest returns the role of the folder or, if that has no configuration, of the nearest one above it that has.
func (r Roles) Nearest(repo *source.Repo, dir string) Role {
	for dir != "." && repo.Module(dir) == nil && repo.Unit(dir) == nil {
		dir = path.Dir(dir)
	}
	return r[dir]
}

// Listed gives the roles that follow from the config's modules, and nil if it does not have that key.
func Listed(repo *source.Repo, patterns []string) Roles {
	if patterns == nil {
		return nil
	}
	return rolesOf(repo, func(dir string) bool {
		// A wildcard does not turn the examples and roots that it happens to cover into modules.
		return slices.Contains(patterns, dir) || !isExample(repo, dir) && !hasState(repo.Module(dir)) &&
			slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, dir) })
	})
}

// Guessed gives the roles in a repository whose config lists no modules: all is a module that does not look like a root.
func Guessed(repo *source.Repo) Roles {
	isModule := func(dir string) bool {
		return !isExample(repo, dir) && repo.Unit(dir) == nil && (repo.IsModule(dir) || !HasRootSigns(repo, dir))
	}
	return rolesOf(repo, func(dir string) bool {
		calledByModule := slices.ContainsFunc(repo.Callers(dir), func(call *source.Block) bool { return isModule(call.Module.Dir) })
		return isModule(dir) && (dir == "." || !calledByModule || isOffered(repo, dir))
	})
}

func rolesOf(repo *source.Repo, listed func(dir string) bool) Roles {
	roles := Roles{}
	publish := func(dir string) {
		for _, used := range repo.Uses(dir) {
			roles[used] = max(roles[used], Part)
		}
		roles[dir] = Published
	}
	for _, dir := range repo.Dirs() {
		if listed(dir) {
			publish(dir)
		}
	}
	// Registries publish what is in a module's modules folder along with it.
	for _, dir := range repo.Dirs() {
		owner, nested := above(dir, "modules")
		if nested && roles[owner] == Published && !isExample(repo, dir) && !HasRootSigns(repo, dir) && (roles[dir] != Part || isOffered(repo, dir)) {
			publish(dir)
		}
	}
	for _, dir := range repo.Dirs() {
		// A folder called test may also be an environment, so it counts only inside a module.
		owner, _ := above(dir, exampleFolders...)
		if roles[dir] == 0 && isExample(repo, dir) && (roles.Shipped(owner) || strings.HasPrefix(dir, "example")) {
			roles[dir] = Example
		}
	}
	return roles
}

// isOffered reports whether a module that another one calls is also meant to be called by users.
func isOffered(repo *source.Repo, dir string) bool {
	return StandsAlone(repo, dir) || slices.ContainsFunc(repo.Callers(dir), func(call *source.Block) bool { return isExample(repo, call.Module.Dir) })
}

var exampleFolders = []string{"examples", "example", "tests", "test"}

// above returns the folder that holds the first step of a path with one of the names.
func above(dir string, names ...string) (string, bool) {
	steps := strings.Split(dir, "/")
	at := slices.IndexFunc(steps, func(step string) bool { return slices.Contains(names, step) })
	return path.Join(".", path.Join(steps[:max(0, at)]...)), at >= 0
}

func isExample(repo *source.Repo, dir string) bool {
	_, named := above(dir, exampleFolders...)
	return named && !hasState(repo.Module(dir)) && repo.Unit(dir) == nil
}

func hasState(module *source.Module) bool {
	return slices.ContainsFunc(module.Blocks("terraform"), func(settings *source.Block) bool {
		return len(settings.Nested("backend"))+len(settings.Nested("cloud")) > 0
	})
}

// HasRootSigns reports whether a folder has what only a root needs: a backend, a provider block or terraform.tfvars.
func HasRootSigns(repo *source.Repo, dir string) bool {
	module := repo.Module(dir)
	return hasState(module) || len(module.Blocks("provider")) > 0 || repo.File(path.Join(dir, "terraform.tfvars")) != nil
}

// StandsAlone reports whether a module is made up for use on its own: it has a README, or its own required_version.
func StandsAlone(repo *source.Repo, dir string) bool {
	_, err := fs.Stat(repo.FS(), path.Join(dir, "README.md"))
	return err == nil || len(requiredVersions(repo.Module(dir))) > 0
}
