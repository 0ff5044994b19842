package source

import (
	"io/fs"
	"path"
	"strings"
)

// link is a symbolic link in the repository, and the path that it leads to.
type link struct{ name, target string }

// findLinks leaves out the links whose names show that they are neither Terraform's files nor folders.
func (r *Repo) findLinks() []link {
	var links []link
	mayMatter := func(name string) bool {
		return IsConfig(name) || IsVarFile(name) || path.Ext(name) == ".hcl" || path.Ext(name) == ""
	}
	for _, name := range r.FilesBelow(".", mayMatter) {
		if target, err := fs.ReadLink(r.fsys, name); err == nil && !path.IsAbs(target) {
			links = append(links, link{name, path.Join(path.Dir(name), target)})
		}
	}
	return links
}

// LinkTo returns a symbolic link by which a file has a second path, or "". RootsOf does not know who uses that path.
func (r *Repo) LinkTo(name string) string {
	for _, l := range r.links() {
		if strings.HasPrefix(name+"/", l.target+"/") || strings.HasPrefix(name+"/", l.name+"/") {
			return l.name
		}
	}
	return ""
}
