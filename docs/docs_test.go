package docs_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	link     = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInID  = regexp.MustCompile(`[^a-z0-9 _-]`)
	codeText = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
)

func hasHeading(page []byte, id string) bool {
	for _, match := range heading.FindAllSubmatch(page, -1) {
		if strings.ReplaceAll(notInID.ReplaceAllString(strings.ToLower(string(match[1])), ""), " ", "-") == id {
			return true
		}
	}
	return false
}

func TestLinksLeadSomewhere(t *testing.T) {
	err := filepath.WalkDir("..", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == "dist" || entry.Name() == ".git") {
			return fs.SkipDir
		}
		if err != nil || filepath.Ext(name) != ".md" {
			return err
		}
		page, err := os.ReadFile(name)
		for _, match := range link.FindAllStringSubmatch(codeText.ReplaceAllString(string(page), ""), -1) {
			file, id, _ := strings.Cut(match[1], "#")
			if strings.Contains(file, "://") {
				continue
			}
			target := name
			if file != "" {
				target = filepath.Join(filepath.Dir(name), file)
			}
			text, _ := os.ReadFile(target)
			if _, missing := os.Stat(target); missing != nil || id != "" && !hasHeading(text, id) {
				t.Errorf("%s: %s leads nowhere", name, match[1])
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
