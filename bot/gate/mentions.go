package gate

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// What Terragrunt reads is known only as far as its files can be evaluated. For the rest, such as a var file among
// extra_arguments, a path from get_env or a file that is gone, the name must do.

// quotedName matches the last part of a path in quotes, whatever functions make up the rest.
var quotedName = regexp.MustCompile(`["/]([^"/\\\s]+\.\w+)\\?"`)

// findMentions maps each file name to the Terragrunt files that hold it, once for each time that they do.
func (l *Layout) findMentions() map[string][]string {
	mentions := map[string][]string{}
	for _, name := range l.tree.Files() {
		if !isTerragruntFile(name) {
			continue
		}
		data, _ := l.repo.Read(name) // The tree keeps its own account of what it could not read.
		for _, match := range quotedName.FindAllSubmatch(data, -1) {
			mentions[string(match[1])] = append(mentions[string(match[1])], name)
		}
	}
	return mentions
}

// naming returns the files that hold a file's name, and those that hold theirs.
func (l *Layout) naming(name string) []string {
	found := map[string]bool{}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		if isEntryFile(queue[0]) {
			continue // Every unit or stack has one of that name.
		}
		for _, file := range l.mentions()[path.Base(queue[0])] {
			if !found[file] {
				found[file], queue = true, append(queue, file)
			}
		}
	}
	return slices.Collect(maps.Keys(found))
}

// mayRead takes a Terragrunt file that no unit is known to read to be one for the units below it.
func (l *Layout) mayRead(u *unit, file string) bool {
	return slices.Contains(u.reads, file) || !l.unitFiles[file] && within(u.dir, path.Dir(file))
}

// meansOthers reports whether each time that the unit's files hold the name, it has been found to be another file.
func (l *Layout) meansOthers(u *unit, name string) bool {
	namesakes, mentions := 0, 0
	for _, file := range u.reads {
		if path.Base(file) == path.Base(name) {
			namesakes++
		}
	}
	for _, file := range l.mentions()[path.Base(name)] {
		if slices.Contains(u.reads, file) {
			mentions++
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
