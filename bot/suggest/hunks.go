// Package suggest finds where in a pull request's diff a finding's comment can go, and turns fixes into suggestions.
//
// It is part of the steadyplan program and is no public API.
package suggest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Hunk is a run of lines of the head that the diff shows. GitHub takes comments on no others.
type Hunk struct {
	First, Last int
	// Added are the lines that the pull request wrote, and Bereft those next to where it only removed some.
	Added, Bereft []int
}

// Diff holds the hunks of each changed file.
type Diff map[string][]Hunk

var hunkHeader = regexp.MustCompile(`^@@ -\d+(?:,\d+)? \+(\d{1,9})(?:,(\d{1,9}))? @@`)

// ParseHunks reads one file's patch. Where header and body disagree it trusts the shorter, as one bad line loses a whole review.
func ParseHunks(patch string) []Hunk {
	var hunks []Hunk
	lines := strings.Split(strings.TrimSuffix(patch, "\n"), "\n")
	for i, line := range lines {
		header := hunkHeader.FindStringSubmatch(line)
		if header == nil {
			continue
		}
		first, _ := strconv.Atoi(header[1])
		count, err := strconv.Atoi(header[2])
		if err != nil {
			count = 1
		}
		if hunk := readHunk(first, count, lines[i+1:]); first > 0 && hunk.Last >= first {
			hunks = append(hunks, hunk)
		}
	}
	return hunks
}

func readHunk(first, count int, body []string) Hunk {
	hunk := Hunk{First: first, Last: first - 1}
	removed := false
	for _, line := range body {
		if strings.HasPrefix(line, `\`) {
			continue
		}
		if strings.HasPrefix(line, "-") {
			removed = true
			continue
		}
		added := strings.HasPrefix(line, "+")
		if hunk.Last+1 == first+count || !added && line != "" && line[0] != ' ' {
			break
		}
		if hunk.Last++; added {
			hunk.Added = append(hunk.Added, hunk.Last)
		} else if removed {
			hunk.Bereft = append(hunk.Bereft, hunk.Last)
		}
		removed = false
	}
	if removed && hunk.Last >= first {
		hunk.Bereft = append(hunk.Bereft, hunk.Last)
	}
	return hunk
}

// holds reports whether one hunk shows all of the lines.
func (d Diff) holds(file string, first, last int) bool {
	return slices.ContainsFunc(d[file], func(h Hunk) bool { return h.First <= first && first <= last && last <= h.Last })
}
