package checks_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"steadyplan/checks"
	"steadyplan/checks/config"
	"steadyplan/checks/edit"
	"steadyplan/checks/finding"
	"steadyplan/checks/plan"
	"steadyplan/checks/plan/pack"
	"steadyplan/checks/source"
	"steadyplan/templates"
)

const casesDir = "../testdata/cases"

// recorded is a case, as testdata/cases/README.md describes it.
type recorded struct {
	recording
	name        string
	Blocks      bool
	Expect      []expectation
	Forbid      []string
	Moves       *[]finding.Move
	AfterFix    json.RawMessage `json:"after_fix"`
	FixOptional bool            `json:"fix_optional"`
	NoFlags     bool            `json:"no_flags"`
	NoPlan      bool            `json:"no_plan"`
	Release     map[string]checks.Release
}

// recording is how one plan of a case was made: its own, or a peer's.
type recording struct {
	dir         string
	Root, Label string
	PlanArgs    []string `json:"plan_args"`
}

type expectation struct {
	Rule, Address, File string
	Line                int
	Says                []string
}

func (e expectation) metBy(f finding.Finding) bool {
	return (e.Rule == "" || f.Rule == e.Rule) && !slices.ContainsFunc(e.Says, func(word string) bool { return !strings.Contains(templates.FullMessage(f), word) }) &&
		(e.Address == "" || slices.Contains(f.Addresses, e.Address)) &&
		(e.File == "" || f.File == e.File) && (e.Line == 0 || f.Line == e.Line)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func loadCase(t *testing.T, name string) recorded {
	t.Helper()
	c := recorded{name: name, recording: recording{dir: path.Join(casesDir, name), Root: "."}}
	if err := json.Unmarshal(must(os.ReadFile(path.Join(c.dir, "case.json"))), &c); err != nil {
		t.Fatal(err)
	}
	return c
}

func (r recording) plan() *plan.Plan {
	data, err := os.ReadFile(path.Join(r.dir, "plan.json"))
	if err != nil {
		data = must(os.ReadFile(path.Join(r.dir, "plan.log")))
	}
	p := must(plan.Read(bytes.NewReader(data), "plan.json"))[0]
	p.Root, p.Label = r.Root, r.Label
	p.Downloaded = must(pack.Downloaded(os.DirFS(path.Join(r.dir, "downloaded")), nil, true))
	for _, arg := range r.PlanArgs {
		if file, ok := strings.CutPrefix(arg, "-var-file="); ok {
			p.VarFiles = append(p.VarFiles, file)
		}
	}
	return p
}

func (c recorded) request() checks.Request {
	request := checks.Request{Plans: []*plan.Plan{c.plan()}, Head: os.DirFS(path.Join(c.dir, "head")), Config: config.Default()}
	for _, file := range must(filepath.Glob(path.Join(c.dir, "peers/*/peer.json"))) {
		peer := recording{dir: filepath.Dir(file), Root: "."}
		must(0, json.Unmarshal(must(os.ReadFile(file)), &peer))
		request.Plans = append(request.Plans, peer.plan())
	}
	if _, err := os.Stat(path.Join(c.dir, "base")); err == nil {
		request.Base = os.DirFS(path.Join(c.dir, "base"))
	}
	if c.NoPlan {
		request.Plans, request.OnlyModules = nil, true
	}
	return request
}

func forEachCase(t *testing.T, test func(*testing.T, recorded)) {
	files := must(fs.Glob(os.DirFS(casesDir), "*/*/case.json"))
	if len(files) == 0 {
		t.Fatal("found no cases")
	}
	for _, file := range files {
		t.Run(path.Dir(file), func(t *testing.T) { test(t, loadCase(t, path.Dir(file))) })
	}
}

func fixesOf(report *checks.Report) []*finding.Fix {
	var fixes []*finding.Fix
	for _, f := range report.Findings {
		if f.Fix != nil {
			fixes = append(fixes, f.Fix)
		}
	}
	return fixes
}

func TestCasesGiveTheirFindings(t *testing.T) {
	forEachCase(t, func(t *testing.T, c recorded) {
		report := checks.Run(c.request())
		if report.Blocks() != c.Blocks || len(report.Problems) > 0 {
			t.Errorf("blocks is %t, want %t; problems: %v", report.Blocks(), c.Blocks, report.Problems)
		}
		for _, wanted := range c.Expect {
			if !slices.ContainsFunc(report.Findings, wanted.metBy) {
				t.Errorf("missed %+v", wanted)
			}
		}
		var moves []finding.Move
		for _, f := range report.Findings {
			if slices.Contains(c.Forbid, f.Rule) {
				t.Errorf("false %s: %s", f.Rule, f.Summary)
			}
			if c.NoFlags && len(f.Flags) > 0 {
				t.Errorf("%s advises %v", f.Rule, f.Flags)
			}
			for _, move := range f.Moves {
				if !slices.Contains(moves, move) {
					moves = append(moves, move)
				}
			}
		}
		byOrigin := cmpopts.SortSlices(func(a, b finding.Move) bool { return a.From < b.From })
		if c.Moves != nil {
			if diff := cmp.Diff(*c.Moves, moves, byOrigin, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("moves (-want +got):\n%s", diff)
			}
		}
		if c.AfterFix != nil && !c.FixOptional && len(fixesOf(report)) == 0 {
			t.Error("no fix is offered")
		}
	})
}

func TestFixesApplyTogetherAndOnlyOnce(t *testing.T) {
	forEachCase(t, func(t *testing.T, c recorded) {
		request := c.request()
		first := checks.Run(request)
		files := must(edit.Apply(request.Head, fixesOf(first)...))
		if len(files) == 0 {
			return
		}
		fixed := t.TempDir()
		if err := os.CopyFS(fixed, request.Head); err != nil {
			t.Fatal(err)
		}
		for name, text := range files {
			if old, _ := fs.ReadFile(request.Head, name); bytes.Equal(hclwrite.Format(old), old) && !bytes.Equal(hclwrite.Format(text), text) {
				t.Errorf("the fix leaves %s unformatted:\n%s", name, text)
			}
			if err := os.WriteFile(path.Join(fixed, name), text, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		request.Head = os.DirFS(fixed)
		// A fix that gave way to another may have its turn now.
		second := checks.Run(request)
		second.Findings = slices.DeleteFunc(second.Findings, func(f finding.Finding) bool {
			return slices.ContainsFunc(first.Findings, func(old finding.Finding) bool { return old.ID == f.ID && strings.Contains(old.Withheld, "another fix") })
		})
		if again := must(edit.Apply(request.Head, fixesOf(second)...)); len(again) > 0 {
			t.Errorf("a second run changes %v", slices.Sorted(maps.Keys(again)))
		}
	})
}

// gist is what must not depend on how the plan and the source are handed over.
func gist(report *checks.Report) []string {
	var lines []string
	for _, f := range report.Findings {
		patch := ""
		if f.Fix != nil {
			patch = f.Fix.Patch
		}
		lines = append(lines, string(must(json.Marshal([]any{f.ID, f.Rule, f.Severity, f.Location, patch}))))
	}
	return lines
}

func TestTheRootIsInferred(t *testing.T) {
	forEachCase(t, func(t *testing.T, c recorded) {
		request := c.request()
		if c.NoPlan {
			return
		}
		request.Plans = request.Plans[:1] // A report has its plans in the order of their roots.
		request.Plans[0].Root = ""
		got := checks.Run(request).Plans[0].Root
		// A log has no configuration, so it may fit several roots, and so may a module that several units plan.
		if got != c.Root && (got != "" || request.Plans[0].Config != nil && len(source.NewRepo(request.Head).Units()) < 2) {
			t.Errorf("inferred %q, want %q", got, c.Root)
		}
	})
}

func TestWithoutSourceNothingSoundIsBlocked(t *testing.T) {
	forEachCase(t, func(t *testing.T, c recorded) {
		request := c.request()
		request.Head, request.Base = nil, nil
		report := checks.Run(request)
		if report.Blocks() && !c.Blocks || len(report.Problems) > 0 {
			t.Errorf("blocks is %t; problems: %v", report.Blocks(), report.Problems)
		}
		for _, f := range report.Findings {
			if f.Fix != nil {
				t.Errorf("%s has a fix", f.Rule)
			}
		}
	})
}

func TestSourceFromWindowsGetsTheSameFindings(t *testing.T) {
	forEachCase(t, func(t *testing.T, c recorded) {
		request := c.request()
		want := checks.Run(request)
		request.Head, request.Base = fromWindows(request.Head), fromWindows(request.Base)
		got := checks.Run(request)
		for name, text := range must(edit.Apply(request.Head, fixesOf(got)...)) {
			_, missing := fs.Stat(request.Head, name)
			if missing == nil && (bytes.Count(text, []byte("\n")) != bytes.Count(text, []byte("\r\n")) || !bytes.HasPrefix(text, []byte(byteOrderMark))) {
				t.Errorf("the fix changes the line ends or the byte order mark of %s:\n%q", name, text)
			}
		}
		for _, fix := range append(fixesOf(want), fixesOf(got)...) {
			fix.Patch = "offered"
		}
		if diff := cmp.Diff(gist(want), gist(got)); diff != "" {
			t.Error(diff)
		}
	})
}

const byteOrderMark = "\xef\xbb\xbf"

// fromWindows gives HCL files CRLF, a byte order mark, tabs and no final line break.
func fromWindows(fsys fs.FS) fs.FS {
	if fsys == nil {
		return nil
	}
	changed := fstest.MapFS{}
	_ = fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() {
			return nil
		}
		text := string(must(fs.ReadFile(fsys, name)))
		// A heredoc's line ends are part of its value.
		if ending := path.Ext(name); (ending == ".tf" || ending == ".tfvars" || ending == ".hcl") && strings.Count(text, "\n") > 1 {
			if !strings.Contains(text, "<<") {
				text = strings.TrimSuffix(strings.ReplaceAll(text, "\n  ", "\n\t"), "\n")
			}
			text = byteOrderMark + strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n"), "\n", "\r\n")
		}
		changed[name] = &fstest.MapFile{Data: []byte(text)}
		return nil
	})
	return changed
}
