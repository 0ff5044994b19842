package source

import (
	"bytes"
	"slices"
)

// Changed reports whether a folder's configuration differs from the base's. It parses nothing.
func (r *Repo) Changed(base *Repo, dir string) bool {
	isOther := func(name string) bool { return !IsConfig(name) }
	names := slices.DeleteFunc(r.list(dir), isOther)
	if !slices.Equal(names, slices.DeleteFunc(base.list(dir), isOther)) {
		return true
	}
	return slices.ContainsFunc(names, func(name string) bool {
		now, _ := r.Read(name) // A file that cannot be read is among the LimitErrors.
		before, _ := base.Read(name)
		return !bytes.Equal(now, before)
	})
}
