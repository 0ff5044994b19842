package churn_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"steadyplan/checks"
	"steadyplan/checks/addrs"
)

// layout puts a random configuration where real ones are. It returns the repository's files.
type layout struct {
	name  string
	roots []string
	files func(t *testing.T, module map[string]string) map[string]string
	// mayWithhold is set where some changes cannot be mended from outside.
	mayWithhold bool
}

var layouts = []layout{
	{name: "shared module", roots: []string{"dev", "prod"}, files: func(_ *testing.T, module map[string]string) map[string]string {
		return beside(module, "main.tf", "module \"shared\" {\n  source = \"../shared\"\n}\n")
	}},
	{name: "Terragrunt units", roots: []string{"dev", "prod"}, files: func(_ *testing.T, module map[string]string) map[string]string {
		files := beside(module, "terragrunt.hcl", `include "root" { path = find_in_parent_folders("root.hcl") }`)
		files["root.hcl"] = `terraform { source = "${get_repo_root()}/shared" }`
		return files
	}},
	// A source given as an absolute path is installed as a package, as one from a registry is.
	{name: "downloaded module", roots: []string{"."}, mayWithhold: true, files: func(t *testing.T, module map[string]string) map[string]string {
		published := newWorkspace(t)
		published.checkOut(withOwnMovedBlocks(module))
		return map[string]string{"main.tf": "module \"shared\" {\n  source = " + addrs.Quote(published.dir) + "\n}\n"}
	}},
}

func beside(module map[string]string, name, text string) map[string]string {
	files := map[string]string{"dev/" + name: text, "prod/" + name: text}
	for name, text := range module {
		files["shared/"+name] = text
	}
	return files
}

var resourceLabel = regexp.MustCompile(`(?m)^resource "terraform_data" "(\w+)"`)

// withOwnMovedBlocks has every resource look renamed by an earlier release.
func withOwnMovedBlocks(module map[string]string) map[string]string {
	files := maps.Clone(module)
	for name, text := range module {
		for _, label := range resourceLabel.FindAllStringSubmatch(text, -1) {
			files[name] += fmt.Sprintf("\nmoved {\n  from = terraform_data.%s_former\n  to   = terraform_data.%[1]s\n}\n", label[1])
		}
	}
	return files
}

// enter returns the folder in which a root is planned. For a unit it lays the unit's files over its source, as Terragrunt does.
func enter(t *testing.T, repository, root string) string {
	t.Helper()
	dir := filepath.Join(repository, root)
	if _, err := os.Stat(filepath.Join(dir, "terragrunt.hcl")); err != nil {
		return dir
	}
	cache := t.TempDir()
	if err := errors.Join(os.CopyFS(cache, os.DirFS(filepath.Join(repository, "shared"))), os.CopyFS(cache, os.DirFS(dir))); err != nil {
		t.Fatal(err)
	}
	return cache
}

func TestSurvivorsKeepTheirIDsInEveryLayout(t *testing.T) {
	for _, l := range layouts {
		for first := 0; first < *rounds/2; first += roundsPerRoot / 2 {
			t.Run(fmt.Sprint(l.name, " from ", first), func(t *testing.T) { l.play(t, batchFrom(first)[:roundsPerRoot/2]) })
		}
	}
}

func (l layout) play(t *testing.T, batch []round) {
	before, after := filesOfBatch(batch)
	base, head := newWorkspace(t), newWorkspace(t)
	base.checkOut(l.files(t, before))
	head.checkOut(l.files(t, after))
	request := checks.Request{Base: os.DirFS(base.dir)}
	var roots []*workspace
	for _, root := range l.roots {
		w := newWorkspace(t)
		w.dir = enter(t, base.dir, root)
		w.apply()
		w.dir = enter(t, head.dir, root)
		_, unfixed := w.plan()
		unfixed.Root = root
		roots, request.Plans = append(roots, w), append(request.Plans, unfixed)
	}
	findings, _ := head.fix(request)
	withheld := map[string]bool{}
	for _, f := range findings {
		if f.Fix != nil || !f.Blocks() {
			continue
		}
		if !l.mayWithhold {
			t.Errorf("no fix for: %s", f.Message())
		}
		for _, move := range f.Moves {
			withheld[move.From] = true
		}
	}
	for i, w := range roots {
		w.dir = enter(t, head.dir, l.roots[i])
		_, fixed := w.plan()
		if was, is := request.Plans[i].Counts(), fixed.Counts(); is.Delete > was.Delete || is.Create > was.Create {
			t.Errorf("the fixes take %+v to %+v", was, is)
		}
		if len(withheld) == 0 {
			survivors, saved := countSurvivors(t, batch, request.Plans[i], fixed)
			t.Logf("%s: %d survivors, %d of them saved", l.roots[i], survivors, saved)
		} else {
			t.Logf("%s: no fix for %d objects; %+v became %+v", l.roots[i], len(withheld), request.Plans[i].Counts(), fixed.Counts())
		}
	}
}
