package gate

import (
	"path"
	"regexp"
	"slices"
)

// quotedName matches the last part of a path in quotes, whatever functions make up the rest.
var quotedName = regexp.MustCompile(`["/]([^"/\s]+\.\w+)"`)

// findMentions maps each file name to the .hcl files that hold it.
func (l *layout) findMentions() map[string][]string {
	mentions := map[string][]string{}
	for _, name := range l.tree.Files() {
		if path.Ext(name) != ".hcl" || path.Base(name) == lockFile {
			continue
		}
		data, _ := l.repo.Read(name) // The tree keeps its own account of what it could not read.
		for _, match := range quotedName.FindAllSubmatch(data, -1) {
			mentions[string(match[1])] = append(mentions[string(match[1])], name)
		}
	}
	return mentions
}

// unitsNaming returns the Terragrunt units that include or read a file, also through the files that they include.
// Terragrunt's functions are not evaluated, so this goes by the file's name.
func (l *layout) unitsNaming(name string) []string {
	if len(l.units) == 0 || path.Base(name) == terragruntFile {
		return nil
	}
	files := []string{name}
	for i := 0; i < len(files); i++ {
		for _, file := range l.mentions()[path.Base(files[i])] {
			if path.Base(files[i]) != terragruntFile && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	units := slices.DeleteFunc(slices.Clone(l.units), func(unit string) bool {
		return !slices.ContainsFunc(files[1:], func(file string) bool { return within(unit, path.Dir(file)) })
	})
	// Each region may have a region.yaml, which only the units beneath it find.
	if beneath := slices.DeleteFunc(slices.Clone(units), func(unit string) bool { return !within(unit, path.Dir(name)) }); len(beneath) > 0 {
		return beneath
	}
	return units
}
