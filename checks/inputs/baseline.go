package inputs

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"steadyplan/checks/rule"
	"steadyplan/checks/source"
)

// baseline holds files of any kind as they are now, line by line, and as they were, all without spacing.
type baseline map[string]fileVersions

type fileVersions struct {
	lines  []string
	before string
}

// inBase reports whether a range's lines were somewhere in their file before the change, give or take spacing.
func inBase(where hcl.Range, in *rule.Run) bool {
	files := rule.Shared(in, func(*rule.Run) baseline { return baseline{} })
	file, read := files[where.Filename]
	if !read {
		// A missing file has no lines, and one that cannot be read is among the repository's refusals.
		now, _ := in.HeadRepo.Read(where.Filename)
		before, _ := in.BaseRepo.Read(where.Filename)
		for line := range strings.Lines(string(now)) {
			file.lines = append(file.lines, squeeze(line))
		}
		file.before = squeeze(string(before))
		files[where.Filename] = file
	}
	return where.Start.Line > 0 && where.Start.Line <= where.End.Line && where.End.Line <= len(file.lines) &&
		strings.Contains(file.before, strings.Join(file.lines[where.Start.Line-1:where.End.Line], ""))
}

// changed reports whether the pull request wrote or edited a range. Without a base that is not known.
func changed(where hcl.Range, in *rule.Run) bool {
	return in.BaseRepo != nil && !source.IsDownloaded(where.Filename) && !inBase(where, in)
}

func squeeze(text string) string {
	return strings.Join(strings.Fields(strings.TrimPrefix(text, "\ufeff")), "")
}
