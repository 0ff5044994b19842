package gate

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
)

// What Terragrunt reads is known only as far as its files can be evaluated. For the rest, such as a var file among
// extra_arguments, a path from get_env or a file that is gone, the name must do.

// quotedName matches the last part of a path in quotes, whatever functions make up the rest.
var quotedName = regexp.MustCompile(`["/]([^"/\\\s]+\.\w+)\\?"`)

// findMentions counts, for each file name, how often each Terragrunt file holds it.
func (l *Layout) findMentions() map[string]map[string]int {
	mentions := map[string]map[string]int{}
	for _, file := range l.tree.Files() {
		if !isTerragruntFile(file) {
			continue
		}
		data, _ := l.repo.Read(file) // The tree keeps its own account of what it could not read.
		for _, match := range quotedName.FindAllSubmatch(data, -1) {
			name := string(match[1])
			if mentions[name] == nil {
				mentions[name] = map[string]int{}
			}
			mentions[name][file]++
		}
	}
	return mentions
}

// byName returns a test of whether a unit's files hold the name of a file, or of another that does.
func (l *Layout) byName(name string) func(*unit) bool {
	naming := map[string]bool{}
	// A file that no unit is known to read is taken to be for those below it.
	var above []string
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		if isEntryFile(queue[0]) {
			continue // Every unit or stack has one of that name.
		}
		for file := range l.mentions()[path.Base(queue[0])] {
			if naming[file] {
				continue
			}
			if naming[file], queue = true, append(queue, file); !l.unitFiles[file] {
				above = append(above, path.Dir(file))
			}
		}
	}
	return func(u *unit) bool {
		return (slices.ContainsFunc(u.reads, func(file string) bool { return naming[file] }) ||
			slices.ContainsFunc(above, func(dir string) bool { return within(u.dir, dir) })) && !l.meansOthers(u, name)
	}
}

// meansOthers reports whether each time that the unit's files hold the name, it has been found to be another file.
func (l *Layout) meansOthers(u *unit, name string) bool {
	base, namesakes, mentions := path.Base(name), 0, 0
	for _, file := range u.reads {
		if mentions += l.mentions()[base][file]; path.Base(file) == base {
			namesakes++
		}
	}
	return namesakes > 0 && namesakes >= mentions && l.exists(name)
}

// guessModules returns the modules of a unit whose source cannot be evaluated: those that it may be, and that the
// unit names in its path or its files.
func (l *Layout) guessModules(u *unit) []string {
	if u.repo.ModuleOf(u.at) != u.at {
		return nil
	}
	var folders []string
	for _, dir := range l.mayUse()[u.home] {
		if dir != u.home && (slices.Contains(strings.Split(u.dir, "/"), path.Base(dir)) || l.namesFolder(u, path.Base(dir))) {
			folders = append(folders, l.repo.Uses(dir)...)
		}
	}
	return folders
}

func (l *Layout) namesFolder(u *unit, name string) bool {
	return slices.ContainsFunc(u.reads, func(file string) bool {
		data, _ := l.repo.Read(file) // As in findMentions.
		return bytes.Contains(data, []byte("/"+name+`"`)) || bytes.Contains(data, []byte(`"`+name+`"`))
	})
}
