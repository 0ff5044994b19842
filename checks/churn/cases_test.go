package churn_test

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"steadyplan/checks"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
)

// change is a recorded pull request, whose files and plans a test may alter.
type change struct {
	t          *testing.T
	dir        string
	head, base fstest.MapFS
	plans      []*plan.Plan
}

func recorded(t *testing.T, name string) *change {
	t.Helper()
	c := &change{t: t, dir: path.Join("../../testdata/cases/churn", name)}
	c.head, c.base = c.load("head"), c.load("base")
	c.addPlan(".", strings.NewReplacer())
	return c
}

func (c *change) load(side string) fstest.MapFS {
	files, disk := fstest.MapFS{}, os.DirFS(path.Join(c.dir, side))
	err := fs.WalkDir(disk, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = &fstest.MapFile{}
			files[name].Data, err = fs.ReadFile(disk, name)
		}
		return err
	})
	if err != nil {
		c.t.Fatal(err)
	}
	return files
}

// addPlan adds the recorded plan for a root, with replacements made in its JSON.
func (c *change) addPlan(root string, edit *strings.Replacer) *plan.Plan {
	data, err := os.ReadFile(path.Join(c.dir, "plan.json"))
	if err != nil {
		c.t.Fatal(err)
	}
	plans, err := plan.Read(strings.NewReader(edit.Replace(string(data))), "plan.json")
	if err != nil {
		c.t.Fatal(err)
	}
	plans[0].Root = root
	c.plans = append(c.plans, plans[0])
	return plans[0]
}

func (c *change) write(name, text string) { c.head[name] = &fstest.MapFile{Data: []byte(text)} }

func (c *change) replace(name, old, with string) {
	c.t.Helper()
	if !bytes.Contains(c.head[name].Data, []byte(old)) {
		c.t.Fatalf("%s does not hold %q", name, old)
	}
	c.write(name, strings.ReplaceAll(string(c.head[name].Data), old, with))
}

func (c *change) findings() []finding.Finding {
	c.t.Helper()
	request := checks.Request{Plans: c.plans}
	if c.head != nil {
		request.Head = c.head
	}
	if c.base != nil {
		request.Base = c.base
	}
	findings := review(c.t, request)
	if len(findings) == 0 {
		c.t.Fatal("no findings")
	}
	return findings
}

// fixed returns all the files after every fix, of which there must be one for each finding.
func (c *change) fixed() map[string]string {
	c.t.Helper()
	findings := c.findings()
	for _, f := range findings {
		if f.Fix == nil {
			c.t.Fatalf("no fix: %s", f.Message())
		}
	}
	edited, err := edit.Apply(c.head, fixesOf(findings)...)
	if err != nil {
		c.t.Fatal(err)
	}
	files := map[string]string{}
	for name, file := range c.head {
		files[name] = string(file.Data)
	}
	for name, data := range edited {
		files[name] = string(data)
	}
	return files
}

func (c *change) wantFixed(name string, parts ...string) {
	c.t.Helper()
	text := c.fixed()[name]
	for _, part := range parts {
		if !strings.Contains(text, part) {
			c.t.Errorf("%s lacks %q:\n%s", name, part, text)
		}
	}
}

func (c *change) wantNoFix(reason string) {
	c.t.Helper()
	for _, f := range c.findings() {
		if f.Fix != nil || !strings.Contains(f.Advice.String(), reason) {
			c.t.Errorf("want no fix because of %q, got %+v with the advice: %s", reason, f.Fix, f.Advice)
		}
		if f.Stale != (reason == stale) {
			c.t.Errorf("Stale is %t", f.Stale)
		}
	}
}

const stale = "not the one that was planned"
