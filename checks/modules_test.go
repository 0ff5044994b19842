package checks_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"steadyplan/checks"
	"steadyplan/checks/config"
	"steadyplan/checks/edit"
	"steadyplan/checks/plan"
)

func TestCasesCallForTheirRelease(t *testing.T) {
	forEachCase(t, func(t *testing.T, c recorded) {
		if len(c.Release) == 0 {
			return
		}
		got := map[string]checks.Release{}
		for _, module := range checks.Run(c.request()).Modules {
			got[module.Path] = module.Release
		}
		if diff := cmp.Diff(c.Release, got); diff != "" {
			t.Error(diff)
		}
	})
}

type moduleFiles map[string]string

// with returns the files after a change, in which an empty text deletes a file.
func (f moduleFiles) with(change moduleFiles) fs.FS {
	all, fsys := maps.Clone(f), fstest.MapFS{}
	maps.Copy(all, change)
	for name, text := range all {
		if text != "" {
			fsys[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	return fsys
}

func outline(report *checks.Report) string {
	var parts []string
	for _, f := range report.Findings {
		parts = append(parts, fmt.Sprint(f.Severity, " ", f.Rule, " in ", path.Dir(f.File)))
	}
	for _, module := range report.Modules {
		parts = append(parts, module.Path+" "+string(module.Release))
	}
	return strings.Join(parts, "; ") + strings.Repeat("; problem", len(report.Problems)) + strings.Repeat("; note", len(report.Notes))
}

const (
	sizeInput  = "variable \"size\" {\n  default = 1\n}\n"
	callsInner = "module \"inner\" {\n  source = \"./modules/inner\"\n}\n"
	noInputs   = "locals {}\n"
)

func TestWhichFoldersAreReviewedWithNoPlan(t *testing.T) {
	base := moduleFiles{
		"main.tf": callsInner, "modules/inner/main.tf": sizeInput, "modules/extra/main.tf": sizeInput,
		"modules/text/main.tf": `resource "terraform_data" "a" { triggers_replace = file("${path.module}/a.txt") }`, "modules/text/a.txt": "a",
		"examples/basic/main.tf": "provider \"aws\" {}\nmodule \"m\" { source = \"../..\" }\n",
		"live/main.tf":           "provider \"aws\" {}\nmodule \"m\" { source = \"../modules/extra\" }\n",
	}
	for name, c := range map[string]struct {
		change moduleFiles
		want   string
	}{
		"nothing":                     {moduleFiles{"README.md": "x"}, ""},
		"an example":                  {moduleFiles{"examples/basic/more.tf": noInputs, "examples/basic/terraform.tfvars": "a = 1"}, ""},
		"an inner part's input":       {moduleFiles{"modules/inner/main.tf": noInputs}, ". patch; modules/inner patch"},
		"a documented part's input":   {moduleFiles{"modules/inner/main.tf": noInputs, "modules/inner/README.md": "x"}, "warning breaking-input in modules/inner; . patch; modules/inner major"},
		"a module that a root calls":  {moduleFiles{"modules/extra/main.tf": noInputs}, "warning breaking-input in modules/extra; modules/extra major; note"},
		"a file that a module reads":  {moduleFiles{"modules/text/a.txt": "b"}, "warning breaking-upgrade in modules/text; modules/text major"},
		"a new module":                {moduleFiles{"modules/new/main.tf": sizeInput}, "modules/new minor"},
		"a module that is gone":       {moduleFiles{"modules/text/main.tf": ""}, "modules/text major"},
		"a root":                      {moduleFiles{"live/more.tf": noInputs}, "; problem"},
		"a root's var file":           {moduleFiles{"live/vars/prod.tfvars": "a = 1"}, "; problem"},
		"a module that doesn't parse": {moduleFiles{"modules/text/main.tf": "resource {{"}, "modules/text patch; problem"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, listed := range [][]string{nil, {"."}} {
				settings := config.Default()
				settings.Modules = listed
				if got := outline(checks.Run(checks.Request{OnlyModules: true, Head: base.with(c.change), Base: base.with(nil), Config: settings})); got != c.want {
					t.Errorf("with modules %v: got %q, want %q", listed, got, c.want)
				}
			}
		})
	}
}

func TestALocalModuleWhoseCallsStillWorkIsPassedOver(t *testing.T) {
	const versioned = "terraform {\n  required_version = \">= 1.5\"\n}\n"
	twoInputs, setsSize := sizeInput+strings.Replace(sizeInput, "size", "zone", 1), strings.Replace(callsInner, "}", "  size = 2\n}", 1)
	for name, c := range map[string]struct {
		call, versions string
		listed         []string
		want           string
	}{
		"local":                     {callsInner, "", nil, ""},
		"with a call that breaks":   {setsSize, "", nil, "warning breaking-input in modules/inner"},
		"made up to be shared":      {callsInner, versioned, nil, "notice breaking-input in modules/inner"},
		"said not to be published":  {callsInner, versioned, []string{}, ""},
		"published: one for it all": {callsInner, "", []string{"modules/*"}, "warning breaking-input in modules/inner; modules/inner major"},
	} {
		t.Run(name, func(t *testing.T) {
			base, settings := moduleFiles{"main.tf": c.call, "modules/inner/main.tf": twoInputs, "modules/inner/versions.tf": c.versions}, config.Default()
			settings.Modules = c.listed
			request := checks.Request{Plans: []*plan.Plan{{Root: "."}}, Head: base.with(moduleFiles{"modules/inner/main.tf": noInputs}), Base: base.with(nil), Config: settings}
			if got := outline(checks.Run(request)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestOneRootsPlanNeverRewritesAPublishedModule(t *testing.T) {
	rewritten := 0
	forEachCase(t, func(t *testing.T, c recorded) {
		if _, err := os.Stat(path.Join(c.dir, "head/modules")); err != nil || c.NoPlan {
			return
		}
		rewrites := func(request checks.Request) (found bool) {
			for _, f := range checks.Run(request).Findings {
				if f.Fix == nil || f.Rule != "index-shift" && f.Rule != "positional-key" && f.Rule != "single-item-list" {
					continue
				}
				for _, e := range f.Fix.Edits {
					found = found || strings.HasPrefix(e.File, "modules/") && e.End > e.Start
				}
			}
			return found
		}
		request := c.request()
		if !rewrites(request) {
			return
		}
		rewritten++
		if request.Config.Modules = []string{"modules/**"}; rewrites(request) {
			t.Error("a fix rewrites the published module")
		}
	})
	if rewritten == 0 {
		t.Error("no case rewrites a local module, so this test proves nothing")
	}
}

func TestAPublishedModulesFixSuitsTheRootsThatArePlannedToo(t *testing.T) {
	c := loadCase(t, "authors/author-call-gains-count")
	request := c.request()
	request.Plans, request.OnlyModules, request.Config.Modules = []*plan.Plan{c.plan()}, false, []string{"."}
	report := checks.Run(request)
	for _, f := range report.Findings {
		if f.Fix == nil {
			t.Errorf("%s has no fix: %s", f.Rule, f.Withheld)
		}
	}
	if got := outline(report); !strings.Contains(got, "missing-move") || !strings.Contains(got, "warning breaking-upgrade in .; . major") {
		t.Errorf("got %q", got)
	}
	if text := must(edit.Apply(request.Head, fixesOf(report)...))["main.tf"]; strings.Count(string(text), "moved {") != 1 {
		t.Errorf("the fixes give:\n%s", text)
	}
}
