// Package docs carries the rules' pages into the program.
//
// It is part of the steadyplan program and is no public API.
package docs

import (
	"embed"
	"strings"
)

//go:embed rules/*.md
var pages embed.FS

// RulePage returns a rule's page, without the comments that tie its example to a test.
func RulePage(id string) (string, bool) {
	data, err := pages.ReadFile("rules/" + id + ".md")
	if err != nil {
		return "", false
	}
	var page strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(string(data), "\r\n", "\n")) {
		if !strings.HasPrefix(line, "<!--") {
			page.WriteString(line)
		}
	}
	return page.String(), true
}

// RuleSummary returns the paragraph below the title of a rule's page.
func RuleSummary(id string) string {
	page, _ := RulePage(id)
	_, body, _ := strings.Cut(page, "\n\n")
	summary, _, _ := strings.Cut(body, "\n\n")
	return strings.Join(strings.Fields(summary), " ")
}
