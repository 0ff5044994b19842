package verify

import (
	"fmt"
	"regexp"
	"slices"
)

// feature is a part of the language that a fix may bring in, and the first versions that have it.
// Package refactor has those of moved blocks.
type feature struct {
	name                string
	terraform, openTofu int
	pattern             *regexp.Regexp
}

var features = []feature{
	{"nullable", 1, 0, regexp.MustCompile(`\bnullable\s*=`)},
	{"replace_triggered_by", 2, 0, regexp.MustCompile(`\breplace_triggered_by\s*=`)},
	{"an import block", 5, 5, regexp.MustCompile(`(?m)^import\s*\{`)},
	{"a removed block that forgets", 7, 10, regexp.MustCompile(`(?m)^removed\s*\{`)},
}

// checkSyntax fails if the edits use what the plan's tool does not have yet.
func (t *trial) checkSyntax() error {
	for _, f := range features {
		tool, minor := "Terraform", f.terraform
		if t.run.Plan.OpenTofu {
			tool, minor = "OpenTofu", f.openTofu
		}
		if t.run.Plan.AtLeast(1, minor) {
			continue
		}
		for _, name := range t.draft.Files() {
			if !slices.Contains(t.review.Readers(name), t.run) {
				continue // The other half of a fix is for another root, which may have another version.
			}
			was, _ := t.review.HeadRepo.Read(name) // A new file has nothing.
			is, _ := t.draft.Repo.Read(name)
			if len(f.pattern.FindAllIndex(is, -1)) > len(f.pattern.FindAllIndex(was, -1)) {
				return fmt.Errorf("%s needs %s 1.%d", f.name, tool, minor)
			}
		}
	}
	return nil
}
