package gate

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"steadyplan/checks/finding"
)

// StandIns returns what must be planned for binary saved plans to be passed over. Such a file cannot be read and
// names no root, so a readable plan must cover the folder that its artifact and path spell, or failing that any.
func (l *Layout) StandIns(origins []string) []Need {
	if len(origins) == 0 {
		return nil
	}
	folders := append(slices.Collect(maps.Keys(l.plannable)), dirsOf(l.units)...)
	folders = slices.Compact(slices.Sorted(slices.Values(folders)))
	needs := make([]Need, len(origins))
	for i, origin := range origins {
		needs[i] = Need{Path: origin, Reach: Anywhere}
		longest := 1
		for _, folder := range folders {
			switch spelled := endingIn(origin, folder); {
			case spelled > longest:
				longest, needs[i].Folders = spelled, nil
				fallthrough
			case spelled == longest:
				needs[i].Folders, needs[i].Reach = append(needs[i].Folders, folder), Used
			}
		}
	}
	return needs
}

var separators = regexp.MustCompile(`[^\pL\pN]+`)

// endingIn returns how many of the folder's last segments the origin has as words.
func endingIn(origin, folder string) (segments int) {
	spaced := func(name string) string { return separators.ReplaceAllString(" "+strings.ToLower(name)+" ", " ") }
	text := spaced(origin)
	for ending := ""; folder != path.Dir(folder); folder = path.Dir(folder) {
		if ending = path.Join(path.Base(folder), ending); !strings.Contains(text, spaced(ending)) {
			break
		}
		segments++
	}
	return segments
}

func binaryWarning(binaries []Need) finding.Text {
	return finding.Textf("Warning: %s %s, which cannot be checked and exposes the state and its secrets to anyone who can read the repository. "+
		"Delete the artifact, and upload only what %s makes of %s.",
		needNames(binaries), finding.Plural(len(binaries), "is a binary saved plan", "are each a binary saved plan"),
		finding.Code("steadyplan pack"), finding.Code("terraform show -json"))
}
