package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAWrongCaseIsRefused(t *testing.T) {
	for spec, want := range map[string]string{
		`{"tool": "pulumi"}`:  `the tool is "pulumi"`,
		`{"root": "missing"}`: "no folder of head/",
		`{"root": ".."}`:      "no folder of head/",
		`{"root": `:           "case.json: unexpected end",
	} {
		if _, err := loadCase(folderOf(t, files{"case.json": spec, "head/main.tf": ""})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", spec, err)
		}
	}
}

func TestCasesAreFoundOnceAndAnEmptyFolderIsAnError(t *testing.T) {
	dir := folderOf(t, files{"a/one/case.json": "", "a/one/head/case.json": "", "a/two/case.json": "", "b/README.md": ""})
	one, two := filepath.Join(dir, "a/one"), filepath.Join(dir, "a/two")
	if got, err := findCases([]string{two, dir}); err != nil || !slices.Equal(got, []string{one, two}) {
		t.Errorf("got %v and %v", got, err)
	}
	if _, err := findCases([]string{one, filepath.Join(dir, "b")}); err == nil {
		t.Error("a folder without cases would pass unproved")
	}
}
